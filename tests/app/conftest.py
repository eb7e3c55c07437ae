import os

import pytest
from playwright.sync_api import expect
from support import browser as real

expect.set_options(timeout=120_000)  # a first large run waits for the compiler


@pytest.fixture(scope="package")
def browser():
    if real.CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with real.chromium() as launched:
        yield launched


@pytest.fixture
def open_tab(browser):
    """Opens tabs, and fails the test on a console error or a request to another host."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []

    context.set_default_timeout(120_000)
    local = ("http://127.0.0.1", "blob:", "data:")
    context.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))

    def open_at(url):
        tab = context.new_page()
        tab.goto(url)
        expect(tab.locator(".ha-status").first).to_contain_text("event", timeout=90_000)
        return tab

    yield open_at
    context.close()
    assert faults == []
