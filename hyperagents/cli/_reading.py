"""The options of every command that reads a data file."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperagents.core.history import History


def add_read_options(parser: argparse.ArgumentParser) -> None:
    """Add the positional argument `file`, and the options of `ha.read`."""
    parser.add_argument("file", help="a table, a HIF file, or the three-file format's folder")
    parser.add_argument("--nodes", metavar="FILE", help="the table of nodes that goes with pairs")


def read_from(options: argparse.Namespace) -> "History":
    from hyperagents.io import read

    return read(options.file, nodes=options.nodes)
