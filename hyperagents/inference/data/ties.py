"""Spreading tied events within the resolution of their times."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hyperagents.core.compiling.jit import compiled
from hyperagents.core.history import NOTES_BY_EVENT, History, events_of
from hyperagents.core.tables import Floats, Ids, Integers
from hyperagents.inference.data.additions import Additions, faults_of_one_group


def spread(
    history: History, starts: Floats, widths: Floats, rng: Generator
) -> tuple[History, Floats]:
    """Move each event to a uniform moment in its span, keeping it after what it builds on.

    `starts` and `widths` are by event, and `starts` need not be sorted. Returns the moved history,
    and the widths in its order of events.
    """
    moved, order = spread_with_order(history, starts, widths, rng)
    return moved, widths[order]


def spread_with_order(
    history: History, starts: Floats, widths: Floats, rng: Generator, in_any_order: bool = False
) -> tuple[History, Integers]:
    """As `spread`, but with the former position in `history.times` of each moved event.

    The order of tied events is drawn too, as a file's order of rows would pass for a cause. Events
    still wait for the births of their nodes, which keeps a trace of that order. With
    `in_any_order`, events that each add one group don't: a node is born in whichever comes first.
    """
    if not history.n_events:
        return history, np.arange(0)
    uniforms = rng.random(history.n_events)
    is_free = in_any_order and not any(
        at.any() for _, at in faults_of_one_group(Additions.of(history, 1))
    )
    all_starts = np.append(-np.inf, starts)  # event 0 stays first
    if is_free:
        places = all_starts + np.append(0.0, uniforms * widths)
    else:
        links = (
            history.incidences_after,
            events_of(history.nodes_after)[history.node_of],
            events_of(history.hyperedges_after)[history.hyperedge_of],
        )
        rooms = _rooms(all_starts, np.append(0.0, widths), *links)
        places = _places(all_starts, rooms, uniforms, *links)
    order = np.argsort(places, kind="stable")
    # Waiting for another event delays a place, so the times are sorted apart from the events.
    times = np.sort(starts + uniforms * widths)
    moved = replace(
        _reordered(history, order, is_free),
        event_times=np.append(min(history.start, times[0]), times),
        end=max(history.end, float(times[-1])),
    )
    return moved, order[1:] - 1


@compiled
def _rooms(
    starts: Floats, widths: Floats, rows_after: Ids, node_event: Integers, hyperedge_event: Integers
) -> Floats:
    """The widths, cut so that no span ends after that of an event that builds on it.

    Otherwise a paper dated by its year could hold back one that is dated in January.
    """
    rooms, ends = widths.copy(), starts + widths
    for event in range(len(starts) - 1, 0, -1):
        for row in range(rows_after[event - 1], rows_after[event]):
            for earlier in (node_event[row], hyperedge_event[row]):
                if ends[event] < ends[earlier]:
                    ends[earlier] = ends[event]
                    rooms[earlier] = ends[event] - starts[earlier]
    return rooms


@compiled
def _places(
    starts: Floats,
    widths: Floats,
    uniforms: Floats,
    rows_after: Ids,
    node_event: Integers,
    hyperedge_event: Integers,
) -> Floats:
    """For each event a moment in its span, after the births of its nodes and hyperedges."""
    places = starts.copy()
    for event in range(1, len(starts)):
        earliest = starts[event]
        for row in range(rows_after[event - 1], rows_after[event]):
            earliest = max(earliest, places[node_event[row]], places[hyperedge_event[row]])
        room = max(starts[event] - earliest + widths[event], 0.0)
        places[event] = earliest + uniforms[event - 1] * room
    return places


def _reordered(history: History, order: Integers, are_births_free: bool) -> History:
    """The history with its events in this order, and all numbered by birth again."""
    nodes, nodes_after = _regrouped(history.nodes_after, order)
    hyperedges, hyperedges_after = _regrouped(history.hyperedges_after, order)
    rows, incidences_after = _regrouped(history.incidences_after, order)
    if are_births_free:
        nodes, nodes_after = _by_first_row(history.node_of[rows], incidences_after, nodes_after[0])

    def moved(labels: np.ndarray | None, former: Integers) -> np.ndarray:
        """Items without ids go by their former numbers."""
        return former if labels is None else labels[former]

    notes = {name: getattr(history, name) for name in NOTES_BY_EVENT}
    return replace(
        history,
        nodes_after=nodes_after,
        hyperedges_after=hyperedges_after,
        incidences_after=incidences_after,
        node_of=np.argsort(nodes).astype(np.int32)[history.node_of[rows]],
        hyperedge_of=np.argsort(hyperedges).astype(np.int32)[history.hyperedge_of[rows]],
        node_ids=moved(history.node_ids, nodes),
        hyperedge_ids=moved(history.hyperedge_ids, hyperedges),
        node_names=None if history.node_names is None else history.node_names[nodes],
        **{name: values[order] for name, values in notes.items() if values is not None},
    )


def _by_first_row(node_of: Ids, rows_after: Ids, starting: int) -> tuple[Integers, Ids]:
    """As `_regrouped`, for nodes that are born with their first row, unless they are starting."""
    nodes, first_rows = np.unique(node_of, return_index=True)
    first_rows = np.sort(first_rows[nodes >= starting])
    totals = starting + np.searchsorted(first_rows, rows_after)
    return np.append(np.arange(starting), node_of[first_rows]), totals.astype(np.int32)


def _regrouped(totals: Ids, order: Integers) -> tuple[Integers, Ids]:
    """The former number of each item once its events are reordered, and the new totals."""
    added = np.diff(totals, prepend=0)[order]
    new_totals = added.cumsum()
    former = np.arange(totals[-1]) + np.repeat(totals[order] - new_totals, added)
    return former, new_totals.astype(np.int32)
