"""Values as text, in an address or in a box."""

import re
from typing import Any

from hyperagents.core.parameters import Parameter

_WORDS = {"true": True, "false": False, "": None}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,' \u202f]\d{3})+(\.\d*)?")


def spelt(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return ",".join(map(spelt, value)) or "[]"  # an address drops a key without a value
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def parsed(text: str) -> Any:
    if text.strip().casefold() in _WORDS:
        return _WORDS[text.strip().casefold()]
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text


def parsed_list(text: str) -> list[Any]:
    """
    >>> parsed_list("[5, 0.5 1]"), parsed_list("")
    ([5, 0.5, 1], [])
    """
    return [parsed(entry) for entry in re.findall(r"[^\s,;()\[\]]+", text)]


def typed(name: str, text: str, definition: Parameter) -> Any:
    """What a person means by the text in a box. An empty one restores the default.

    A comma before three digits marks thousands, as on the rest of the page. Any other is a
    decimal comma, except in a list.

    >>> [typed("x", text, Parameter(default=7)) for text in ("1,000", "1,5", "0,125", " ")]
    [1000.0, 1.5, 0.125, 7]
    >>> typed("x", "0, 1,500 2,3", Parameter(is_list=True))
    (0.0, 1500.0, 2.0, 3.0)
    """
    text = text.strip()
    if definition.is_list:
        entries = re.split(r",?\s+|;", text.strip("[]()"))
        # Alone, "1,500" is two entries. "1,000" is not, as no entry is written 000.
        has_thousands = len(entries) > 1 or re.search(r",0\d\d", text)
        entries = [_without_thousands(entry) if has_thousands else entry for entry in entries]
        return definition.check(name, parsed_list(" ".join(entries)))
    if not text:
        if definition.is_required:
            raise ValueError(f"{name} needs a value: {definition.valid_values}.")
        return definition.default
    number = parsed(_without_thousands(text).replace(",", "."))
    return definition.check(name, text if isinstance(number, str) else number)


def _without_thousands(text: str) -> str:
    return re.sub(r"[^\d.+-]", "", text) if _THOUSANDS.fullmatch(text) else text
