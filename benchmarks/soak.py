"""Memory while the page plays, and after its runs end. Run: python benchmarks/soak.py [MINUTES]"""

import argparse
import pickle
import tempfile
import time
from pathlib import Path

from live_page import EVENT, SCREEN, launched, open_page, play, serving
from timing import compile_at_once, describe_machine

import hyperagents as ha

SAMPLES = 10
# By the page's address. The first stays small enough to draw, and the last has a steady population.
PLAYED = {
    "rule=C_PR&speed=5": ha.RohGoh("C_PR"),
    "rule=C_PP&speed=2000": ha.RohGoh("C_PP"),
    "rule=M_PP&rule.node_lifetime=200&speed=2000": ha.RohGoh("M_PP", node_lifetime=200),
}


def megabytes(server):
    return server.memory_info().rss / 1e6


def browser_use(tab):
    """The JS heap in MB once garbage is collected, and the number of DOM nodes."""
    session = tab.context.new_cdp_session(tab)
    session.send("HeapProfiler.collectGarbage")
    heap, dom = session.send("Runtime.getHeapUsage"), session.send("Memory.getDOMCounters")
    session.detach()
    return (heap["usedSize"] + heap.get("backingStorageSize", 0)) / 1e6, dom["nodes"]


def used_megabytes(model):
    """A pickle holds the rows that are filled, and not the spare room."""
    return len(pickle.dumps(model.engine, pickle.HIGHEST_PROTOCOL)) / 1e6


def keep_playing(browser, url, server, minutes):
    """A window for each run, all on one server. A twin of each model here gives its bytes."""
    windows = [browser.new_context(viewport=SCREEN) for _ in PLAYED]
    tabs = [open_page(w, f"{url}?{query}") for w, query in zip(windows, PLAYED, strict=True)]
    twins = [ha.GrowthModel(rule, rng=1) for rule in PLAYED.values()]
    for tab in tabs:
        play(tab)
    print(*PLAYED, sep="\n")
    print("\nminute  server MB  models MB  the rest  server CPU  by tab: event, JS heap MB")
    start, cpu = time.monotonic(), sum(server.cpu_times()[:2])
    for sample in range(1, SAMPLES + 1):
        tabs[0].wait_for_timeout(
            1000 * (start + 60 * minutes * sample / SAMPLES - time.monotonic())
        )
        events, resident = [tab.evaluate(EVENT) for tab in tabs], megabytes(server)
        before, cpu = cpu, sum(server.cpu_times()[:2])
        for twin, event in zip(twins, events, strict=True):
            twin.grow(events=event - twin.n_events)
        own = sum(map(used_megabytes, twins))
        print(
            f"{minutes * sample / SAMPLES:6.1f} {resident:10.0f} {own:10.0f} {resident - own:9.0f}"
            f" {(cpu - before) * SAMPLES / (60 * minutes):11.0%}",
            *(f"{n:11,} {browser_use(tab)[0]:5.1f}" for n, tab in zip(events, tabs, strict=True)),
            flush=True,
        )
    for window, tab in zip(windows, tabs, strict=True):
        tab.goto("about:blank")
        window.close()
    time.sleep(10)
    print(f"With the tabs closed: {megabytes(server):.0f} MB")


def keep_changing(browser, url, server, rounds=5):
    """Each action leaves the page as it found it, so its rows should level off."""
    window = browser.new_context(viewport=SCREEN)
    tab = open_page(window, f"{url}?rule=C_PR")

    def press(name, event):
        tab.get_by_role("button", name=name, exact=True).click()
        tab.wait_for_function(f"{EVENT} === {event}")

    def grow_and_reset():
        press("To a million", 10**6)
        press("Reset", 0)

    def go_through_lessons():
        for lesson in tab.get_by_label("Lesson").locator("option").all()[::-1]:
            tab.get_by_label("Lesson").select_option(lesson.get_attribute("value"))
            tab.wait_for_timeout(500)

    def open_and_close_a_tab():
        other = open_page(window, f"{url}?rule=C_PR&event=1000000", 10**6)
        other.goto("about:blank")
        other.close()
        time.sleep(3)

    for action in (grow_and_reset, go_through_lessons, open_and_close_a_tab):
        print(f"\n{action.__name__.replace('_', ' ')}\nround  server MB  JS heap MB  DOM nodes")
        for number in range(1, rounds + 1):
            action()
            heap, nodes = browser_use(tab)
            print(f"{number:5} {megabytes(server):10.0f} {heap:11.1f} {nodes:10,}", flush=True)


def main():
    compile_at_once()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=float, nargs="?", default=10)
    minutes = parser.parse_args().minutes
    print(describe_machine("mesa", "solara"), "\n")
    with (
        tempfile.TemporaryDirectory() as folder,
        launched() as browser,
        serving(Path(folder, "log"), "hyperagents", "app") as (url, server),
    ):
        print(f"Before any tab: {megabytes(server):.0f} MB\n")
        keep_playing(browser, url, server, minutes)
        keep_changing(browser, url, server)


if __name__ == "__main__":
    main()
