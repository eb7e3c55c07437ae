"""The page."""

import functools
from collections.abc import Callable
from typing import Any

import pandas as pd
import solara

from hyperagents.app import words
from hyperagents.app.panels.controls import (
    Button,
    dialog,
    field,
    number_box,
    select,
    slider,
    table,
    tag,
    upload,
    use_watched,
)
from hyperagents.app.panels.downloads import Downloads
from hyperagents.app.panels.hypernetx_panel import HyperNetXPanel
from hyperagents.app.panels.sidebar import Sidebar
from hyperagents.app.state.lessons import shipped_lessons
from hyperagents.app.state.open_data import MOST_UPLOAD_BYTES, open_upload
from hyperagents.app.state.setup import EVENT, Setup, parsed, spelt
from hyperagents.app.state.stage import SHORTCUTS, SPEEDS, Stage
from hyperagents.app.widgets.assets import static
from hyperagents.core.compiling.background import compile_in_background

_KEY_NAMES = {" ": "Space", "ArrowRight": "→", "ArrowLeft": "←"}
_POINTER = [
    ("Click", "Inspect a node or hyperedge"),
    ("Drag", "Pin a node, or pan"),
    ("Scroll", "Zoom"),
    ("Double-click", "Let a node go, or fit the picture"),
]
_lessons = functools.cache(shipped_lessons)
_style = functools.cache(lambda: static("page.css"))


@solara.component
def Page(opening: Setup | None = None) -> Any:
    """The whole app. Each tab gets its own runs, which go when it closes."""
    query = solara.use_router().search or ""

    def make_stage() -> Stage:
        compile_in_background()
        own = {opening.lesson.name: opening} if opening and opening.lesson else {}
        return Stage(opening or Setup(), _lessons() | own, query)

    stage = solara.use_memo(make_stage, [])
    solara.use_effect(lambda: stage.close, [stage])
    panel, set_panel = solara.use_state("")
    # Solara typesets text between dollar signs everywhere but in a few tags, such as <pre>.
    return tag(
        "pre",
        solara.Title("hyperagents"),
        solara.Style(_style()),
        TopBar(stage, set_panel),
        Sidebar(stage),
        Views(stage),
        Transport(stage),
        panel and _PANELS[panel](stage, lambda: set_panel("")),
        tag("div", stage.browser, hidden=True),
        class_="ha-page",
    )


@solara.component
def TopBar(stage: Stage, open_panel: Callable[[str], None]) -> Any:
    lesson, view = use_watched(stage, lambda: (stage.setup.lesson, stage.setup.view))
    titles = {name: setup.lesson.title for name, setup in stage.lessons.items() if setup.lesson}
    choose = stage.action(lambda name: stage.open(stage.lessons.get(name, Setup())))

    def open_file(name: str, content: bytes | None) -> None:
        stage.open_slowly(words.cut(name, 100), lambda: open_upload(name, content))

    def view_select(label: str, name: str) -> Any:
        choices = {choice: f"{label}: {choice}" for choice in view.parameters()[name].choices}
        put = stage.action(lambda value: stage.change_view(**{name: value}))
        return select(label, getattr(view, name), choices, put)

    def opener(name: str) -> Any:
        def pause_and_open() -> None:
            stage.action(stage.player.pause)()
            open_panel(name)

        return Button(name, pause_and_open)

    return tag(
        "header",
        tag("h1", "hyperagents"),
        select("Lesson", lesson.name if lesson else "", {"": "Pick a lesson…"} | titles, choose),
        upload("Open", "A scenario or a data file", MOST_UPLOAD_BYTES, stage.action(open_file)),
        tag("span", class_="ha-gap"),
        view_select("Colour", "colour"),
        view_select("Draw", "shape"),
        view_select("Axes", "scale"),
        *map(opener, _PANELS),
        class_="ha-top",
    )


@solara.component
def Views(stage: Stage) -> Any:
    def read() -> tuple[int, str, str, bool]:
        mode = "ha-explaining" if any(stage.player.beats) else "ha-large" * stage.display.is_large
        return len(stage.setup.sides), mode, stage.notice, bool(stage.message)

    count, mode, message, is_error = use_watched(stage, read)
    views = tag(
        "div",
        tag("div", stage.display.charts, class_="ha-slot-charts"),
        *(tag("div", picture) for picture in stage.display.pictures[:count]),
        class_=f"ha-views {'ha-one' if count == 1 else 'ha-two'} {mode}",
    )
    dismiss = is_error and Button("Dismiss", stage.action(lambda: None))
    notice = tag("div", tag("span", message), dismiss, class_="ha-message", role="alert")
    return tag("main", tag("div", message and notice), views, class_="ha-stage")


@solara.component
def Transport(stage: Stage) -> Any:
    is_moving, speed = use_watched(stage, lambda: (stage.player.is_moving, stage.setup.view.speed))
    speeds = {spelt(float(s)): f"{words.number(s)} a second" for s in sorted({*SPEEDS, speed})}
    set_speed = stage.action(lambda text: stage.change_view(speed=float(text)))
    act = stage.action
    return tag(
        "footer",
        Button("Pause" if is_moving else "Play", act(stage.toggle), "Space", "ha-main"),
        Button("Back", act(lambda: stage.player.back()), "One event back (←)"),
        Button("Step", act(lambda: stage.player.step()), "One event on (→)"),
        Button("Explain", act(lambda: stage.player.explain(by_itself=True)), "One event, slowly"),
        Button("To a million", act(lambda: stage.player.rush()), "Fast-forward (f)"),
        Button("Reset", act(stage.reset), "Back to the start (r)"),
        field(
            "Speed",
            select("Speed", spelt(speed), speeds, set_speed),
            hint="Events a second, on average",
        ),
        Timeline(stage),
        class_="ha-bar",
    )


@solara.component
def Timeline(stage: Stage) -> Any:
    event, furthest, clock = use_watched(
        stage, lambda: (stage.player.event, stage.player.furthest, words.number(stage.player.clock))
    )
    seek = stage.action(lambda place: stage.player.seek(int(place)))
    line = slider("Timeline", event, furthest, seek)
    go_to = stage.action(lambda text: stage.player.seek(EVENT.check("event", parsed(text))))
    box = number_box("Event", str(event), go_to)
    return tag("div", line, box, tag("span", f"time {clock}"), class_="ha-field ha-timeline")


def _hypernetx_panel(stage: Stage, close: Callable[[], None]) -> Any:
    places = ("Left: ", "Right: ") if len(stage.setup.sides) > 1 else ("",)
    sides = zip(places, stage.display.pictures, stage.player.moments, strict=False)
    titled = {place + picture.title: moment for place, picture, moment in sides}
    return HyperNetXPanel(titled, close)


def _keys_panel(stage: Stage, close: Callable[[], None]) -> Any:
    rows = [("  or  ".join(_KEY_NAMES.get(k, k) for k in keys), do) for keys, do, _ in SHORTCUTS]
    listing = table(pd.DataFrame(rows + _POINTER, columns=["Press", "To"]))
    return dialog("Keys and pointer", close, [listing])


# By the label of the button that opens each
_PANELS: dict[str, Callable[[Stage, Callable[[], None]], Any]] = {
    "HyperNetX": _hypernetx_panel,
    "Download": Downloads,
    "Keys": _keys_panel,
}
