"""The dialog that shows how a data file will be read, and lets the user change that."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import solara
import solara.lab

from hyperagents.app.panels.controls import Button, dialog, field, select, table, tag, text_box
from hyperagents.app.state.stage import Stage
from hyperagents.app.state.uploads import LABELS, LAYOUT_WORDS, Reading, Upload, choice_in_words
from hyperagents.core.history import History, events_adding
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.parameters import counted
from hyperagents.scenes import words
from hyperagents.scenes.calendar import Calendar

_AUTOMATIC, _NO_TIMES = "", "\0"  # no column has either name
_MOST_COLUMNS, _FIRST_HYPEREDGES = 60, 3
_ROLES = ("hyperedge", "node", "members", "source", "target", "parent", "count")
_EXAMPLES = {
    "member_separator": ";",
    "date_format": "%d/%m/%Y",
    "columns": "source,target,time",
    "sheet": "Sheet1",
    "encoding": "cp1252",
}
_CHOICES = {
    "time_unit": {unit: unit for unit in ("s", "ms", "us", "ns", "days")},
    "decimal": {".": "Point", ",": "Comma"},
}
Options = dict[str, Any]


@solara.component
def OpenPanel(file: Upload, stage: Stage, on_close: Callable[[], object]) -> Any:
    options, set_options = solara.use_state(Options())
    task = solara.lab.use_task(
        lambda: file.read(options), dependencies=[options], raise_error=False
    )
    reading: Reading | None = task.latest

    def put(changes: Mapping[str, Any]) -> None:
        # The columns of one layout mean nothing in another.
        kept = {k: v for k, v in options.items() if "layout" not in changes or k not in _ROLES}
        set_options({k: v for k, v in (kept | dict(changes)).items() if v != _AUTOMATIC})

    def show() -> None:
        if reading and reading.history is not None:
            on_close()
            stage.open_data(reading.history, file.name, reading.notes)

    contents = [tag("p", "Reading…")]
    if task.error:
        contents = [tag("p", f"It could not be read: {task.exception}", class_="ha-warning")]
    elif reading:
        outcome = _outcome(reading, put) if task.finished else contents
        contents = [
            tag("div", *_first_rows(reading.rows), class_="ha-group"),
            tag("div", *_controls(reading, options, put), class_="ha-options"),
            tag("div", *outcome, class_="ha-group"),
        ]
    is_ready = task.finished and reading is not None and reading.history is not None
    button = Button("Show it", stage.action(show), class_="ha-main", disabled=not is_ready)
    return dialog(f"Open {file.name}", on_close, contents, button)


def _first_rows(rows: pd.DataFrame) -> list[Any]:
    shown = rows.iloc[:, :_MOST_COLUMNS].astype(object).map(_cell)
    shown.columns = [words.cut(name) for name in shown.columns]
    return [tag("h3", "Its first rows"), table(shown)] if len(rows.columns) else []


def _cell(value: Any) -> str:
    return "" if value is None or value is pd.NA or value != value else words.cut(value, 36)


def _controls(reading: Reading, options: Options, put: Callable[[Options], None]) -> list[Any]:
    """What the reader has found is shown, until the user chooses."""
    from hyperagents.io.layouts.roles import roles_of

    metadata = reading.history.metadata if reading.history is not None else {}
    found = {"layout": LAYOUT_WORDS.get(metadata.get("layout", ""))} | metadata.get("columns", {})
    layout = options.get("layout", metadata.get("layout"))
    columns = {name: words.cut(name) for name in reading.rows.columns[:1000] if name}
    roles = roles_of(layout) if layout in LAYOUT_WORDS else ()
    choices = {"layout": LAYOUT_WORDS} | {role: columns for role in _ROLES if role in roles}
    choices |= {"time": columns | {_NO_TIMES: "None"}, **_CHOICES}

    def chooser(name: str) -> Any:
        value = _NO_TIMES if options.get(name) is False else _text(options.get(name, _AUTOMATIC))
        automatic = f"{words.cut(_text(found[name]))} (found)" if found.get(name) else "Automatic"
        offered = {_AUTOMATIC: automatic, value: value or automatic, **choices[name]}
        return select(
            LABELS[name], value, offered, lambda text: put({name: text != _NO_TIMES and text})
        )

    def box(name: str) -> Any:
        text = _text(options.get(name, ""))
        return text_box(LABELS[name], text, lambda text: put({name: text}), _EXAMPLES[name])

    undated = select(
        LABELS["skip_undated"],
        "skip" * options.get("skip_undated", False),
        {_AUTOMATIC: "Refuse", "skip": "Leave out"},
        lambda text: put({"skip_undated": bool(text) or _AUTOMATIC}),
    )
    controls = {name: chooser(name) for name in choices} | {name: box(name) for name in _EXAMPLES}
    controls["skip_undated"] = undated
    return [
        field(label, controls[name]).key(name) for name, label in LABELS.items() if name in controls
    ]


def _text(value: Any) -> str:
    return ", ".join(value) if isinstance(value, list | tuple) else str(value)


def _outcome(reading: Reading, put: Callable[[Options], None]) -> list[Any]:
    if reading.history is None:
        choices = (
            field(Button(choice_in_words(choice), functools.partial(put, dict(choice))), values)
            for choice, values in reading.choices
        )
        return [tag("p", reading.problem, class_="ha-warning", role="alert"), *choices]
    history = reading.history
    events = counted(history.n_events, "event") if history.n_events else "No times"
    counts = f"{counted(history.n_nodes, 'node')} and {counted(history.n_hyperedges, 'hyperedge')}"
    return [
        tag("h3", "How it will be read"),
        tag("p", f"{events}, with {counts}."),
        history.n_hyperedges > 0 and table(_first_hyperedges(history)),
        *(tag("p", note, class_="ha-warning") for note in reading.notes),
    ]


def _first_hyperedges(history: History) -> pd.DataFrame:
    numbers = np.arange(min(_FIRST_HYPEREDGES, history.hyperedges_after[-1]))
    members = (history.node_of[history.hyperedge_of == number] for number in numbers)
    rows = {
        "The first hyperedges": words.names(history, HYPEREDGES, numbers),
        "Members": [words.listed_names(history, NODES, own, 5) for own in members],
    }
    if history.n_events:
        times = history.event_times[events_adding(history.hyperedges_after, numbers)]
        rows["Time"] = [*map(Calendar(history, history.event_times).show, times)]
    return pd.DataFrame(rows)
