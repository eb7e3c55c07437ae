"""An index from each node or hyperedge to its rows of the log, built only where it is needed."""

from typing import NamedTuple

import numpy as np

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.tables import Ids, Integers, Lengths, no_ids


class Chains(NamedTuple):
    """A linked list of rows for each owner (each node, or each hyperedge), newest first."""

    indexed: Integers  # one number: the rows indexed so far
    length: Ids  # by owner: its degree or size
    newest: Ids  # by owner
    previous: Ids  # by row


def new_chains() -> Chains:
    return Chains(np.zeros(1, np.int64), no_ids(), no_ids(), no_ids())


def chain_lengths(owners: int, rows: int) -> Lengths:
    return {"length": owners, "newest": owners, "previous": rows}


@jitable
def index_rows(chains: Chains, owner_of: Ids, rows: int) -> None:
    """Bring the chains up to the first `rows` rows."""
    for row in range(chains.indexed[0], rows):
        owner = owner_of[row]
        chains.previous[row] = chains.newest[owner]
        chains.newest[owner] = row
        chains.length[owner] += 1
    chains.indexed[0] = rows


@jitable
def gather(chains: Chains, owner: int, column: Ids, out: Ids, start: int) -> None:
    """Write a column's values for the owner's rows, oldest first, into `out` from `start`."""
    row = chains.newest[owner]
    for place in range(start + chains.length[owner] - 1, start - 1, -1):
        out[place] = column[row]
        row = chains.previous[row]
