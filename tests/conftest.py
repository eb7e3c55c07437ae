import os
import signal

import matplotlib
import pytest

# Small runs would otherwise test only plain Python. Some tests choose for themselves.
os.environ.setdefault("HYPERAGENTS_COMPILE", "always")
matplotlib.use("agg")
# A shell ignores Ctrl-C for what it starts in the background, and some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")
