"""The `hyperagents` command. Each public module here is a subcommand, and imports its work late."""

import argparse
import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence

from hyperagents.cli._terminal import complain
from hyperagents.version import __version__


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that isn't UTF-8 lacks some signs
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="hyperagents", description="An agent-based simulator of growing hypergraphs."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"{__name__}.{module.name}").add_to(commands)
    options = parser.parse_args(arguments)
    try:
        return options.command(options) or 0
    except (ValueError, OSError, MemoryError) as error:
        complain(error)
        return 2 if isinstance(error, ValueError) else 1
    except KeyboardInterrupt:
        complain("interrupted")
        return 130
