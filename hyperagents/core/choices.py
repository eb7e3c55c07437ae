"""Uniform and preferential choice among what was there before the open event.

A uniform row of the log is both a node chosen by degree and a hyperedge chosen by size. Each
choice takes a uniform number from [0, 1), which is twenty times as fast as `rng.integers` when
compiled. The bias is below count / 2^53.
"""

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.log import Log, committed, old_incidences, owner_of


@jitable
def choose_old(log: Log, kind: int, preferential: bool, uniform: float) -> int:
    """A node or a hyperedge, in a hypergraph that nothing has left."""
    if preferential:
        return owner_of(log, kind, int(uniform * old_incidences(log)))
    return int(uniform * committed(log, kind))
