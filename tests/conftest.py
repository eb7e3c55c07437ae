import signal

import matplotlib
import pytest

matplotlib.use("agg")
# A shell ignores Ctrl-C for what it starts in the background, and some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")
