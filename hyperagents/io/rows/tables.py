"""From tables to a history, in the layout that their columns and the options show."""

import numpy as np
import pyarrow.compute as pc

from hyperagents.core.history import History
from hyperagents.io.cells.times import Times, has_time, parse_times, whole_numbers
from hyperagents.io.column_names import candidates, key_of, words_of
from hyperagents.io.formats.saved_attributes import restored
from hyperagents.io.formats.table import Table, to_numpy
from hyperagents.io.layouts.known_tables import refuse_totals, with_clock_times
from hyperagents.io.layouts.roles import Roles, assign_roles
from hyperagents.io.limits import check_cells
from hyperagents.io.options import DIRECTION_NOTE, WEIGHTS_NOTE, Options, option
from hyperagents.io.rows.attributes import from_columns, owners_by_row, split_off_attributes
from hyperagents.io.rows.groups import read_groups
from hyperagents.io.rows.hawkesnet import read_with_nodes
from hyperagents.io.rows.log_table import is_log_table, read_log_table, without_departed
from hyperagents.io.rows.nonsense import refuse_nonsense
from hyperagents.io.rows.pairs import read_pairs, read_parents
from hyperagents.io.rows.records import Records, Rows, assemble


def read_tables(
    table: Table, nodes: Table | None, events: Table | None, options: Options
) -> History:
    table, saved = split_off_attributes(table, options)
    if not is_log_table(table):
        refuse_totals(table)
    elif options.timed and not (options.named or options.layout or nodes):
        return restored(assemble(read_log_table(table, options), options), saved, table.source)
    table = without_departed(table, options)
    table = table if "time" in options.named else with_clock_times(table)
    roles, times = assign_roles(table, options, has_nodes=nodes is not None), None
    if "time" in roles.names:
        roles = _without_undated(roles, options)
        times = parse_times(roles.column("time"), options)
        if table.header and table.header.metadata.get("dated"):
            times = times._replace(dated=True)
    if nodes:
        records = read_with_nodes(roles, times, nodes, events, options)
    elif roles.layout == "times" and times is not None:
        records = _read_times(roles, times, options)
    else:
        reader = {"pairs": read_pairs, "parents": read_parents}.get(roles.layout, read_groups)
        records = reader(roles, times, options)
    for kind, wanted in options.attributes.items():
        owners = owners_by_row(kind, roles.layout, records.rows, len(roles.table.frame), table)
        records.attributes += from_columns(
            kind, wanted, roles.table, owners, owners.max(initial=0) + 1
        )
    columns = {role: names[0] if len(names) == 1 else names for role, names in roles.names.items()}
    columns |= records.metadata.pop("columns", {})  # of the other tables
    facts = {"layout": roles.layout, "columns": columns, "unused_columns": roles.unused}
    records.metadata = roles.table.origin | facts | records.metadata
    unused, words = set(map(key_of, roles.unused)), words_of(str(columns.get("source", "")))
    if "direction" in unused or {"source", "src", "from", "sender"}.intersection(words):
        options.notes.append(DIRECTION_NOTE)
    if unused & {"weight", "weights"}:
        options.notes.append(WEIGHTS_NOTE)
    history = assemble(records, options)
    refuse_nonsense(roles, history, options)
    return history


def _without_undated(roles: Roles, options: Options) -> Roles:
    table, kept = roles.table, has_time(roles.column("time"), options)
    if roles.layout == "parents" and not kept.all():  # their children lose that link
        parent, node = roles.column("parent"), roles.column("node")
        left_out = node.trimmed().values.filter(~kept)
        is_lost = to_numpy(pc.is_in(parent.trimmed().without(r"\.0$").values, left_out))
        table = table.with_column(parent.name, pc.if_else(is_lost, None, parent.values))
    return roles._replace(table=table.where(kept))


def _read_times(roles: Roles, times: Times, options: Options) -> Records:
    """Events that add nothing. The window takes in the rows that count none."""
    rows, nothing = np.arange(len(times.values)), np.zeros(0, np.int64)
    if "count" in roles.names:
        counts = whole_numbers(roles.column("count"), "is not a whole number of events.")
        check_cells(roles.table.source, int(counts.sum(dtype=float)), options)
        rows = np.repeat(rows, counts)
    elif likely := candidates("count", roles.unused, {}):
        advice = f"If it stands for several, give {option('count', likely[0])}."
        options.notes.append(f"Each row is read as one event. {advice}")
    source_rows = roles.column("time").rows[rows]
    records = Records(Rows(nothing, nothing, nothing), times.take(rows), source_rows)
    if len(times.values):
        records.start, records.end = times.values.min(), times.values.max()
    return records
