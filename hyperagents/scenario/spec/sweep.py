"""The values of a sweep: lists, and linear or log ranges."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from hyperagents.core.parameters import LARGEST, Parameter, check_keys, choose, show

MOST_RUNS = 1_000_000
_END = Parameter(minimum=-LARGEST)


def flatten(table: Mapping[str, Any], sections: Collection[str]) -> dict[str, Any]:
    """TOML reads `"rule.kind"` as one key and `rule.kind` as a table. Both mean the same."""
    sweep: dict[str, Any] = {}
    for name, entry in table.items():
        is_section = name in sections and isinstance(entry, Mapping)
        entries = {f"{name}.{key}": v for key, v in entry.items()} if is_section else {name: entry}
        for key, values in entries.items():
            if key in sweep:
                raise ValueError(f"The sweep names {show(key)} twice.")
            sweep[key] = values
    return sweep


def check_size(runs: int) -> None:
    if runs > MOST_RUNS:
        size = f"{runs:,}" if runs < 10**15 else f"about 10^{math.log10(runs):.0f}"
        raise ValueError(f"The scenario has {size} runs, over the limit of {MOST_RUNS:,}.")


def count_values(key: str, entry: Any) -> int:
    """The length of a list or a range, found without making its values."""
    if isinstance(entry, Mapping):
        return _read_range(key, entry)[2]
    if not isinstance(entry, list) or not entry:
        raise ValueError(
            f"{key} = {show(entry)} must be a list of values, or a range such as "
            "{ from = 0, to = 1, count = 5 }."
        )
    return len(entry)


def list_values(key: str, entry: Any, *, whole: bool = False) -> list[Any]:
    """The values of a list or a range. With `whole`, a range's are rounded.

    >>> list_values("K", {"from": 0, "to": 0.3, "step": 0.1})
    [0.0, 0.1, 0.2, 0.3]
    >>> list_values("events", {"from": 10, "to": 1000, "count": 5, "scale": "log"}, whole=True)
    [10, 32, 100, 316, 1000]
    """
    if not isinstance(entry, Mapping):
        return list(entry)
    first, last, count, scale = _read_range(key, entry)
    spaced = (np.geomspace if scale == "log" else np.linspace)(first, last, count)
    if scale == "linear":
        spaced[abs(spaced) < 1e-13 * abs(last - first)] = 0
    # Rounded, so that a range's 0.3 is the 0.3 that a person types to replay the run
    values = [float(f"{value:.12g}") for value in spaced]
    is_typed_whole = all(isinstance(entry.get(name, 0), int) for name in ("from", "to", "step"))
    if whole or (is_typed_whole and all(value.is_integer() for value in values)):
        return list(dict.fromkeys(map(round, values)))
    return values


def check_values(key: str, values: list[Any], *, are_lists: bool) -> None:
    for value in values:
        if are_lists and not isinstance(value, list):
            raise ValueError(
                f"{key} holds {show(value)}, and each of its values must be a list. Write a list "
                "of lists, such as [[1, 1], [3, 1]]."
            )
        if not are_lists and (not isinstance(value, str | int | float) or value != value):
            raise ValueError(f"{key} holds {show(value)}, which is no number, text or boolean.")


def _read_range(key: str, entry: Mapping[str, Any]) -> tuple[float, float, int, str]:
    check_keys(entry, ("from", "to", "count", "step", "scale"), f"the range of {key}")
    if not {"from", "to"} <= set(entry) or ("count" in entry) == ("step" in entry):
        raise ValueError(f"The range of {key} needs from, to, and either count or step.")
    scale = choose(f"{key}.scale", entry.get("scale", "linear"), ("linear", "log"))
    end = Parameter(positive=True) if scale == "log" else _END
    first, last = (end.check(f"{key}.{name}", entry[name]) for name in ("from", "to"))
    if "count" in entry:
        count = Parameter(minimum=2, whole=True).check(f"{key}.count", entry["count"])
        return first, last, count, scale
    if scale == "log":
        raise ValueError(f"The log range of {key} takes a count, not a step.")
    step = Parameter(positive=True).check(f"{key}.step", entry["step"])
    steps = math.floor(abs(last - first) / step + 1e-9)
    return first, first + math.copysign(steps * step, last - first), steps + 1, scale
