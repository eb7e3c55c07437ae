"""What a user does on the live page and on an exported one."""

import re

import pytest
from playwright.sync_api import expect

from support.browser import BROWSER

CANVAS = "document.querySelector('.ha-canvas > canvas')"
SCENE = f"{CANVAS}.scene"


def press(tab, name, number=0):
    tab.get_by_role("button", name=name, exact=True).nth(number).click()


def control(tab, label):
    return tab.get_by_label(label, exact=True).first


def enter(tab, label, text):
    control(tab, label).fill(text)
    tab.keyboard.press("Enter")


def event_of(tab, side=0):
    text = tab.locator(".ha-status").nth(side).inner_text()
    return int(re.match(r"event ([\d,]+)", text)[1].replace(",", ""))


def expect_event(tab, event, side=0):
    expect(tab.locator(".ha-status").nth(side)).to_contain_text(f"event {event:,} ")


def go_to(tab, event):
    enter(tab, "Event", str(event))
    expect_event(tab, event)


def expect_growth(tab):
    expect(tab.locator(".ha-status").first).not_to_contain_text(f"event {event_of(tab):,} ")


def pause(tab):
    press(tab, "Pause")
    expect(tab.get_by_role("button", name="Play")).to_be_visible()


def point_of(tab, node):
    """Where a node is on the screen, once the picture is still."""
    before, is_moving = None, f"{SCENE}.isSettling || {SCENE}.ease(0) > 0.01"
    while (frames := tab.evaluate(f"{CANVAS}.frames")) != before or tab.evaluate(is_moving):
        before = frames
        tab.wait_for_timeout(250)
    corner = tab.locator(".ha-canvas > canvas").first.bounding_box()
    x, y = tab.evaluate(f"{SCENE}.pointOf({SCENE}.nodes.indexOf({node}))")
    return corner["x"] + x, corner["y"] + y


def download(tab, name, folder, number=0):
    if BROWSER == "firefox":
        pytest.skip("Playwright isn't told of Firefox's downloads")
    with tab.expect_download() as started:
        press(tab, name, number)
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def open_file(tab, path):
    control(tab, "Open").set_input_files(path)
    press(tab, "Show it")
    expect(tab.locator(".ha-title").first).to_have_text(path.name)
