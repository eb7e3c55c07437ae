"""The Hyperedge Copy Model as a baseline, fitted by exact EM.

It is from He, Chodrow and Mucha, arXiv:2502.02386. An event picks a past hyperedge and one of its
members, copies each other member with the chance eta, and adds some other old nodes, uniformly, and
some newcomers. So it can't make an event without an old member. Here those have a chance of their
own, and a law of their own for the number of newcomers.
"""

import numpy as np
from scipy import sparse, special

from hyperagents import History

_CHUNK, _ROUNDS = 2000, 100
_PRIOR = 0.01  # events of each number, so that none is impossible


def held_out_log_likelihood(history: History, holdout: float) -> float:
    """The mean over the last events, after a fit to the first."""
    sizes, new = history.sizes(), np.diff(history.nodes_after)
    old, most = sizes - new, sizes.max() + 1
    events = np.arange(history.n_events)
    is_known = events < history.n_events - round(holdout * history.n_events)
    event, shared, size, count = _overlaps(history)
    others, outside = old[event] - shared, history.nodes_after[event] - size
    log_ways = special.gammaln(outside + 1) - special.gammaln(others + 1)
    log_ways -= special.gammaln(outside - others + 1)
    fixed = count / event * shared / size * np.exp(-log_ways)

    eta, other_law = 0.5, np.full(most, 1 / most)
    for _ in range(_ROUNDS):
        ways = fixed * eta ** (shared - 1) * (1 - eta) ** (size - shared) * other_law[others]
        chance = np.bincount(event, ways, history.n_events)
        posterior = ways / chance[event] * is_known[event]
        eta = posterior @ (shared - 1) / (posterior @ (size - 1))
        other_law = _law(others, posterior, most)

    copies = old > 0
    share = copies[is_known].mean()
    with_copy, without = (_law(new, is_known & kind, most)[new] for kind in (copies, ~copies))
    chance = np.where(copies, share * chance * with_copy, (1 - share) * without)
    return float(np.log(chance[~is_known]).mean())


def _law(values: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    counts = np.bincount(values, weights, length) + _PRIOR
    return counts / counts.sum()


def _overlaps(history: History) -> tuple[np.ndarray, ...]:
    """How many earlier hyperedges of each size share each number of nodes with each hyperedge."""
    rows = (history.hyperedge_of, history.node_of)
    members = sparse.csr_array((np.ones(history.n_incidences, np.int32), rows))
    sizes, found = history.sizes(), []
    base = sizes.max() + 1
    for start in range(0, history.n_events, _CHUNK):
        meeting = (members[start : start + _CHUNK] @ members[: start + _CHUNK].T).tocoo()
        keys = (meeting.row.astype(np.int64) * base + meeting.data) * base + sizes[meeting.col]
        counts = np.bincount(keys[meeting.col < meeting.row + start])
        keys = np.flatnonzero(counts)
        found.append([keys // base**2 + start, keys // base % base, keys % base, counts[keys]])
    return tuple(np.concatenate(found, axis=1))
