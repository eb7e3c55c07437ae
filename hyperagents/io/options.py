"""What the user has said about a file, and how a message asks for more."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias

from hyperagents.core.parameters import show

# The options that give a reading, and the first values that it makes of the data
Reading: TypeAlias = tuple[Mapping[str, Any], Iterable[Any]]


class AmbiguityError(ValueError):
    """A file can be read in several ways. `readings` has each one's options and first values."""

    problem = ""
    readings: Sequence[tuple[Mapping[str, Any], str]] = ()


@dataclass(frozen=True)
class Options:
    """The options of `read`, with the `named` columns by role. `notes` gathers the warnings."""

    named: Mapping[str, list[str]]
    command: str  # that repeats this reading; empty for a DataFrame
    timed: bool
    max_gb: float
    columns: Sequence[str] = ()
    layout: str | None = None
    member_separator: Sequence[str] = ()
    date_format: str | None = None
    time_unit: str | None = None
    decimal: str | None = None
    skip_undated: bool = False
    sheet: str | None = None
    encoding: str = "utf-8"
    attributes: Mapping[int, list[str]] = field(default_factory=dict)  # columns to keep, by kind
    notes: list[str] = field(default_factory=list)

    def refuse(self, problem: str, readings: Sequence[Reading]) -> NoReturn:
        """Show each possible reading on a few rows, with the command for it."""
        names = dict.fromkeys(f"{next(iter(choice))}=" for choice, _ in readings)
        lines = [f"{problem} Choose with {' or '.join(names)}."]
        shown = [(choice, ", ".join(map(show, values))) for choice, values in readings[:6]]
        for choice, values in shown:
            keywords = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in choice.items())
            lines.append(f"With {', '.join(keywords)}: {values}")
            lines += [f"    {self.command} {flags(choice)}"] * bool(self.command)
        error = AmbiguityError("\n".join(lines))
        error.problem, error.readings = problem, shown
        raise error


def inspect_command(given: Mapping[str, Any]) -> str:
    chosen = {name: given[name] for name in sorted(given) if name not in ("data", "attributes")}
    return f"hyperagents inspect {quoted(str(given['data']))} {flags(chosen)}".strip()


def flags(given: Mapping[str, Any]) -> str:
    """Options of `read` as the command line spells them."""
    words = []
    for name, value in given.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool):
            words += [flag] if value else ["--no-times"] * (name == "time")
        elif value is not None:
            for text in map(str, value if isinstance(value, list | tuple) else [value]):
                words.append(flag + ("=" if text.startswith("-") else " ") + quoted(text))
    return " ".join(words)


def quoted(text: str) -> str:
    """As one word of a command, which the shell leaves as it is."""
    if os.name != "nt":
        return shlex.quote(text)
    if re.search('[$`"]', text):  # PowerShell would act on these between double quotes
        return "'" + text.replace("'", "''") + "'"
    return text if re.fullmatch(r"[\w.:\\/-]+", text) else f'"{text}"'


def option(name: str, value: str | None = None) -> str:
    """An option as Python and the command line spell it, for a message."""
    if value is None:
        return f"{name}= ({flags({name: True})})"
    return f"{name}={json.dumps(value, ensure_ascii=False)} ({flags({name: value})})"


WITHOUT_TIMES = "time=False (--no-times)"
WITHOUT_HEADER = (
    "If there is no header, name all the columns in order, as with "
    f"{option('columns', 'source,target,time')}."
)
WEIGHTS_NOTE = "Weights are set aside: every incidence counts once."
DIRECTION_NOTE = "Direction is set aside: all members of a hyperedge are alike."
DEPARTED_NOTE = "What has retired or left is set aside: only those alive at the end are read."
