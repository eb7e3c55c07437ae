"""Showing users' text on a terminal."""

import sys


def printable(text: str) -> str:
    """With escapes for what a terminal would obey or can't show."""
    text = "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def complain(problem: object) -> None:
    lines = map(printable, str(problem).split("\n"))
    print("hyperagents:", "\n".join(lines), file=sys.stderr)
