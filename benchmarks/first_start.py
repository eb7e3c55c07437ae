"""What a new user waits for: whole processes, before and after the code is compiled."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import describe_machine

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.browser import launched, serving

OPTIONS = "node_lifetime=100, node_alpha=0.8, overlap_probability=0.5, split_probability=0.2"
RULES = ("'M_PP'", "'C_PP'", "'ba'", "'teams'", f"ha.RohGoh('C_PP', {OPTIONS})")
REPEATS = 3


def growing(rule: str, events: int) -> float:
    program = f"import hyperagents as ha; ha.GrowthModel({rule}, ha.Hawkes(1, 1, 2), rng=1)"
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", f"{program}.grow({events})"], check=True, capture_output=True
    )
    return time.perf_counter() - started


def first_picture(browser, query: str, settle: bool = False) -> float:
    """From starting the command to a picture. To `settle` is to wait until all is compiled."""
    started = time.perf_counter()
    with tempfile.NamedTemporaryFile() as log, serving(log.name, "hyperagents", "app") as running:
        address, server = running
        with browser.new_context() as context:
            tab = context.new_page()
            tab.goto(address + query)
            tab.locator(".ha-status", has_text="event").first.wait_for(timeout=120_000)
            seconds = time.perf_counter() - started
        while settle and (server.children() or time.sleep(2) or server.children()):
            time.sleep(0.5)
        for child in server.children():
            child.kill()
    return seconds


def empty_the_cache(scratch: str) -> None:
    os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=scratch)


def main() -> None:
    print(describe_machine("numba"), "\nWhole processes, in seconds\n")
    with tempfile.TemporaryDirectory() as scratch:
        for rule in RULES:
            empty_the_cache(scratch)
            small = statistics.median(growing(rule, 1000) for _ in range(REPEATS))
            cold, warm = growing(rule, 300_000), growing(rule, 300_000)
            print(
                f"{rule}: 1,000 events {small:.1f}; 300,000 events {cold:.1f}, and then {warm:.1f}"
            )
        with launched() as browser:
            for query in ("", "?lesson=sizes_that_never_settle"):
                colds = []
                for repeat in range(REPEATS):
                    empty_the_cache(scratch)
                    colds.append(first_picture(browser, query, settle=repeat == REPEATS - 1))
                cold = statistics.median(colds)
                warm = statistics.median(first_picture(browser, query) for _ in range(REPEATS))
                print(f"First picture of /{query}: {cold:.1f} with an empty cache, {warm:.1f} warm")


if __name__ == "__main__":
    main()
