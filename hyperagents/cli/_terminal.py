"""Showing users' text on a terminal."""

import sys


def printable(text: str) -> str:
    """With escapes for what a terminal would obey."""
    return "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in text)


def complain(problem: object) -> None:
    lines = map(printable, str(problem).split("\n"))
    print("hyperagents:", "\n".join(lines), file=sys.stderr)
