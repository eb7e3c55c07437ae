"""Spreading tied events within the resolution of their times."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hyperagents.core.compiling.jit import compiled
from hyperagents.core.history import NOTES_BY_EVENT, History, events_of
from hyperagents.core.tables import Floats, Ids, Integers
from hyperagents.inference.data.resolution import Resolution


def spread(history: History, resolution: Resolution, rng: Generator) -> History:
    """Move each event to a uniform moment within its step, keeping it after what it builds on.

    The order of tied events is drawn too, as a file's order of rows would pass for a cause.
    """
    widths, uniforms = resolution.widths(history.times), rng.random(history.n_events)
    by_birth = (
        events_of(history.nodes_after)[history.node_of],
        events_of(history.hyperedges_after)[history.hyperedge_of],
    )
    places = _places(history.event_times, widths, uniforms, history.incidences_after, *by_birth)
    # Waiting for another event delays a place, so the times are sorted apart from the events.
    times = np.sort(history.times + uniforms * widths)
    moved = _reordered(history, np.argsort(places, kind="stable"))
    return replace(moved, event_times=np.append(history.start, times), end=float(times[-1]))


@compiled
def _places(
    times: Floats,
    widths: Floats,
    uniforms: Floats,
    rows_after: Ids,
    node_event: Integers,
    hyperedge_event: Integers,
) -> Floats:
    """For each event a moment in its step, after the births of its nodes and hyperedges."""
    places = times.copy()
    for event in range(1, len(times)):
        earliest = times[event]
        for row in range(rows_after[event - 1], rows_after[event]):
            earliest = max(earliest, places[node_event[row]], places[hyperedge_event[row]])
        room = max(times[event] - earliest + widths[event - 1], 0.0)
        places[event] = earliest + uniforms[event - 1] * room
    return places


def _reordered(history: History, order: Integers) -> History:
    """The history with its events in this order, and all numbered by birth again."""
    nodes, nodes_after = _regrouped(history.nodes_after, order)
    hyperedges, hyperedges_after = _regrouped(history.hyperedges_after, order)
    rows, incidences_after = _regrouped(history.incidences_after, order)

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


def _regrouped(totals: Ids, order: Integers) -> tuple[Integers, Ids]:
    """The former number of each item once its events are reordered, and the new totals."""
    added = np.diff(totals, prepend=0)[order]
    new_totals = added.cumsum()
    former = np.arange(totals[-1]) + np.repeat(totals[order] - new_totals, added)
    return former, new_totals.astype(np.int32)
