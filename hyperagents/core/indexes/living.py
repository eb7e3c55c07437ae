"""An index of who is there now, for a hypergraph that things also leave.

Every look-up, choice and change takes constant time, however many have retired.
"""

from typing import NamedTuple

import numpy as np

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.log import (
    ENDINGS,
    EVENTS,
    HYPEREDGES,
    INCIDENCES,
    NODES,
    NOTHING,
    Log,
    committed,
    owner_of,
    record_ending,
)
from hyperagents.core.tables import Capacity, Ids, Integers, Lengths, no_ids

_START, _LENGTH, _ROOM = range(3)

Moment = tuple[float, int]  # a time, and the latest event by then


class Pool(NamedTuple):
    """A set with uniform choice. Until one leaves, the items stand in birth order."""

    size: Integers  # one number
    items: Ids
    place: Ids  # by item; NOTHING once it has left


class Lists(NamedTuple):
    """The living rows of each owner, side by side in a block that doubles when it is full."""

    used: Integers  # one number: the end of the last block
    longest: Integers  # one number: no list has ever been longer
    blocks: Ids
    heads: Ids  # four numbers an owner, in one cache line: start / 4, length, room, and a spare
    place: Ids  # by row


class Living(NamedTuple):
    seen: Integers  # of the log's endings, nodes, hyperedges and incidences
    nodes: Pool
    hyperedges: Pool
    incidences: Pool
    memberships: Lists  # by node
    members: Lists  # by hyperedge


def new_living() -> Living:
    def zeros(length: int) -> Integers:
        return np.zeros(length, np.int64)

    pools = (Pool(zeros(1), no_ids(), no_ids()) for _ in range(3))
    lists = (Lists(zeros(1), zeros(1), no_ids(), no_ids(), no_ids()) for _ in range(2))
    return Living._make((zeros(4), *pools, *lists))


def living_lengths(capacity: Capacity) -> Lengths:
    def lists(owners: int) -> Lengths:
        return {
            "heads": 4 * owners,
            "blocks": 4 * capacity.incidences,
            "place": capacity.incidences,
        }

    kinds = ("nodes", "hyperedges", "incidences")
    pools = {kind: dict.fromkeys(("items", "place"), getattr(capacity, kind)) for kind in kinds}
    return {**pools, "memberships": lists(capacity.nodes), "members": lists(capacity.hyperedges)}


@jitable
def update_living(living: Living, log: Log, with_open_event: bool) -> None:
    """Read what the log has gained since the last call, whoever wrote it."""
    seen = living.seen
    for kind in (NODES, HYPEREDGES, INCIDENCES):
        total = log.counts[kind] if with_open_event else committed(log, kind)
        for _ in range(seen[kind], total):
            read_item(living, log, kind)
    while seen[ENDINGS] < log.endings.counts[ENDINGS]:
        read_ending(living, log)


@jitable
def read_item(living: Living, log: Log, kind: int) -> None:
    """Read the next node, hyperedge or incidence."""
    item = living.seen[kind]
    _add(pool_of(living, kind), item)
    if kind == INCIDENCES:
        append_to(living.memberships, log.node_of[item], item)
        append_to(living.members, log.hyperedge_of[item], item)
    living.seen[kind] = item + 1


@jitable
def read_ending(living: Living, log: Log) -> None:
    row = living.seen[ENDINGS]
    _forget(living, log, log.endings.kind[row], log.endings.item[row])


def unread_rows(living: Living, log: Log) -> int:
    """How many committed nodes, hyperedges, incidences and endings the index has yet to read."""
    event = log.counts.item(EVENTS)
    totals = log.nodes_after, log.hyperedges_after, log.incidences_after
    written = log.endings.counts.item(ENDINGS) + sum([total.item(event) for total in totals])
    return written - sum(living.seen.tolist())


@jitable
def pool_of(living: Living, kind: int) -> Pool:
    if kind == NODES:
        return living.nodes
    return living.hyperedges if kind == HYPEREDGES else living.incidences


@jitable
def lists_of(living: Living, kind: int) -> Lists:
    return living.memberships if kind == NODES else living.members


@jitable
def row_at(lists: Lists, owner: int, place: int) -> int:
    return lists.blocks[start_of(lists, owner) + place]


@jitable
def start_of(lists: Lists, owner: int) -> np.int64:
    return 4 * np.int64(lists.heads[4 * np.int64(owner) + _START])


@jitable
def length_of(lists: Lists, owner: int) -> int:
    return lists.heads[4 * np.int64(owner) + _LENGTH]


def lengths(lists: Lists) -> Ids:
    return lists.heads[_LENGTH::4]


def rows_of(lists: Lists, owner: int) -> Ids:
    start, length = lists.heads[4 * owner + _START : 4 * owner + _ROOM].tolist()
    return lists.blocks[4 * start : 4 * start + length]


def sort_rows(lists: Lists, owner: int) -> None:
    rows = rows_of(lists, owner)
    rows.sort()
    lists.place[rows] = np.arange(len(rows))


@jitable
def order_rows(lists: Lists, owner: int) -> None:
    """`sort_rows` for compiled code. The rows are in order but for those that filled a gap."""
    for end in range(1, length_of(lists, owner)):
        row, place = row_at(lists, owner, end), end
        while place and row_at(lists, owner, place - 1) > row:
            place -= 1
            swap_rows(lists, owner, row, place)


@jitable
def swap_rows(lists: Lists, owner: int, row: int, place: int) -> None:
    """Move a row to a place in its owner's list, and the row that was there to where it was."""
    start, before = start_of(lists, owner), lists.place[row]
    other = lists.blocks[start + place]
    lists.blocks[start + before], lists.place[other] = other, before
    lists.blocks[start + place], lists.place[row] = row, place


@jitable
def choose_from(pool: Pool, uniform: float) -> int:
    return pool.items[int(uniform * pool.size[0])] if pool.size[0] else NOTHING


@jitable
def choose_living(living: Living, log: Log, kind: int, preferential: bool, uniform: float) -> int:
    """A node or a hyperedge, uniformly or by degree or size."""
    if not preferential:
        return choose_from(pool_of(living, kind), uniform)
    row = choose_from(living.incidences, uniform)
    return NOTHING if row == NOTHING else owner_of(log, kind, row)


@jitable
def is_member(living: Living, log: Log, node: int, hyperedge: int) -> bool:
    return row_of(living, log, node, hyperedge) != NOTHING


@jitable
def row_of(living: Living, log: Log, node: int, hyperedge: int) -> int:
    """The row of a living membership, or NOTHING."""
    by_node = length_of(living.memberships, node) < length_of(living.members, hyperedge)
    lists, owner = (living.memberships, node) if by_node else (living.members, hyperedge)
    for place in range(length_of(lists, owner)):
        row = row_at(lists, owner, place)
        if log.node_of[row] == node and log.hyperedge_of[row] == hyperedge:
            return row
    return NOTHING


@jitable
def retire(living: Living, log: Log, kind: int, item: int, moment: Moment) -> None:
    """End a membership, or a node or a hyperedge with all of its own.

    A hyperedge that is emptied retires. A node that is left with no hyperedge stays.
    """
    lists = living.memberships if kind == NODES else living.members
    while pool_of(living, kind).place[item] != NOTHING:
        if kind != INCIDENCES and length_of(lists, item) == 0:
            _end(living, log, kind, item, moment)
        else:
            row = item if kind == INCIDENCES else row_at(lists, item, length_of(lists, item) - 1)
            _end(living, log, INCIDENCES, row, moment)
            if length_of(living.members, log.hyperedge_of[row]) == 0:
                _end(living, log, HYPEREDGES, log.hyperedge_of[row], moment)


@jitable
def _end(living: Living, log: Log, kind: int, item: int, moment: Moment) -> None:
    record_ending(log, kind, item, moment[0], moment[1])
    _forget(living, log, kind, item)


@jitable
def _forget(living: Living, log: Log, kind: int, item: int) -> None:
    pool = pool_of(living, kind)
    pool.size[0] -= 1
    last, place = pool.items[pool.size[0]], pool.place[item]
    pool.items[place], pool.place[last] = last, place
    pool.place[item] = NOTHING
    if kind == INCIDENCES:
        _strike(living.memberships, log.node_of[item], item)
        _strike(living.members, log.hyperedge_of[item], item)
    living.seen[ENDINGS] += 1


@jitable
def _add(pool: Pool, item: int) -> None:
    pool.items[pool.size[0]], pool.place[item] = item, pool.size[0]
    pool.size[0] += 1


@jitable
def append_to(lists: Lists, owner: int, row: int) -> None:
    head, length = 4 * np.int64(owner), length_of(lists, owner)
    if length == lists.heads[head + _ROOM]:
        for place in range(length):
            lists.blocks[lists.used[0] + place] = row_at(lists, owner, place)
        lists.heads[head + _START] = lists.used[0] >> 2
        lists.heads[head + _ROOM] = max(4, 2 * length)
        lists.used[0] += lists.heads[head + _ROOM]
    lists.blocks[start_of(lists, owner) + length], lists.place[row] = row, length
    lists.heads[head + _LENGTH] = length + 1
    lists.longest[0] = max(lists.longest[0], length + 1)


@jitable
def _strike(lists: Lists, owner: int, row: int) -> None:
    lists.heads[4 * np.int64(owner) + _LENGTH] -= 1
    last, place = row_at(lists, owner, length_of(lists, owner)), lists.place[row]
    lists.blocks[start_of(lists, owner) + place], lists.place[last] = last, place
