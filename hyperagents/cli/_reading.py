"""The options of every command that reads a data file."""

import argparse
import warnings
from typing import TYPE_CHECKING, Any

from hyperagents.cli._terminal import complain

if TYPE_CHECKING:
    from hyperagents.core.history import History

# The keywords of `ha.read`, each with its placeholder and its help
_OPTIONS = {
    "nodes": ("FILE", "the table of nodes that goes with pairs, as hawkesNet has them"),
    "hyperedge": ("COLUMN", "the group's id"),
    "node": ("COLUMN", "the member's id, or the node's in a table of parents"),
    "members": ("COLUMN", "the list of members, in a table with a row a group"),
    "source": ("COLUMN", "one end of a pair"),
    "target": ("COLUMN", "the other end"),
    "parent": ("COLUMN", "the node that this row's node links to"),
    "time": ("COLUMN", "the numbers or dates; in HIF, their attribute"),
    "columns": ("NAMES", "for a table with no header, such as source,target,time"),
    "layout": ("NAME", "members, groups, pairs, parents or times"),
    "member_separator": ("TEXT", "what parts the members of a list"),
    "date_format": ("FORMAT", "such as %%d/%%m/%%Y"),
    "decimal": ("MARK", "a point or a comma"),
    "sheet": ("NAME", "the sheet of a workbook"),
    "encoding": ("NAME", "default: utf-8"),
    "max_gb": ("GB", "the most that a file may hold when unpacked (default: 1)"),
}


def add_read_options(parser: argparse.ArgumentParser, **about_file: Any) -> None:
    """Add the positional argument `file`, and the options of `ha.read`."""
    about_file.setdefault("help", "a table, a HIF file, or the three-file format's folder")
    parser.add_argument("file", **about_file)
    group = parser.add_argument_group("reading", "Needed only where the file leaves it open.")
    for name, (placeholder, summary) in _OPTIONS.items():
        flag, kind = "--" + name.replace("_", "-"), float if name == "max_gb" else str
        group.add_argument(flag, type=kind, metavar=placeholder, help=summary)
    group.add_argument(
        "--no-times", dest="time", action="store_const", const=False, help="read no times"
    )


def read_from(options: argparse.Namespace) -> "History":
    """Read the file, and print what was set aside."""
    from hyperagents.io.read import ReadWarning, read

    given = {name: value for name in _OPTIONS if (value := getattr(options, name)) is not None}
    with warnings.catch_warnings(record=True, action="always", category=ReadWarning) as notes:
        history = read(options.file, **given)
    for note in notes or []:
        complain(note.message)
    return history
