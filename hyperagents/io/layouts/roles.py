"""Which layout a table has, and which column plays which role in it."""

from typing import NamedTuple

from hyperagents.core.parameters import show
from hyperagents.io.column_names import SPARE_IDS, candidates, key_of, looks_like_time, stem_of
from hyperagents.io.formats.table import Column, Table
from hyperagents.io.layouts import known_tables
from hyperagents.io.options import WITHOUT_HEADER, WITHOUT_TIMES, Options, Reading, option

# The roles that each layout needs
LAYOUTS = {
    "members": ("hyperedge", "node"),
    "groups": ("members",),
    "pairs": ("source", "target"),
    "parents": ("node", "parent"),
    "times": ("time",),
}
_OPTIONAL = {"groups": ("hyperedge",), "times": ("count",)}


class Roles(NamedTuple):
    table: Table
    layout: str
    names: dict[str, list[str]]  # by role; only `members` may have several columns
    separators: str = ""  # of an export's members

    def column(self, role: str) -> Column:
        return self.table.column(self.names[role][0])

    def optional(self, role: str) -> Column | None:
        return self.column(role) if role in self.names else None


def assign_roles(table: Table, options: Options, has_nodes: bool = False) -> Roles:
    """A column gets a role if the user or the kind of file says so, or as the one candidate."""
    for name in (name for given in options.named.values() for name in given):
        if not candidates("time", table.names, {"time": [name]}):
            raise table.error(f"There is no column {show(name)}.")
    settled, separators = dict(table.roles), ""
    if options.layout in (None, "groups") and _takes("groups", options) and not has_nodes:
        table, settled, separators = known_tables.as_export(table, options) or (table, settled, "")
    layout = "groups" if settled else "pairs" if has_nodes else options.layout
    layout = layout or _layout(table, options)
    if not _takes(layout, options):
        idle = min(set(options.named) - {*LAYOUTS[layout], *_OPTIONAL.get(layout, ()), "time"})
        raise table.error(f"A table of {layout} has no use for {option(idle)}.")
    names = settled | {
        role: [candidates(role, table.names, {role: [name]})[0] for name in given]
        for role, given in options.named.items()
    }
    for role in LAYOUTS[layout]:
        names[role] = names.get(role) or [needed(table, role, options)]
    may_be_mail = layout == "pairs" and not (has_nodes or options.layout)
    if may_be_mail and (mail := known_tables.as_mail(table, names, options)):
        layout, names = "groups", mail
    if layout == "groups" and "hyperedge" not in options.named:
        names |= _group_ids(table, names.pop("hyperedge", None), options)
    if layout in ("members", "parents"):
        node = names["node"][0]
        alike = [n for n in table.names if n != node and stem_of(n) == stem_of(node) != "id"]
        if shown := [name for name in alike if name not in _ids_first([name, node])]:
            names["name"] = shown[:1]
    if not options.timed:
        names.pop("time", None)
    elif "time" not in names:
        if time := find(table, "time", options):
            names["time"] = [time]
        elif not has_nodes:
            _check_no_time_is_missed(table, names, options)
    return Roles(table, layout, names, separators)


def find(table: Table, role: str, options: Options) -> str | None:
    found = list(dict.fromkeys(candidates(role, table.names, options.named)))
    if len(found) > 1:
        found = _full_times(table, found) if role == "time" else _ids_first(found)
    if len(found) > 1:
        problem = f"{table.source}: The {role} may be {' or '.join(map(show, found[:6]))}."
        options.refuse(problem, [({role: name}, table.column(name).sample()) for name in found])
    return found[0] if found else None


def needed(table: Table, role: str, options: Options) -> str:
    if name := find(table, role, options):
        return name
    if role == "time" and len(table.names) == 1:
        return table.names[0]
    raise table.error(f"Name the column of the {role} with {option(role)}.")


def _takes(layout: str, options: Options) -> bool:
    return set(options.named) <= {*LAYOUTS[layout], *_OPTIONAL.get(layout, ()), "time"}


def _layout(table: Table, options: Options) -> str:
    columns = {
        layout: [
            found[0] for role in roles if (found := candidates(role, table.names, options.named))
        ]
        for layout, roles in LAYOUTS.items()
        if _takes(layout, options)
    }
    possible = [layout for layout, found in columns.items() if len(found) == len(LAYOUTS[layout])]
    has_times = options.timed and "times" in possible
    # A spare id fills one gap at most, and never competes with a layout that does without it.
    given = {name.casefold() for names in options.named.values() for name in names}
    spares = {
        layout: sum(stem_of(n) in SPARE_IDS and n.casefold() not in given for n in columns[layout])
        for layout in possible
        if layout != "times"
    }
    possible = [layout for layout, count in spares.items() if count == min(1, *spares.values())]
    if len(possible) == 1:
        return possible[0]
    if possible:
        readings: list[Reading] = [
            (
                {"layout": each},
                zip(*(table.column(n).sample(2) for n in columns[each]), strict=False),
            )
            for each in possible
        ]
        options.refuse(f"{table.source} may be a table of {' or '.join(possible)}.", readings)
    is_bare = not any(
        found
        for layout, found in columns.items()
        if layout != "times" and "count" not in options.named
    )
    if options.timed and is_bare and (len(table.names) == 1 or options.named):
        return "times"
    counts = candidates("count", table.names, options.named) if has_times else []
    raise table.error(
        "Name the columns to read with these options: hyperedge and node, for a row a member; "
        "members, for a row a group; source and target, for pairs; node and parent; or "
        f"{option('layout', 'times')}, for event times alone. If a row stands for several events, "
        f"give {option('count', *counts[:1])}."
        + f" {WITHOUT_HEADER}"
        * (table.typed_in and not options.columns)
    )


def _ids_first(names: list[str]) -> list[str]:
    """`author_id` and `author_name` are one candidate, and the id tells its members apart."""
    if len(set(map(stem_of, names))) > 1:
        return names
    ids = [name for name in names if key_of(name).endswith("id")]
    return ids or [name for name in names if not key_of(name).endswith("name")] or names


def _full_times(table: Table, names: list[str]) -> list[str]:
    """Without columns such as `created_by`, and without the parts of a date that is there whole."""
    samples = {name: table.column(name).sample(1000) for name in names}
    names = [name for name in names if any(map(looks_like_time, samples[name][:20]))] or names
    years = [samples[name] for name in names if "year" in key_of(name)]
    dates = [n for n in names if not any(part in key_of(n) for part in ("year", "month", "day"))]
    if len(years) != 1 or len(dates) != 1 or len(years[0]) != len(samples[dates[0]]):
        return names
    pairs = zip(years[0], samples[dates[0]], strict=True)
    return dates if all(year[:4] in date for year, date in pairs) else names


def _group_ids(table: Table, own: list[str] | None, options: Options) -> dict[str, list[str]]:
    """Each row is a group. An id that nobody asked for names it, if every row has its own."""
    plain = [name for name in table.names if name.casefold() == "id"]
    found = _ids_first(own or candidates("hyperedge", table.names, options.named) or plain)
    if len(found) != 1 or (ids := table.column(found[0])).is_empty().any():
        return {}
    if repeats := len(ids) - len(ids.trimmed().values.unique()):
        options.notes.append(
            f"{show(found[0])} repeats ({repeats:,} times), but each row is a hyperedge of its "
            f"own. To merge such rows, give {option('hyperedge', found[0])}."
        )
    return {} if repeats or ids.matches(r"^\s*#\S+\s*$").any() else {"hyperedge": found}


def _check_no_time_is_missed(table: Table, used: dict[str, list[str]], options: Options) -> None:
    taken = {name for names in used.values() for name in names}
    for name in table.names:
        is_free = (
            name not in taken
            and table.names.count(name) == 1
            and key_of(name) not in ("weight", "weights", "id")
        )
        if is_free and any(map(looks_like_time, table.column(name).sample(1))):
            raise table.error(
                f"If {show(name)} or another column holds the times, name it with "
                f"{option('time')}. If none does, give {WITHOUT_TIMES}."
            )
