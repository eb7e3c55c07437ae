"""What the user has said about a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    """The options of `read`. `named` holds the columns that the user named, by role.

    `columns` stands in for a header that the table lacks.
    """

    named: Mapping[str, str] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    timed: bool = True
    layout: str | None = None
    member_separator: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8"
    max_gb: float = 1.0


def option(name: str, value: str | None = None) -> str:
    """An option as Python and the command line spell it, for a message."""
    flag = "--" + name.replace("_", "-")
    return f"{name}= ({flag})" if value is None else f'{name}="{value}" ({flag} "{value}")'


WITHOUT_TIMES = "time=False (--no-times)"
WITHOUT_HEADER = (
    "If there is no header, name all the columns in order, as with "
    f"{option('columns', 'source,target,time')}."
)
