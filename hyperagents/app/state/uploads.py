"""A file from the browser: its first rows, and how it is read. No code that it names is run."""

import os
import re
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from hyperagents.app.state.background import PROCESS_SETTINGS
from hyperagents.app.state.lessons import open_scenario
from hyperagents.app.state.setup import Setup
from hyperagents.core.history import History

MOST_UPLOAD_BYTES = 15_000_000  # the server takes WebSocket messages of up to 16 MiB
_MOST_UNPACKED_GB = 0.1
_FIRST_ROWS = 4
# The options of `read` that the page offers, as it calls them
LABELS = {
    "layout": "Each row is",
    "hyperedge": "Group",
    "node": "Member",
    "members": "List of members",
    "source": "From",
    "target": "To",
    "parent": "Parent",
    "count": "Count",
    "time": "Time",
    "member_separator": "Mark between members",
    "date_format": "Date format",
    "time_unit": "Unix times in",
    "decimal": "Decimal mark",
    "skip_undated": "Rows without a time",
    "columns": "Column names, if it has none",
    "sheet": "Sheet",
    "encoding": "Encoding",
}
LAYOUT_WORDS = {
    "members": "A member of a group",
    "groups": "A group, with its members",
    "pairs": "A pair",
    "parents": "A node and its parent",
    "times": "An event's time",
}
_OPTION = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|True|False)?(?: \(--(?:\'[^\']*\'|[^)])*\))')


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    @classmethod
    def of(cls, name: str, content: bytes | None) -> "Upload":
        if content is None or len(content) > MOST_UPLOAD_BYTES:
            raise ValueError(
                f"The page takes files of up to {MOST_UPLOAD_BYTES / 1e6:g} MB. Open a larger one "
                "with: hyperagents app FILE"
            )
        return cls(Path(name.replace("\\", "/")).name[-100:].strip(". ") or "file", content)

    @property
    def is_scenario(self) -> bool:
        return self.name.casefold().endswith(".toml")

    def scenario(self) -> Setup:
        with self._on_disk() as path:
            try:
                # Only this tab knows the file, so its address can't name it.
                setup = open_scenario(path, path.stem)
            except ValueError as error:
                raise ValueError(str(error).replace(f"{path.parent}{os.sep}", "")) from error
        return replace(setup, lesson=setup.lesson and replace(setup.lesson, name=""))

    def read(self, options: Mapping[str, Any]) -> "Reading":
        from hyperagents.io.options import AmbiguityError
        from hyperagents.io.read import ReadWarning, first_rows, read

        options, rows = {**options, "max_gb": _MOST_UNPACKED_GB}, pd.DataFrame()
        with (
            self._on_disk() as path,
            PROCESS_SETTINGS,
            warnings.catch_warnings(record=True, action="always", category=ReadWarning) as seen,
        ):
            with suppress(ValueError):  # reading it says why
                rows = first_rows(path, _FIRST_ROWS, **options)
            try:
                history = read(path, **options)
            except AmbiguityError as error:
                return Reading(rows, problem=_plain(error.problem, path), choices=error.readings)
            except ValueError as error:
                return Reading(rows, problem=_plain(str(error), path))
        notes = (note.message for note in seen or [] if issubclass(note.category, ReadWarning))
        return Reading(rows, history, [_plain(str(note), path) for note in notes])

    @contextmanager
    def _on_disk(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, self.name)).write_bytes(self.content)
            yield path


@dataclass(frozen=True, eq=False)
class Reading:
    """The data, or else the problem with any `choices` that would solve it."""

    rows: pd.DataFrame
    history: History | None = None
    notes: Sequence[str] = ()
    problem: str = ""
    choices: Sequence[tuple[Mapping[str, Any], str]] = ()


def choice_in_words(options: Mapping[str, Any]) -> str:
    return "; ".join(_setting(name, value) for name, value in options.items())


def _setting(name: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        value = " and ".join(map(str, value))
    if isinstance(value, bool):
        value = "leave out" if value else "none"
    shown = LAYOUT_WORDS.get(value, value) if name == "layout" else value
    return f"{LABELS.get(name, name)}: {shown}" if shown else LABELS.get(name, name)


def _plain(message: str, path: Path) -> str:
    """With the page's own controls in place of keywords and flags."""

    def control(option: re.Match[str]) -> str:
        name, value = option[1], option[2] or ""
        if name not in LABELS:
            return "it on the command line, with hyperagents app"
        return f"“{_setting(name, {'True': True, 'False': False}.get(value, value[1:-1]))}”"

    if message.count("Name the columns to read with these options"):
        message = re.sub(
            r"Name the columns.*?(?= The columns are)", "Say what each row is.", message
        )
    return _OPTION.sub(control, message.replace(f"{path.parent}{os.sep}", ""))
