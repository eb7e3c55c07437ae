"""What a viewer can take away: the picture, the tables and the scenario file."""

import functools
import io
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import solara
import tomli_w

from hyperagents.app.panels.controls import Button, dialog, tag
from hyperagents.app.state.setup import Side
from hyperagents.app.state.stage import Stage
from hyperagents.core.history import History

MOST_TABLE_ROWS, MOST_ID_BYTES = 7_000_000, 500_000_000


def scenario_file(side: Side, seed: int, moment: History) -> str:
    """A scenario that makes this very history, and that the page opens at this moment."""
    # Between two events others may have retired, so then the time says where to stop.
    end = {"until": moment.end} if moment.endings else {"events": moment.n_events}
    stop = {"stop": end, "lesson": {"start": moment.n_events}}
    return tomli_w.dumps({"seed": seed, **side.to_table(), **stop})


def tables_refusal(history: History) -> str:
    """Why the tables are too large for the page to make, if they are."""
    rows = max(len(history.node_of), history.nodes_after[-1], history.hyperedges_after[-1])
    if rows > MOST_TABLE_ROWS:
        return f"A table would have {rows:,} rows, and the page makes up to {MOST_TABLE_ROWS:,}."
    named = (history.node_ids, history.node_of), (history.hyperedge_ids, history.hyperedge_of)
    size = sum(
        np.array([len(str(id_)) for id_ in ids], int)[numbers].sum()
        for ids, numbers in named
        if ids is not None and ids.dtype.kind not in "iuf"
    )
    if size > MOST_ID_BYTES:
        return (
            f"The ids would take {size / 1e6:,.0f} MB of the tables, and the page makes up to "
            f"{MOST_ID_BYTES / 1e6:,.0f} MB."
        )
    return ""


def tables_archive(history: History) -> bytes:
    from hyperagents.io.formats.safe_csv import write_csv

    archive = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as files,
    ):
        for name in ("nodes", "hyperedges", "incidences", "events"):
            write_csv(getattr(history, name)(), path := Path(folder, f"{name}.csv"))
            files.write(path, path.name)
    return archive.getvalue()


@solara.component
def Downloads(stage: Stage, on_close: Callable[[], object]) -> Any:
    groups = []
    for number, moment in enumerate(stage.player.moments):
        picture, side = stage.display.pictures[number], stage.setup.sides[number]
        kind = side.to_table()["rule"]["kind"].rpartition(":")[2] if isinstance(side, Side) else ""
        source = f"{kind}-seed{stage.setup.seed}" if kind else "data"
        stem = f"{source}-event{moment.n_events}"
        refusal = tables_refusal(moment)
        buttons = [Button("Picture (PNG)", functools.partial(picture.save, f"{stem}.png"))]
        if not refusal:
            tables = functools.partial(tables_archive, moment)
            buttons.append(_File("Tables (CSV)", f"{stem}.zip", tables))
        if isinstance(side, Side) and side.rule.underlying is side.rule:  # a file holds no steps
            scenario = functools.partial(scenario_file, side, stage.setup.seed, moment)
            buttons.append(_File("Scenario (TOML)", f"{stem}.toml", scenario))
        groups += [
            tag("b", f"{picture.title}, at event {moment.n_events:,}"),
            tag("div", *buttons, class_="ha-row"),
            refusal and tag("p", refusal, class_="ha-hint"),
        ]
    hint = (
        "The scenario repeats this run with hyperagents run or hyperagents app. "
        "The page's address holds its settings too."
    )
    return dialog("Download", on_close, [*groups, tag("p", hint, class_="ha-hint")])


@solara.component
def _File(label: str, name: str, make: Callable[[], bytes | str]) -> Any:
    """Solara makes the file in a thread, once it is asked for."""
    is_busy, set_busy = solara.use_state(False)

    def make_visibly() -> bytes | str:
        set_busy(True)
        try:
            return make()
        finally:
            set_busy(False)

    data = solara.use_memo(lambda: make_visibly, [make])  # a new one would cancel the download
    button = tag("button", "Preparing…" if is_busy else label, class_="ha-button")
    return solara.FileDownload(data, filename=name, children=[button])
