"""Checks of what a user's rule declares, before the engine trusts it."""

from typing import Any

import numpy as np

from hyperagents.core.parameters import show

_FIXED_VALUES = (bool, int, float, str, type(None), np.generic)


def check_starting_hyperedges(rule_name: str, hyperedges: Any) -> None:
    def is_hyperedge(members: Any) -> bool:
        are_numbers = all(isinstance(node, int | np.integer) and node >= 0 for node in members)
        return are_numbers and len(set(members)) == len(members)

    try:
        is_valid = all(map(is_hyperedge, hyperedges))
    except TypeError:
        is_valid = False
    if not is_valid:
        raise ValueError(
            f"{rule_name}.starting_hyperedges = {show(hyperedges)} is not valid. Give each "
            "hyperedge's members once each, as numbers from 0, such as [(0, 1), (1, 2, 3)]."
        )


def check_state(rule_name: str, state: Any) -> None:
    """Compiled code would change a copy of a list, so the two speeds would part in silence."""
    if not (isinstance(state, tuple) and hasattr(state, "_fields")):
        raise ValueError(f"{rule_name}.new_state must return a named tuple.")
    for name, value in zip(state._fields, state, strict=True):
        if not _is_shared_with_compiled_code(value):
            raise ValueError(
                f"{rule_name}'s state holds {name} = {show(value)}. It may hold only numbers, "
                "text, arrays of numbers, and tuples of them. For an array that grows, see "
                "state_lengths."
            )


def _is_shared_with_compiled_code(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_shared_with_compiled_code, value))
    if type(value) is np.ndarray:
        return not value.dtype.hasobject
    return isinstance(value, _FIXED_VALUES)
