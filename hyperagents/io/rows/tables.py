"""From tables to records, in the layout that their columns and the options show."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from hyperagents.io.cells.times import Times, has_time, parse_times, whole_numbers
from hyperagents.io.column_names import candidates, key_of, words_of
from hyperagents.io.formats.table import Table, to_numpy
from hyperagents.io.layouts.known_tables import refuse_totals, with_clock_times
from hyperagents.io.layouts.roles import Roles, assign_roles
from hyperagents.io.limits import check_cells
from hyperagents.io.options import DIRECTION_NOTE, WEIGHTS_NOTE, Options, option
from hyperagents.io.rows.groups import read_groups
from hyperagents.io.rows.hawkesnet import read_with_nodes
from hyperagents.io.rows.log_table import is_log_table, without_departed
from hyperagents.io.rows.pairs import read_pairs, read_parents
from hyperagents.io.rows.records import Records, Rows


def read_table(
    table: Table, nodes: Table | None, events: Table | None, options: Options
) -> tuple[Records, Roles]:
    if not is_log_table(table):
        refuse_totals(table)
    table = without_departed(table, options)
    table = table if "time" in options.named else with_clock_times(table)
    own = options
    if nodes:  # The names of the node and the time may be those of the other table.
        has_time_column = bool(candidates("time", table.names, options.named))
        kept = {"source", "target", "hyperedge", "members", "parent", "count"} | (
            {"time"} if has_time_column else set()
        )
        own = replace(options, named={r: n for r, n in options.named.items() if r in kept})
    roles = assign_roles(table, own, has_nodes=nodes is not None)
    times = None
    if "time" in roles.names:
        roles = _without_undated(roles, options)
        times = parse_times(roles.column("time"), options)
    used = {name for names in roles.names.values() for name in names}
    unused = [name for name in roles.table.names if name not in used]
    facts = {"format": roles.table.format, "layout": roles.layout, "unused_columns": unused}
    facts["columns"] = {role: n[0] if len(n) == 1 else n for role, n in roles.names.items()}
    if nodes:
        records = read_with_nodes(roles, times, nodes, events, facts, options)
    elif roles.layout == "times":
        assert times is not None
        records = _bare_events(roles, times, unused, options)
    else:
        readers = {"pairs": read_pairs, "parents": read_parents}
        records = readers.get(roles.layout, read_groups)(roles, times, options)
    records.metadata = facts
    ends = words_of(roles.names.get("source", [""])[0])
    if {"source", "src", "from", "sender"} & set(ends) or "direction" in map(key_of, unused):
        options.notes.append(DIRECTION_NOTE)
    options.notes.extend(WEIGHTS_NOTE for name in unused if key_of(name) in ("weight", "weights"))
    return records, roles


def _without_undated(roles: Roles, options: Options) -> Roles:
    table, kept = roles.table, has_time(roles.column("time"), options)
    if roles.layout == "parents" and not kept.all():  # their children lose that link
        parent, left_out = (
            roles.column("parent"),
            roles.column("node").trimmed().values.filter(~kept),
        )
        is_lost = to_numpy(pc.is_in(parent.trimmed().without(r"\.0$").values, left_out))
        table = table.with_column(parent.name, pc.if_else(is_lost, None, parent.values))
    return roles._replace(table=table.where(kept))


def _bare_events(roles: Roles, times: Times, unused: list[str], options: Options) -> Records:
    """Events that add nothing. The window takes in the rows that count none."""
    rows, nothing = np.arange(len(times.values)), np.zeros(0, np.int64)
    if "count" in roles.names:
        counts = whole_numbers(roles.column("count"), "is not a whole number of events.")
        check_cells(roles.table.source, int(counts.sum(dtype=float)), options)
        rows = np.repeat(rows, counts)
    elif likely := candidates("count", unused, {}):
        advice = f"If it stands for several, give {option('count', likely[0])}."
        options.notes.append(f"Each row is read as one event. {advice}")
    source_rows = roles.column("time").rows[rows]
    records = Records(Rows(nothing, nothing, nothing), times.take(rows), source_rows)
    if len(times.values):
        records.start, records.end = times.values.min(), times.values.max()
    return records
