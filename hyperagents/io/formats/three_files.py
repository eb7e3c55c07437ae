"""The three-file format of Benson et al. (2018): sizes, members run together, and times."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperagents.io.cells.column import TEXT, Column
from hyperagents.io.cells.ids import number_ids
from hyperagents.io.cells.times import parse_times
from hyperagents.io.files import count_lines, read_text
from hyperagents.io.limits import check_cells
from hyperagents.io.options import WITHOUT_TIMES, Options
from hyperagents.io.records import Records, Rows, hyperedge_rows, joined

_PART = re.compile(r"(.*?)-?(nverts|simplices|times)\.txt(\.gz)?", re.IGNORECASE)


def find_three_files(path: Path) -> dict[str, Path] | None:
    """The files by part, from their folder, their common prefix or any one of them."""
    folder, own = path if path.is_dir() else path.parent, _PART.fullmatch(path.name)
    if not folder.is_dir() or (path.is_file() and not own):
        return None
    sets: dict[str, dict[str, Path]] = {}
    for file in sorted(folder.iterdir()):
        if (found := _PART.fullmatch(file.name)) and not file.name.startswith("."):
            sets.setdefault(found[1], {}).setdefault(found[2].lower(), file)
    if not path.is_dir():
        parts = sets.get(own[1] if own and path.is_file() else path.name, {})
        return parts if set(parts) - {"times"} else None  # times alone are a table
    if len(sets) != 1:
        raise ValueError(
            f"{path} is a folder with {len(sets)} sets of NAME-nverts.txt, NAME-simplices.txt and "
            "NAME-times.txt. Name the file to read."
        )
    return next(iter(sets.values()))


def read_three_files(files: dict[str, Path], options: Options) -> Records:
    for part in ("nverts", "simplices", "times")[: 3 if options.timed else 2]:
        if part not in files:
            advice = f" Without times, give {WITHOUT_TIMES}." * (part == "times")
            raise ValueError(f"{next(iter(files.values()))} has no {part}.txt beside it.{advice}")
    counts, members = (
        _lines(files["nverts"], "size", options),
        _lines(files["simplices"], "node", options),
    )
    counts.refuse(~counts.matches(r"^\d{1,9}$"), "is not a number of members.")
    sizes = counts.values.cast("int64").to_numpy()
    _check_length(members, int(sizes.sum()), counts)
    times = None
    if options.timed:
        column = _lines(files["times"], "time", options)
        _check_length(column, len(sizes), counts)
        times = parse_times(column, options)
    nodes, ids = number_ids(members)
    hyperedges = np.arange(len(sizes))
    group = np.repeat(hyperedges, sizes)
    rows = joined(hyperedge_rows(hyperedges, hyperedges), Rows(group, nodes, group))
    return Records(rows, times, counts.rows, ids, metadata={"layout": "three files"})


def _lines(path: Path, name: str, options: Options) -> Column:
    """The lines that are not blank."""
    text = read_text(path, options)
    check_cells(path.name, count_lines(text), options)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = pc.utf8_trim_whitespace(pc.split_pattern(pa.array([text], TEXT), "\n").flatten())
    column = Column(path.name, name, lines, np.arange(1, len(lines) + 1), row_word="line")
    return column.take(np.flatnonzero(~column.is_empty()))


def _check_length(column: Column, expected: int, counts: Column) -> None:
    if len(column) != expected:
        raise ValueError(
            f"{column.source} has {len(column):,} values, but {counts.source} calls for "
            f"{expected:,}."
        )
