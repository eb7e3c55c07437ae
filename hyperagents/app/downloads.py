"""What a viewer can take away: the picture, the tables and the scenario file."""

import functools
import io
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import solara
import tomli_w

from hyperagents.app.controls import Button, dialog, tag
from hyperagents.app.setup import Side
from hyperagents.app.stage import Stage
from hyperagents.core.history import History

MOST_TABLE_ROWS = 7_000_000


def scenario_file(side: Side, seed: int, moment: History) -> str:
    """A scenario that makes this very history, and that the page opens at this moment."""
    # Between two events others may have retired, so then the time says where to stop.
    end = {"until": moment.end} if moment.endings else {"events": moment.n_events}
    stop = {"stop": end, "lesson": {"start": moment.n_events}}
    return tomli_w.dumps({"seed": seed, **side.to_table(), **stop})


def tables_archive(history: History) -> bytes:
    from hyperagents.io import write_csv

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
        picture, side = stage.pictures[number], stage.setup.sides[number]
        is_model = isinstance(side, Side)
        source = f"{side.to_table()['rule']['kind']}-seed{stage.setup.seed}" if is_model else "data"
        stem = f"{source}-event{moment.n_events}"
        is_small = len(moment.node_of) <= MOST_TABLE_ROWS
        buttons = [
            Button("Picture (PNG)", functools.partial(picture.save, f"{stem}.png")),
            is_small
            and _file("Tables (CSV)", f"{stem}.zip", functools.partial(tables_archive, moment)),
            isinstance(side, Side)
            and _file(
                "Scenario (TOML)", f"{stem}.toml", scenario_file(side, stage.setup.seed, moment)
            ),
        ]
        too_large = f"Tables of over {MOST_TABLE_ROWS:,} rows are best made from the scenario."
        groups += [
            tag("b", f"{picture.title}, at event {moment.n_events:,}"),
            tag("div", *buttons, class_="ha-row"),
            not is_small and tag("p", too_large, class_="ha-hint"),
        ]
    hint = (
        "The scenario repeats this run with hyperagents run or hyperagents app. "
        "The page's address holds its settings too."
    )
    return dialog("Download", on_close, [*groups, tag("p", hint, class_="ha-hint")])


def _file(label: str, name: str, data: Any) -> Any:
    button = tag("button", label, class_="ha-button")
    return solara.FileDownload(data, filename=name, children=[button])
