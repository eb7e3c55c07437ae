"""The numbers of old members and newcomers: their likelihood, and the table that fits them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from hyperagents.core.history import History
from hyperagents.core.parameters import LONGEST_LIST
from hyperagents.core.tables import Floats, Integers
from hyperagents.rules.assembly.sizes import Sizes

_PERIODS = (2, 4, 8, 16)
_FEWEST_IN_A_PERIOD = 50
_BORROWED = 4.0 ** np.arange(1, 7)  # events that a period may take from the table of all periods
_MARGIN = 5.0  # in log-likelihood, by which more periods must win
_PAIR = 2**32  # old · _PAIR + new is one number for both


class Counts(NamedTuple):
    """By event."""

    event: Integers
    old: Integers
    new: Integers
    old_nodes: Integers

    @classmethod
    def of(cls, history: History, first: int) -> "Counts":
        nodes = history.nodes_after[first - 1 :].astype(np.int64)
        new, sizes = np.diff(nodes), np.diff(history.incidences_after[first - 1 :])
        return cls(np.arange(first, history.n_events + 1), sizes - new, new, nodes[:-1])


def log_chances(sizes: Sizes, counts: Counts) -> Floats:
    """By event. One that holds every old node may have asked for more, and got newcomers."""
    logs = _log_chances_of_draws(sizes, counts.event, counts.old, counts.new)
    for place in np.flatnonzero(counts.old == counts.old_nodes):
        old, new = counts.old[place], counts.new[place]
        missing = np.arange(new + 1)
        events = np.full(new + 1, counts.event[place])
        ways = _log_chances_of_draws(sizes, events, old + missing, new - missing)
        logs[place] = np.logaddexp.reduce(ways)
    return logs


def _log_chances_of_draws(sizes: Sizes, events: Integers, old: Integers, new: Integers) -> Floats:
    places, pairs = pd.factorize(old * _PAIR + new)
    old, new = np.divmod(pairs, _PAIR)
    size, mean = old + new, sizes.team_size
    ways = special.gammaln(size + 1) - special.gammaln(old + 1) - special.gammaln(new + 1)
    split = ways + special.xlogy(new, sizes.newcomers) + special.xlog1py(old, -sizes.newcomers)
    with np.errstate(divide="ignore"):
        if not len(sizes.old):
            return (np.log(np.maximum(1 - abs(size - mean), 0)) + split)[places]
        geometric = (size - 1) * np.log(mean / (mean + 1)) - np.log(mean + 1)
        listed = np.zeros((len(pairs) + 1, len(sizes.chances)))  # the last row is for unseen pairs
        rows = pd.Index(pairs).get_indexer(sizes.old * _PAIR + sizes.new)
        np.add.at(listed, rows, sizes.chances.T)
        logs = np.logaddexp(
            np.log((1 - sizes.unlisted) * listed[:-1]),
            (np.log(sizes.unlisted) + geometric + split)[:, None],
        )
    return logs[places, np.searchsorted(sizes.ends, events)]


def fitted_table(counts: Counts) -> dict[str, Any]:
    """The keywords of Assembly. Periods are used if they predict each event from the others."""
    pairs, entries, totals = np.unique(
        counts.old * _PAIR + counts.new, return_inverse=True, return_counts=True
    )
    events, weights = len(entries), totals[None].astype(float)
    best = _left_out_score(weights, totals, 0.0)
    for periods in _PERIODS:
        if events < periods * _FEWEST_IN_A_PERIOD or periods * len(pairs) > LONGEST_LIST:
            break
        cells = np.arange(events) * periods // events * len(pairs) + entries
        table = np.bincount(cells, minlength=periods * len(pairs)).reshape(periods, -1)
        score, borrowed = max((_left_out_score(table, totals, one), one) for one in _BORROWED)
        if score > best + _MARGIN:
            best, weights = score, table + borrowed * totals / events
    kept = np.argsort(-totals, kind="stable")[:LONGEST_LIST]  # the commonest are found soonest
    ends = np.ceil(np.arange(1, len(weights)) * events / len(weights)) + counts.event[0] - 1
    members = int((counts.old + counts.new).sum())
    return {
        "team_size": members / events,
        "newcomers": (int(counts.new.sum()) + 0.5) / (members + 1),
        "table_old": (pairs[kept] // _PAIR).tolist(),
        "table_new": (pairs[kept] % _PAIR).tolist(),
        "table_weights": [float(f"{weight:.4g}") for weight in weights[:, kept].flat],
        "table_ends": ends.tolist(),
        # As Good and Turing have it, what was seen once tells how much is still unseen.
        "unlisted": (int(np.count_nonzero(totals == 1)) + 1) / (events + 2),
    }


def _left_out_score(table: Floats | Integers, totals: Integers, borrowed: float) -> float:
    """The log-likelihood of each event under the table of all others, where that lists it."""
    overall = (totals - 1) / max(totals.sum() - 1, 1)
    others = np.maximum(table.sum(axis=1, keepdims=True) - 1 + borrowed, 1)
    is_counted = (table > 0) & (totals > 1)
    chances = (table - 1 + borrowed * overall) / others
    return float(table[is_counted] @ np.log(chances[is_counted]))
