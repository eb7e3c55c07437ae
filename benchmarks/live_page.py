"""The page in headless Chromium, beside Mesa's stock view. Run: python benchmarks/live_page.py"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from timing import compile_at_once, describe_machine

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import launched, serving

CANVAS = "document.querySelector('.ha-canvas > canvas')"
EVENT = f"+{CANVAS}.scene.status.split(' ')[1].replaceAll(',', '')"
SCREEN = {"width": 1280, "height": 720}

# From the click until the button says Play, by the page's own clock
TIME_PAUSE = """() => new Promise((resolve) => {
  const button = document.querySelector(".ha-main"), start = performance.now();
  const check = () => button.textContent.includes("Play") && resolve(performance.now() - start);
  const changes = { subtree: true, childList: true, characterData: true };
  new MutationObserver(check).observe(button, changes);
  button.click();
})"""

COUNT_IMAGES = """() => {
  window.images = 0;
  const count = (changes) => (window.images += changes.some((c) => c.target.tagName === "IMG"));
  new MutationObserver(count).observe(document.body, { subtree: true, attributeFilter: ["src"] });
}"""


def open_page(context, url, event=0):
    tab = context.new_page()
    tab.set_default_timeout(120_000)
    tab.goto(url)
    tab.wait_for_function(f"{CANVAS}?.frames > 0", polling=10)
    tab.get_by_text(f"event {event:,} ").first.wait_for()
    return tab


def play(tab):
    tab.get_by_role("button", name="Play").click()
    tab.get_by_role("button", name="Pause").wait_for()


def rates(tabs, seconds=5):
    """Each tab's frames painted a second, and events shown a second."""
    read = f"[{CANVAS}.frames, {EVENT}, performance.now()]"
    before = [tab.evaluate(read) for tab in tabs]
    time.sleep(seconds)
    after = [tab.evaluate(read) for tab in tabs]
    return [
        ((b[0] - a[0]) / (b[2] - a[2]) * 1000, (b[1] - a[1]) / (b[2] - a[2]) * 1000)
        for a, b in zip(before, after, strict=True)
    ]


def ours(browser, url):
    starts = []
    for _ in range(5):
        context, start = browser.new_context(viewport=SCREEN), time.perf_counter()
        open_page(context, url)
        starts.append(time.perf_counter() - start)
        context.close()
    print(f"First picture, empty browser cache: {statistics.median(starts):.2f} s (median of 5)")

    context = browser.new_context(viewport=SCREEN)
    for rule, event in [
        *((rule, event) for event in (1000, 5000) for rule in ("M_PP", "C_PR")),
        ("C_PP", 10**6),
    ]:
        tab = open_page(context, f"{url}?rule={rule}&event={event}&speed=20", event)
        play(tab)
        time.sleep(2)
        ((frames, _),) = rates([tab])
        pauses = []
        for _ in range(5):
            pauses.append(tab.evaluate(TIME_PAUSE) / 1000)
            play(tab)
            time.sleep(0.43)
        moving = f"{frames:.0f} frames a second, " * (event < 10**6)
        print(f"{rule} from {event:,} nodes: {moving}Pause within {max(pauses):.2f} s (worst of 5)")
        tab.goto("about:blank")

    context.close()
    # Each has a window of its own, as in a class. Chromium paints a covered one once a second.
    windows = [browser.new_context(viewport=SCREEN) for _ in range(10)]
    tabs = [open_page(window, f"{url}?seed={n}&speed=2") for n, window in enumerate(windows)]
    for tab in tabs:
        play(tab)
    frames, events = zip(*rates(tabs), strict=True)
    print(
        f"Ten tabs painting at once, 2 events a second: {min(frames):.0f} to {max(frames):.0f} "
        f"frames and {min(events):.1f} to {max(events):.1f} events a second"
    )
    for window in windows:
        window.close()


def stock(browser, url, seconds=40):
    tab = browser.new_page(viewport=SCREEN)
    tab.goto(url)
    tab.locator("img").last.wait_for(timeout=120_000)
    tab.evaluate(COUNT_IMAGES)
    tab.get_by_role("button", name="▶").click()
    time.sleep(seconds)
    frames = tab.evaluate("images") / seconds
    print(f"Mesa's stock network view, C_PR from 1,000 nodes: {frames:.2f} frames a second")


def main():
    compile_at_once()
    print(describe_machine("mesa", "solara"), "; 1280×720, software rendering\n")
    with tempfile.TemporaryDirectory() as folder, launched() as browser:
        log = Path(folder, "log")
        with serving(log, "hyperagents", "app") as (url, _):
            ours(browser, url)
        peer = ("solara", "run", "benchmarks/stock_view.py", "--no-check-version")
        with serving(log, *peer) as (url, _):
            stock(browser, url)


if __name__ == "__main__":
    main()
