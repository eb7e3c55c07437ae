import os
import re

import pytest
from playwright.sync_api import expect
from support import browser as real

expect.set_options(timeout=120_000)  # a first large run waits for the compiler


@pytest.fixture(scope="session")
def browser():
    if real.PROGRAM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{real.BROWSER} is not on the PATH")
    with real.launched() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with real.serving(log, "hyperagents", "app", VSCODE_PID="1") as running:  # it must stay offline
        yield running
    assert not re.search("OUTSIDE REQUEST|Traceback", log.read_text()), log.read_text()


@pytest.fixture
def address(server):
    return server[0]


@pytest.fixture
def open_tab(browser):
    """Opens tabs, and fails the test on a console error or a request to another host."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []

    context.set_default_timeout(120_000)
    local = ("http://127.0.0.1", "blob:", "data:", "file:")
    context.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))

    def open_at(url):
        tab = context.new_page()
        tab.goto(url)
        expect(tab.locator(".ha-status").first).to_contain_text("node")
        return tab

    yield open_at
    seen = list(faults)  # a tab that is being closed may complain of its lost connection
    context.close()
    assert seen == []
