"""Measures of how groups build on earlier ones, in the data and in regrown histories."""

import numpy as np
import pandas as pd

from hyperagents.analysis import measures
from hyperagents.core.history import History

MOST_RUNS = 19  # a further run falls outside their range one time in ten
LARGEST = 100  # members; the pairs of larger hyperedges would swamp all others
_MOST_PAIRS, _MOST_MEETINGS = 5 * 10**6, 10**9
_IN_WORDS = {
    "repeated_hyperedges": "share of hyperedges that are repeats",
    "pairs_seen_before": "share of pairs seen before",
    "transitivity": "transitivity",
    "largest_degree": "largest degree",
    "time_since_last": "median time since a member last took part",
    "events_since_last": "the same in events",
    "intersections_of_1": "share of intersections with 1 node",
    "intersections_of_2": "with 2 nodes",
    "intersections_of_3_or_more": "with 3 or more",
}


def measure_groups(history: History) -> dict[str, float]:
    """Those that would take minutes over all runs are NaN."""
    found = {**measures.largest_degree(history), **measures.recency(history)}
    sizes, degrees = history.sizes(), history.degrees()[history.node_of]
    if sizes @ ((sizes - 1) * (sizes <= LARGEST)) / 2 <= _MOST_PAIRS:
        found |= measures.repeats(history, LARGEST) | measures.transitivity(history, LARGEST)
    busiest = np.zeros_like(sizes)
    np.maximum.at(busiest, history.hyperedge_of, degrees)
    if degrees.sum() - busiest.sum() <= _MOST_MEETINGS:
        found |= measures.intersections(history)
    return {name: found.get(name, np.nan) for name in _IN_WORDS}


def groups_table(measured: list[dict[str, float]]) -> pd.DataFrame:
    """From the data's measures and then each run's. A row a measure."""
    observed, *runs = measured
    values = pd.DataFrame(runs, dtype=float)
    columns = {
        "observed": pd.Series(observed, dtype=float),
        "low": values.min(),
        "median": values.median(),
        "high": values.max(),
    }
    return pd.DataFrame(columns).rename_axis("measure")


def printed_groups(groups: pd.DataFrame) -> pd.DataFrame:
    shown = groups.map(lambda x: "–" if np.isnan(x) else f"{x:,.0f}" if x >= 100 else f"{x:.3g}")
    ratios = groups["median"] / groups["observed"].where(groups["observed"] > 0)
    columns = {
        "data": shown["observed"],
        "model": shown["median"],
        "model's range": shown["low"] + " to " + shown["high"],
        "model / data": ratios.map("{:.2f}".format).where(ratios.notna(), "–"),
    }
    return pd.DataFrame(columns).rename(index=_IN_WORDS).reset_index()
