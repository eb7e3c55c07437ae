"""Uniform and preferential choice among what was there before the open event.

A uniform row of the log is both a node chosen by degree and a hyperedge chosen by size. Each
choice takes a uniform number from [0, 1), which is twenty times as fast as `rng.integers` when
compiled. The bias is below count / 2^53.
"""

from hyperagents.core.jit import jitable
from hyperagents.core.log import Log, old_hyperedges, old_incidences, old_nodes


@jitable
def choose_node(log: Log, preferential: bool, uniform: float) -> int:
    if preferential:
        return log.node_of[int(uniform * old_incidences(log))]
    return int(uniform * old_nodes(log))


@jitable
def choose_hyperedge(log: Log, preferential: bool, uniform: float) -> int:
    if preferential:
        return log.hyperedge_of[int(uniform * old_incidences(log))]
    return int(uniform * old_hyperedges(log))
