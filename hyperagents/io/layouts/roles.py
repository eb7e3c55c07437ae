"""Which layout a table has, and which column plays which role in it."""

from dataclasses import replace

from hyperagents.core.parameters import show
from hyperagents.io.cells.column import Column
from hyperagents.io.cells.times import looks_like_time, parse_times
from hyperagents.io.departures import DEPARTED_NOTE
from hyperagents.io.layouts.column_names import ROLES, candidates, words_of
from hyperagents.io.layouts.groups import read_groups, read_members
from hyperagents.io.layouts.hawkesnet import read_two_tables
from hyperagents.io.layouts.log_table import is_log_table, read_log_table, without_departed
from hyperagents.io.layouts.pairs import read_pairs, read_parents
from hyperagents.io.options import WITHOUT_HEADER, WITHOUT_TIMES, Options, option
from hyperagents.io.records import DIRECTION_NOTE, WEIGHTS_NOTE, Records, Times, bare_events
from hyperagents.io.table import Table

# The roles that each layout needs
LAYOUTS = {
    "members": ("hyperedge", "node"),
    "groups": ("members",),
    "pairs": ("source", "target"),
    "parents": ("node", "parent"),
    "times": ("time",),
}
_WEIGHTS = ("weight", "weights")


def read_table(table: Table, nodes: Table | None, options: Options) -> Records:
    """Read a table in the layout that its columns and the options show."""
    is_as_saved = not (options.named or options.layout or nodes) and options.timed
    if is_as_saved and is_log_table(table):
        return read_log_table(table, options)
    if not is_log_table(table):
        table.refuse_totals()
    all_rows, table = len(table.frame), without_departed(table)
    if "time" not in options.named:
        table = table.with_clock_times()
    for role, name in options.named.items():
        if not candidates(role, table.names, options.named) and not (nodes and role == "node"):
            raise table.error(f"There is no column {show(name)}.")
    layout = "pairs" if nodes else options.layout or _layout(table, options)
    usable = _usable_roles(layout) | ({"node"} if nodes else set())
    if idle := set(options.named) - usable:
        raise table.error(f"A table of {layout} has no use for {option(min(idle))}.")
    names = {role: _needed(table, role, options) for role in LAYOUTS[layout]}
    if layout == "groups" and (group := _group_id(table, options)):
        names["hyperedge"] = group
    if options.timed and "time" not in names:
        if time := _find(table, "time", options):
            names["time"] = time
        elif not nodes:
            _check_no_time_is_missed(table, set(names.values()))
    columns = {role: table.column(name) for role, name in names.items()}
    times = parse_times(columns["time"], options) if "time" in columns else None

    if nodes:
        layout, records = "two tables", _with_nodes(nodes, columns, times, options)
    elif layout == "members":
        records = read_members(columns["hyperedge"], columns["node"], times, options)
    elif layout == "groups":
        records = read_groups(columns.get("hyperedge"), columns["members"], times, options)
    elif layout == "pairs":
        records = read_pairs(columns["source"], columns["target"], times)
    elif layout == "parents":
        records = read_parents(columns["node"], columns["parent"], times)
    else:
        records = bare_events(times, columns["time"].rows)
    unused = [name for name in table.names if name not in names.values()]
    records.metadata |= {"layout": layout, "columns": names, "unused_columns": unused}
    records.notes += _set_aside(names, unused) + [DEPARTED_NOTE] * (len(table.frame) < all_rows)
    return records


def _with_nodes(
    nodes: Table, links: dict[str, Column], link_times: Times | None, options: Options
) -> Records:
    nodes.refuse_totals()
    own = {role: name for role, name in options.named.items() if role in ("node", "time")}
    present = {role: name for role, name in own.items() if candidates(role, nodes.names, own)}
    if "node" in own and "node" not in present:
        raise nodes.error(f"There is no column {show(own['node'])}.")
    options = replace(options, named=present)
    ids = nodes.column(_needed(nodes, "node", options))
    times = None
    if options.timed:
        times = parse_times(nodes.column(_needed(nodes, "time", options)), options)
    roles = next((nodes.column(name) for name in nodes.names if name.casefold() == "role"), None)
    return read_two_tables(ids, times, roles, links["source"], links["target"], link_times)


def _layout(table: Table, options: Options) -> str:
    found = {role for role in ROLES if candidates(role, table.names, options.named)}
    possible = [
        layout
        for layout, roles in LAYOUTS.items()
        if layout != "times"
        and found.issuperset(roles)
        and set(options.named) <= _usable_roles(layout)
    ]
    if len(possible) == 1:
        return possible[0]
    if possible:
        raise table.error(
            f"This may be a table of {' or '.join(possible)}. Give {option('layout')}."
        )
    if options.timed and found <= {"time"} and (len(table.names) == 1 or "time" in options.named):
        return "times"
    raise table.error(
        "Name the columns to read with these options: hyperedge and node, for a row a member; "
        "members, for a row a group; source and target, for pairs; node and parent; or "
        f"{option('layout', 'times')}, for event times alone."
        + f" {WITHOUT_HEADER}"
        * (table.typed_in and not options.columns)
    )


def _usable_roles(layout: str) -> set[str]:
    return {*LAYOUTS[layout], "time", *(["hyperedge"] if layout == "groups" else [])}


def _find(table: Table, role: str, options: Options) -> str | None:
    found = candidates(role, table.names, options.named)
    if len(set(found)) > 1:
        choice = " or ".join(map(show, found[:5]))
        raise table.error(f"The {role} may be {choice}. Choose one with {option(role)}.")
    return found[0] if found else None


def _needed(table: Table, role: str, options: Options) -> str:
    if name := _find(table, role, options):
        return name
    if role == "time" and len(table.names) == 1:
        return table.names[0]
    raise table.error(f"Name the column of the {role} with {option(role)}.")


def _group_id(table: Table, options: Options) -> str | None:
    plain = (name for name in table.names if name.casefold() == "id")
    return _find(table, "hyperedge", options) or next(plain, None)


def _check_no_time_is_missed(table: Table, used: set[str]) -> None:
    for name, cell in zip(table.names, table.frame.iloc[:1].to_numpy().flat, strict=False):
        if name not in used and name.casefold() not in _WEIGHTS and looks_like_time(str(cell)):
            raise table.error(
                f"If {show(name)} or another column holds the times, name it with "
                f"{option('time')}. If none does, give {WITHOUT_TIMES}."
            )


def _set_aside(names: dict[str, str], unused: list[str]) -> list[str]:
    notes = [WEIGHTS_NOTE for name in unused if name.casefold() in _WEIGHTS][:1]
    is_directed = {"source", "src", "from", "sender"} & set(words_of(names.get("source", "")))
    is_directed |= {"direction"} & set(map(str.casefold, unused))
    return notes + [DIRECTION_NOTE] * bool(is_directed)
