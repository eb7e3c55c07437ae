import io
import re
import socket
import zipfile
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import pandas as pd
import pytest
from hyperagents.app.state.open_data import MOST_UPLOAD_BYTES
from matplotlib.image import imread
from playwright.sync_api import expect
from support.browser import serving

import hyperagents as ha
from hyperagents.app.state.lessons import shipped_lessons

pytestmark = pytest.mark.xdist_group("browser")
SCENE = "document.querySelector('.ha-canvas > canvas').scene"


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with serving(log, "hyperagents", "app", VSCODE_PID="1") as running:  # it must stay offline
        yield running
    assert not re.search("OUTSIDE REQUEST|Traceback", log.read_text())


@pytest.fixture
def address(server):
    return server[0]


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def event_of(tab, side=0):
    text = tab.locator(".ha-status").nth(side).inner_text()
    return int(re.match(r"event ([\d,]+)", text)[1].replace(",", ""))


def expect_event(tab, event, side=0):
    expect(tab.locator(".ha-status").nth(side)).to_contain_text(f"event {event:,} ")


def expect_growth(tab):
    expect(tab.locator(".ha-status").first).not_to_contain_text(f"event {event_of(tab):,} ")


def pause(tab):
    press(tab, "Pause")
    expect(tab.get_by_role("button", name="Play")).to_be_visible()


def close_when_still(tab):
    """A picture that is settling would go on sending, and log an error."""
    canvases = "[...document.querySelectorAll('.ha-canvas > canvas')]"
    tab.wait_for_function(f"{canvases}.every(canvas => !canvas.scene.isSettling)")
    tab.close()


def test_step_play_pause_rewind_and_reset(open_tab, address):
    tab = open_tab(address + "?rule=C_PR&speed=50")
    press(tab, "Step")
    expect(tab.locator(".ha-status")).to_have_text("event 1 · 3 nodes · 3 hyperedges")
    press(tab, "Play")
    expect(tab.locator(".ha-status")).to_contain_text(re.compile(r"event \d\d"))
    pause(tab)
    paused_at = event_of(tab)
    tab.wait_for_timeout(400)
    assert event_of(tab) == paused_at
    tab.get_by_label("Timeline").fill("7")
    expect(tab.locator(".ha-status")).to_have_text("event 7 · 9 nodes · 15 hyperedges")
    tab.get_by_label("Event", exact=True).fill("7000")
    tab.keyboard.press("Enter")
    expect_event(tab, 7000)
    tab.get_by_label("Timeline").fill("7")
    expect_event(tab, 7)
    press(tab, "Back")
    expect_event(tab, 6)
    press(tab, "Reset")
    expect_event(tab, 0)


def test_a_clicker_explains_an_event(open_tab, address):
    tab = open_tab(address + "?rule=C_RR&event=3")
    for text in ("Node 5 arrives", "5 old nodes had 20%", "7 old hyperedges had 14.3%", "A copy"):
        tab.keyboard.press("PageDown")
        expect(tab.locator(".ha-caption")).to_contain_text(text)
    tab.keyboard.press("PageUp")
    expect_event(tab, 3)
    tab.keyboard.press("Space")
    expect_growth(tab)


def test_every_lesson_plays(open_tab, address):
    tab = open_tab(address)
    for name, setup in shipped_lessons().items():
        tab.get_by_label("Lesson").select_option(name)
        expect(tab.locator(".ha-lesson")).to_contain_text(setup.lesson.question)
        expect(tab.locator(".ha-status")).to_have_count(len(setup.sides))
        press(tab, "Play")
        expect_growth(tab)
        pause(tab)
        expect(tab.locator(".ha-message")).to_have_count(0)


def test_settings_live_in_the_address(open_tab, address):
    tab = open_tab(address + "?event=20")
    tab.get_by_label("Arrivals").select_option("hawkes")
    tab.get_by_label("K", exact=True).fill("1.5")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("K/beta is 1.5")
    tab.get_by_label("mu", exact=True).fill("-1")
    tab.keyboard.press("Enter")
    expect(tab.locator(".ha-message")).to_contain_text("mu = -1")
    expect(tab.get_by_label("mu", exact=True)).to_have_value("0.2")
    press(tab, "Compare side by side")
    expect_event(tab, 20, side=1)
    expect(tab).to_have_url(re.compile(r"b\.arrivals\.K=1\.5"))
    twin = open_tab(tab.url)
    expect(twin.locator(".ha-title")).to_have_text(["M_PP, Hawkes", "C_PP, Hawkes"])
    expect(twin.get_by_label("Right K", exact=True)).to_have_value("1.5")


def enter(tab, label, text):
    tab.get_by_label(label, exact=True).fill(text)
    tab.keyboard.press("Enter")


def test_a_cycle_and_a_trend_are_typed_in_one_field_at_a_time(open_tab, address):
    tab = open_tab(address + "?event=60")
    tab.get_by_label("Arrivals").select_option("varying_hawkes")
    expect(tab.get_by_label("cycle", exact=True)).to_have_value("5, 5, 5, 5, 5, 1, 1")
    expect(tab.get_by_label("trend", exact=True)).to_be_hidden()
    enter(tab, "cycle", "3 0.5,0")
    expect(tab.get_by_label("cycle", exact=True)).to_have_value("3, 0.5, 0")
    tab.get_by_text("Trend and more").click()
    enter(tab, "trend", "1, 4, 2")
    expect(tab.get_by_label("trend_times")).to_have_value("0, 200")
    enter(tab, "cycle2", "1, 2")
    expect(tab.get_by_label("period2", exact=True)).to_have_value("2")
    expect(tab.locator(".ha-message")).to_have_count(0)
    expect_event(tab, 60)
    enter(tab, "trend", "1, <b>x")
    expect(tab.locator(".ha-message")).to_contain_text("trend[1] = '<b>x'")
    expect(tab.get_by_label("trend", exact=True)).to_have_value("1, 4, 2")

    levels = ", ".join(str(1 + 1 / n) for n in range(2, 302))
    enter(tab, "trend", levels)
    expect(tab).to_have_url(re.compile(r"arrivals\.cycle=3,0\.5,0&"))
    expect(tab).to_have_url(re.compile(r"arrivals\.trend=1\.5,.{5000}"))
    expect(open_tab(tab.url).get_by_label("trend", exact=True)).to_have_value(levels)


def test_a_bad_address_is_text_and_the_page_works(open_tab, address):
    tab = open_tab(address + "?rule=<img src=x>$a$ {{ 1 }}")
    expect(tab.locator(".ha-message")).to_contain_text("<img src=x>$a$ {{ 1 }}")
    press(tab, "Step")
    expect_event(tab, 1)


def test_two_tabs_are_independent(open_tab, address):
    playing, still = open_tab(address + "?speed=20"), open_tab(address)
    press(playing, "Play")
    expect_growth(playing)
    press(still, "Step")
    expect_growth(playing)
    expect_event(still, 1)


def test_inspect_pin_and_zoom(open_tab, address):
    tab = open_tab(address + "?rule=M_PP&event=6")
    tab.wait_for_function(f"!{SCENE}.isSettling && {SCENE}.ease(0) < 0.01")
    corner = tab.locator(".ha-canvas > canvas").bounding_box()
    x, y = tab.evaluate(f"[...{SCENE}.screen.slice(14, 16)]")
    tab.mouse.move(corner["x"] + x, corner["y"] + y)
    tab.mouse.down()
    tab.mouse.move(corner["x"] + x + 30, corner["y"] + y, steps=3)
    tab.mouse.up()
    tab.wait_for_function(f"{SCENE}.pinned[0] === 7")
    tab.mouse.wheel(0, -100)
    expect(tab.get_by_role("button", name="Fit")).to_be_visible()
    tab.wait_for_timeout(300)
    x, y = tab.evaluate(f"[...{SCENE}.screen.slice(14, 16)]")
    tab.mouse.click(corner["x"] + x, corner["y"] + y)
    expect(tab.locator(".ha-inspector")).to_contain_text("Node 7Born at time 6, event 6Degree 2")


def test_fast_forward_and_hypernetx(open_tab, address):
    tab = open_tab(address + "?rule=C_PR")
    press(tab, "To a million")
    expect_event(tab, 10**6)
    expect(tab.locator(".ha-note")).to_contain_text("the first 600 nodes")
    tab.get_by_label("Timeline").fill("12")
    expect_event(tab, 12)
    press(tab, "HyperNetX")
    expect(tab.get_by_role("dialog")).to_contain_text("1-components: 1, of 25 hyperedges")
    expect(tab.get_by_role("dialog").locator("img")).to_be_visible()


def test_a_closed_tab_frees_its_model(open_tab, server):
    address, process = server
    tab = open_tab(address + "?rule=C_PP&event=1000000")
    expect_event(tab, 10**6)
    with_model = process.memory_info().rss
    tab.goto("about:blank")
    for _ in range(200):
        if process.memory_info().rss < with_model - 200e6:
            return
        tab.wait_for_timeout(100)
    pytest.fail("The model's 300 MB are still held.")


def test_options_are_folded_away_and_departures_rewind(open_tab, address):
    tab = open_tab(address + "?event=60")
    expect(tab.get_by_label("node_lifetime", exact=True)).to_be_hidden()
    tab.get_by_text("Beyond the paper").click()
    tab.get_by_label("node_lifetime", exact=True).fill("10")
    tab.keyboard.press("Enter")
    model = ha.GrowthModel(ha.RohGoh("M_PP", node_lifetime=10), rng=1)
    model.grow(events=60)
    expect(tab.locator(".ha-status")).to_contain_text(f"event 60 · {model.n_nodes} nodes")
    tab.get_by_label("Timeline").fill("20")
    alive = model.history.at(event=20).n_nodes
    expect(tab.locator(".ha-status")).to_contain_text(f"event 20 · {alive} nodes")


def test_a_data_file_plays_beside_its_fit(open_tab, address, tmp_path):
    model = ha.GrowthModel(ha.Teams(), ha.Hawkes(1, 0.5, 1), rng=1)
    model.grow(events=400)
    model.history.save(tmp_path / "<b>teams.parquet")
    (tmp_path / "junk.csv").write_text("a,b,c\n1,2,3\n")
    tab = open_tab(address)
    tab.get_by_label("Open").set_input_files(tmp_path / "junk.csv")
    expect(tab.locator(".ha-message")).to_contain_text("junk.csv: ")
    tab.get_by_label("Open").set_input_files(tmp_path / "<b>teams.parquet")
    expect(tab.locator(".ha-title")).to_have_text(
        ["<b>teams.parquet", "Teams, Hawkes"], timeout=90_000
    )
    expect(tab.get_by_label("Speed")).to_have_value("3")  # which is not on the usual list
    tab.get_by_label("Event", exact=True).fill("100")
    tab.keyboard.press("Enter")
    nodes = model.history.at(event=100).n_nodes
    expect(tab.locator(".ha-status").first).to_contain_text(f"event 100 · {nodes} nodes")


def test_labels_stay_text_and_a_large_file_is_refused(open_tab, address, tmp_path):
    label = "<i>$a$ *b* {{ 1+1 }}"
    (tmp_path / "large.csv").write_bytes(bytes(MOST_UPLOAD_BYTES + 1))
    (tmp_path / "own.csv").write_text(f"hyperedge,node,time\n{label},{label},1\n{label},b,1\n")
    tab = open_tab(address)
    tab.get_by_label("Open").set_input_files(tmp_path / "large.csv")
    expect(tab.locator(".ha-message")).to_contain_text("files of up to 15 MB")
    tab.get_by_label("Open").set_input_files(tmp_path / "own.csv")
    expect(tab.locator(".ha-title")).to_have_text("own.csv", timeout=90_000)
    press(tab, "HyperNetX")
    expect(tab.get_by_role("dialog").locator("td").first).to_have_text(label)


def test_a_missing_asset_is_not_fetched(address):
    """The server's fixture fails on any attempt to reach another host."""
    with pytest.raises(HTTPError, match="404"):
        urlopen(address + "_solara/cdn/requirejs@2.3.6/require.js.map")


def test_downloads_hold_the_run(open_tab, address, tmp_path):
    tab = open_tab(address + "?rule=ba&arrivals=poisson&arrivals.rate=3&seed=8&event=40")
    press(tab, "Download")
    files = {}
    for name in ("Picture (PNG)", "Tables (CSV)", "Scenario (TOML)"):
        with tab.expect_download() as download:
            press(tab, name)
        files[name[0]] = tmp_path / download.value.suggested_filename
        download.value.save_as(files[name[0]])
    assert imread(files["P"]).std() > 0.01
    scenario = ha.Scenario.load(files["S"])
    model = scenario.points[0].model(scenario.seed)
    model.grow(scenario.points[0].stop.events)
    table = pd.read_csv(io.BytesIO(zipfile.ZipFile(files["T"]).read("incidences.csv")))
    assert model.n_events == 40
    pd.testing.assert_frame_equal(table, model.history.incidences())


@pytest.mark.parametrize("foreign", ["Host", "Origin"])
def test_other_sites_are_refused(address, foreign):
    server = urlsplit(address)
    headers = {"Host": server.netloc, "Origin": address.rstrip("/")}
    headers[foreign] = "http://" * (foreign == "Origin") + "other.invalid"
    headers |= {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    headers["Sec-WebSocket-Key"] = "AAAAAAAAAAAAAAAAAAAAAA=="
    lines = ["GET /jupyter/api/kernels/a/channels HTTP/1.1", *map(": ".join, headers.items())]
    with socket.create_connection((server.hostname, server.port)) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        assert connection.recv(12)[-3:] in (b"400", b"403")


def test_solara_runs_app_py(open_tab, tmp_path):
    command = "solara", "run", "app.py", "--no-check-version"
    with serving(tmp_path / "log", *command, VSCODE_CWD=".") as (url, _):
        tab = open_tab(url)
        press(tab, "Step")
        expect_event(tab, 1)
        tab.close()
    assert "OUTSIDE REQUEST" not in (tmp_path / "log").read_text()


def test_the_components_work_in_solaraviz(open_tab, tmp_path):
    command = ("solara", "run", "examples/contagion/app.py", "--no-check-version")
    with serving(tmp_path / "log", *command) as (url, _):
        tab = open_tab(url)
        expect(tab.locator(".ha-legend")).to_contain_text("not infected")
        tab.get_by_role("button", name="Step").click()
        expect_event(tab, 5)
        expect(tab.locator(".ha-charts canvas")).to_have_count(4)
        tab.close()


@pytest.mark.slow
def test_with_an_empty_cache_the_page_runs_at_once_and_says_what_it_waits_for(open_tab, tmp_path):
    new_machine = {"NUMBA_CACHE_DIR": str(tmp_path), "HYPERAGENTS_COMPILE": "auto"}
    with serving(tmp_path / "log", "hyperagents", "app", **new_machine) as (address, _):
        tab = open_tab(address + "?rule=M_RR&event=20")
        press(tab, "To a million")
        expect(tab.get_by_role("alert")).to_contain_text("Compiling")
        expect_growth(tab)
        expect(tab.locator(".ha-status")).to_contain_text("event 1,000,000 ", timeout=300_000)
        expect(tab.get_by_role("alert")).to_have_count(0)
        tab.wait_for_function(f"{SCENE}.screen.length > 2 * 200")
        close_when_still(tab)
    assert not re.search("compiling|Traceback", (tmp_path / "log").read_text())


def test_a_rule_from_outside_the_package_has_controls_and_an_address(open_tab, tmp_path):
    command = "hyperagents", "app", "examples/cs_kernel/lesson.toml", "--allow-code"
    with serving(tmp_path / "log", *command, HYPERAGENTS_COMPILE="never") as (address, _):
        tab = open_tab(address)
        expect_event(tab, 25)
        tab.get_by_label("Left star3", exact=True).fill("-0.25")
        tab.keyboard.press("Enter")
        expect(tab).to_have_url(re.compile("rule.star3=-0.25"))
        first, tab = tab, open_tab(tab.url)
        expect(tab.get_by_label("Left star3", exact=True)).to_have_value("-0.25")
        press(tab, "Step")
        expect_event(tab, 26)
        for one in (first, tab):
            close_when_still(one)
