"""The HyperNetX panel: a drawing, s-components and s-centralities of the paused moment."""

import base64
from collections.abc import Callable
from typing import Any

import solara
import solara.lab

from hyperagents.app.panels.centralities import Analysis, analyse
from hyperagents.app.panels.controls import dialog, field, select, table, tag
from hyperagents.core.history import History
from hyperagents.scenes import words


@solara.component
def HyperNetXPanel(moments: dict[str, History], on_close: Callable[[], object]) -> Any:
    """`moments` has each side's by its title. The work runs in a thread."""
    s, set_s = solara.use_state("1")
    title, set_title = solara.use_state(next(iter(moments)))
    task = solara.lab.use_task(
        lambda: analyse(moments[title], int(s)), dependencies=[s, title], raise_error=False
    )
    tools = [field("s", select("s", s, {n: n for n in "1234"}, set_s))]
    if len(moments) > 1:
        tools.insert(0, select("Side", title, {name: name for name in moments}, set_title))
    if task.error:
        contents = tag(
            "p", f"HyperNetX could not analyse this: {task.exception}", class_="ha-warning"
        )
    else:
        contents = (
            _result(task.value, s) if task.finished and task.value else tag("p", "Computing…")
        )
    analysis = task.value if task.finished else None
    heading = f"HyperNetX at event {analysis.event:,}" if analysis else "HyperNetX"
    return dialog(heading, on_close, [contents], *tools)


def _result(analysis: Analysis, s: str) -> Any:
    source = "data:image/png;base64," + base64.b64encode(analysis.image).decode()
    components = analysis.components
    found = f"{s}-components: {len(components):,}"
    figures = tag(
        "div",
        tag(
            "p",
            f"Hyperedges are {s}-adjacent if they share {s} or more nodes. One of {s} or more "
            "members that is adjacent to no other counts as a component of its own. Only living "
            "nodes and hyperedges count.",
        ),
        tag(
            "p",
            tag("b", found),
            f", of {words.listed(components)} hyperedges." if components else ".",
        ),
        bool(components) and tag("b", f"The most {s}-central hyperedges"),
        bool(components) and table(analysis.centralities),
        *(tag("div", note, class_="ha-hint") for note in analysis.notes),
        class_="ha-group",
    )
    image = tag("img", src=source, alt="HyperNetX's drawing")
    caption = tag("figcaption", f"At event {analysis.drawn_event:,}", class_="ha-hint")
    drawing = bool(analysis.image) and tag("figure", image, caption)
    return tag("div", drawing, figures, class_="ha-analysis")
