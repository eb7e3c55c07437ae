"""Who is in the open event's hyperedge already, in constant time."""

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.log import INCIDENCES, Log, add_incidence, old_hyperedges, old_incidences
from hyperagents.core.tables import Ids


@jitable
def recruit(log: Log, latest_row: Ids, node: int) -> None:
    """Add an old node to the event's hyperedge, and note by node where that was."""
    latest_row[node] = log.counts[INCIDENCES]
    add_incidence(log, old_hyperedges(log), node)


@jitable
def is_recruited(log: Log, latest_row: Ids, node: int) -> bool:
    # The log confirms the note, which an event that was rolled back may have left.
    row = latest_row[node]
    return (
        old_incidences(log) <= row < log.counts[INCIDENCES]
        and log.node_of[row] == node
        and log.hyperedge_of[row] == old_hyperedges(log)
    )
