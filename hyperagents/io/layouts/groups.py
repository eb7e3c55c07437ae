"""Group data: a row a member, or a row a group with a list of its members."""

import ast
import warnings
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyperagents.core.tables import Integers
from hyperagents.io.cells.column import TEXT, Column, to_arrow, to_numpy
from hyperagents.io.cells.ids import number_ids
from hyperagents.io.limits import check_cells
from hyperagents.io.options import Options, option
from hyperagents.io.records import Records, Rows, Times, first_positions, hyperedge_rows, joined

_BRACKETED = r"(?s)^(\[.*\]|\(.*\)|\{.*\}|)$"
# By separator, signs that it lies within a name: "Lee, A." and "Ann Lee".
_WITHIN_NAMES = {",": r", ?\p{Lu}\.| (and|&) ", " ": r"\p{Lu}[\p{Ll}.]+ \p{Lu}| (and|&) "}
_LONGEST_PYTHON_LIST = 2_000_000  # its parser takes hundreds of bytes a character
_decode_json_list = msgspec.json.Decoder(list[str]).decode


def read_members(hyperedge: Column, node: Column, times: Times | None, options: Options) -> Records:
    hyperedges, hyperedge_ids = number_ids(hyperedge)
    if len(hyperedge_ids) == len(hyperedge) and node.is_text and "node" not in options.named:
        advice = f"Name this column with {option('members')} if so, or else with {option('node')}."
        node.refuse(node.matches("[;|]"), f"may be a list of members. {advice}")
    nodes, node_ids = number_ids(node)
    events, times, first = group_events(hyperedges, times)
    rows = Rows(hyperedges, nodes, events)
    return Records(rows, times, hyperedge.rows[first], node_ids, hyperedge_ids)


def read_groups(
    hyperedge: Column | None, members: Column, times: Times | None, options: Options
) -> Records:
    hyperedges, ids = (
        (np.arange(len(members)), None) if hyperedge is None else number_ids(hyperedge)
    )
    group, member = _split(members, options)
    nodes, node_ids = number_ids(member, optional=True)
    events, times, first = group_events(hyperedges, times)
    rows = joined(hyperedge_rows(hyperedges, events), Rows(hyperedges[group], nodes, events[group]))
    return Records(rows, times, members.rows[first], node_ids, ids)


def group_events(
    hyperedges: Integers, times: Times | None
) -> tuple[Integers, Times | None, Integers]:
    """An event a hyperedge, and one more for each later time at which members join it.

    Returns each row's event, and each event's time and first row.
    """
    events = hyperedges
    first = first_positions(events, events.max(initial=-1) + 1)
    if times is None:
        return events, None, first
    if not np.array_equal(times.values[first][events], times.values):
        moments, distinct = pd.factorize(times.values)
        events, pairs = pd.factorize(hyperedges * len(distinct) + moments)
        first = first_positions(events, len(pairs))
    return events, Times(times.values[first], times.dated), first


def _split(lists: Column, options: Options) -> tuple[Integers, Column]:
    """All the members in one column, and the position of the list that holds each."""
    if not hasattr(lists.values, "flatten") or pa.types.is_struct(lists.values.type):
        lists = _as_lists(lists.as_text(), options)
    group = to_numpy(pc.list_parent_indices(lists.values)).astype(np.int64)
    return group, replace(lists, values=to_arrow(lists.values.flatten()), rows=lists.rows[group])


def _as_lists(column: Column, options: Options) -> Column:
    column = column.holding(pc.utf8_trim_whitespace(column.values.fill_null("")))
    if options.member_separator is None and column.matches(_BRACKETED).all():
        if column.matches("^.\\s*['\"]").any():
            _check_member_count(column, ",", options)
            lists = [_quoted_ids(column, *cell) for cell in enumerate(column.values.to_pylist())]
            return column.holding(pa.array(lists, pa.large_list(TEXT)))
        column = column.holding(pc.utf8_slice_codeunits(column.values, 1, -1))
    separator = options.member_separator or _separator(column)
    _check_member_count(column, separator, options)
    return replace(column, values=pc.split_pattern(column.values, separator), typed_in=True)


def _check_member_count(column: Column, separator: str, options: Options) -> None:
    separators = pc.sum(pc.count_substring(column.values, separator)).as_py() or 0
    check_cells(column.source, separators + len(column), options)


def _quoted_ids(column: Column, position: int, text: str) -> list[str]:
    """A list as JSON or Python writes it."""
    is_single_quoted = '"' not in text and "\\" not in text
    as_json = text.replace("'", '"') if is_single_quoted else text
    try:
        return _decode_json_list(f"[{as_json[1:-1]}]")
    except msgspec.DecodeError:
        return _python_list(column, position, text)


def _python_list(column: Column, position: int, text: str) -> list[str]:
    if len(text) > _LONGEST_PYTHON_LIST:
        problem = f"is over the limit of {_LONGEST_PYTHON_LIST:,} characters for a Python list."
        column.fail(position, f"{problem} Write it as JSON, or with semicolons.")
    try:
        with warnings.catch_warnings(action="ignore"):
            members = ast.literal_eval(f"[{text[1:-1]}]")
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        members = None
    # NumPy prints no commas, and Python would run such names together.
    is_run_together = members is not None and len(members) == 1 and "' '" in text
    if is_run_together or not isinstance(members, list):
        column.fail(position, "is not a list of quoted ids with commas between them.")
    return [str(member) for member in members]


def _separator(column: Column) -> str:
    advice = f"Say what parts the members with {option('member_separator')}."
    used = [mark for mark in ";|, " if pc.any(pc.match_substring(column.values, mark)).as_py()]
    if used[:2] == [";", "|"]:
        column.refuse(column.matches("[|]"), f'has "|", and there are ";" too. {advice}')
    if used and used[0] in _WITHIN_NAMES:
        column.refuse(column.matches(_WITHIN_NAMES[used[0]]), f"can be split two ways. {advice}")
    return used[0] if used else ";"
