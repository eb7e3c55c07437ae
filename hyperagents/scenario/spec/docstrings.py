"""What a measure says about itself in its docstring. Built-in measures and users' do it alike."""

import functools
import inspect
import re
import textwrap
from typing import Any

# NumPy's "Returns" over a line of dashes, or Google's "Returns:", up to the next heading
_RETURNS = re.compile(
    r"^(?:Returns|Columns)(?::|\n-+) *\n(.*?)(?=^\S[^\n]*\n-{3}|^\S[^\n]*: *$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_ENTRY = re.compile(r"^(\S.*)((?:\n +\S.*)*)", re.MULTILINE)  # a line, and those indented below


def summary_of(function: Any) -> str:
    """The first paragraph."""
    return _one_line(re.split(r"\n\s*\n|(?:^|\n)(?:Returns|Columns)[:\n]", _docstring(function))[0])


def columns_of(function: Any) -> dict[str, str]:
    """The meaning of each name under "Returns" or "Columns".

    >>> def hubs(history):
    ...     '''Count the hubs.
    ...
    ...     Returns:
    ...         hubs: The nodes of degree
    ...             10 or more.
    ...     '''
    >>> summary_of(hubs), columns_of(hubs)
    ('Count the hubs.', {'hubs': 'The nodes of degree 10 or more.'})
    """
    columns: dict[str, str] = {}
    for section in _RETURNS.findall(_docstring(function)):
        for line, below in _ENTRY.findall(textwrap.dedent(section)):
            names, _, rest = line.partition(":")
            is_type = names.endswith(" ") and below  # as in "hubs : int"
            if meaning := _one_line(below if is_type else rest + below):
                columns |= {name.strip(" `"): meaning for name in names.split(",")}
    return columns


def _docstring(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    text = getattr(function, "__doc__", None)
    return inspect.cleandoc(text) if isinstance(text, str) else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())
