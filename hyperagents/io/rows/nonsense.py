"""Readings that can't be meant. Where the user has named no column, they are refused."""

import re

import numpy as np

from hyperagents.core.history import History
from hyperagents.core.parameters import show
from hyperagents.io.cells.separators import marks_in, preview
from hyperagents.io.column_names import candidates
from hyperagents.io.layouts.roles import Roles
from hyperagents.io.options import Options, Reading

_FEW = 3  # so few groups may all have one member by chance


def refuse_nonsense(roles: Roles, history: History, options: Options) -> None:
    if roles.separators or roles.table.roles:  # a known kind of file
        return
    if "time" in roles.names and "time" not in options.named:
        _check_times(roles, history, options)
    role = {"members": "node", "groups": "members"}.get(roles.layout)
    if role and role not in options.named and not options.member_separator:
        _check_members(roles, role, history, options)


def _check_times(roles: Roles, history: History, options: Options) -> None:
    table, time = roles.table, roles.column("time")
    used = {name for names in roles.names.values() for name in names}
    if len(time) < 2 or np.ptp(history.times) > 0:
        return
    for column in (table.column(name) for name in table.names if name not in used):
        years = set(column.sample(1000))
        if len(years) > 1 and all(re.fullmatch(r"\s*(1[5-9]|20)\d\d(\.0)?", y) for y in years):
            problem = f"All of {show(time.name)} is one time, but {show(column.name)} holds years."
            readings = [({"time": each.name}, each.sample()) for each in (column, time)]
            options.refuse(f"{table.source}: {problem}", readings)


def _check_members(roles: Roles, role: str, history: History, options: Options) -> None:
    column, degrees = roles.column(role), history.degrees()
    readings: list[Reading] = [
        ({role: roles.names[role]} if role == "members" else {role: column.name}, column.sample())
    ]
    is_single = history.n_hyperedges and history.sizes().max() <= 1
    hub = str(history.node_ids[degrees.argmax()]) if history.node_ids is not None else ""
    marks = marks_in(column) if role == "node" and column.is_text else []
    if marks and (is_single or column.matches("[;|]").mean() > 0.1):
        marks = [mark for mark in marks if mark != ","] or marks
        at = np.flatnonzero(column.matches(re.escape(marks[0])))[:2]
        as_lists = {"members": column.name, "member_separator": marks[0].replace("\n", r"\n")}
        readings.insert(0, (as_lists, preview(column.take(at), marks[:1], options)))
        if marks[0] in ";|" or history.n_hyperedges > _FEW or marks[0] == " and ":
            options.refuse(f"{column.cell(at[0])} may be a list of members.", readings)
    if re.fullmatch(r"([^\W\d_]\.[ -]*)+", hub) and degrees.max() > 1:
        problem = f"The node in the most groups would be {show(hub)}, which is only initials."
        options.refuse(f"{column.source}: {problem} Mend the names, or confirm them.", readings)
    ids = candidates("hyperedge", roles.table.names, options.named)
    if can_merge := role == "members" and "hyperedge" not in roles.names and bool(ids):
        cells = zip(roles.table.column(ids[0]).sample(), column.sample(), strict=False)
        readings.append(({"hyperedge": ids[0], "node": column.name}, cells))
    if is_single and (history.n_hyperedges > _FEW or can_merge):
        problem = f"With {show(column.name)} as members, no group would have more than one."
        options.refuse(
            f"{column.source}: {problem} Name other columns, or confirm these.", readings
        )
