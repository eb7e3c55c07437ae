"""The column names that need no option, by the role of their column."""

import re
from collections.abc import Iterable, Mapping

# For each role, the names in order of rank: a later group counts only if no earlier one is there.
_NAMES = {
    "hyperedge": (
        "hyperedge edge group team simplex paper article publication patent project thread "
        "meeting email message movie film",
        "event doi",
    ),
    "node": (
        "node vertex member author inventor person individual user participant actor player "
        "case patient child infectee",
        "id",
    ),
    "members": ("members nodes vertices authors inventors people users participants actors",),
    "source": ("i u source src from sender node1",),
    "target": ("j v target dst to recipient receiver node2",),
    "parent": ("parent infector infectedby",),
    "time": ("time t date datetime timestamp", "year month day born created published when"),
}
_RANKS = {
    role: {name: 2 * rank for rank, group in enumerate(groups) for name in group.split()}
    for role, groups in _NAMES.items()
}
_TIME_WORDS = {"time", "times", "date", "dates", "datetime", "timestamp", "unix", "created"}
ROLES = tuple(_NAMES)


def words_of(name: str) -> list[str]:
    """The words of a name such as `case_ID`, `Date of onset` or `createdAt`, in lower case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.()\[\]-]", " ", name).casefold().split()


def candidates(role: str, names: Iterable[str], named: Mapping[str, str]) -> list[str]:
    """The names that may be the column of a role. A name that the user gave has only that role."""
    names = list(names)
    if role in named:
        exact = [name for name in names if name == named[role]]
        return exact or [name for name in names if _same(name, named[role])]
    free = (name for name in names if not any(_same(name, taken) for taken in named.values()))
    ranked = [(rank, name) for name in free if (rank := _rank(role, name)) is not None]
    best = min((rank for rank, _ in ranked), default=0)
    return [name for rank, name in ranked if rank == best]


def count_known(names: Iterable[str], named: Mapping[str, str]) -> int:
    """How many roles these names could fill."""
    short = [name for name in names if 0 < len(name) <= 200]
    return sum(bool(candidates(role, short, named)) for role in ROLES)


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()


def _rank(role: str, name: str) -> int | None:
    words = words_of(name)
    if role == "time" and len(words) <= 4 and not re.search("[,;|\t:]", name):
        by_word = 1 if _TIME_WORDS.intersection(words) else None
        return _RANKS[role].get("".join(words), by_word)
    whole = "".join(words)
    if whole not in _RANKS[role] and whole.endswith("name"):
        rank = _RANKS[role].get(whole.removesuffix("name"))
        return None if rank is None else rank + 1  # author_id goes before author_name
    return _RANKS[role].get(whole, _RANKS[role].get(re.sub("ids?$", "", whole)))
