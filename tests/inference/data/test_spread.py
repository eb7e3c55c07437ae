"""Spreading over spans of mixed widths."""

import numpy as np
import pandas as pd
import pytest
from support.growing import grown

import hyperagents as ha
from hyperagents.inference.data.ties import spread


@pytest.mark.parametrize("rule", [ha.BAKernel(1), ha.Teams(beta_edges=1)])
def test_events_move_whole_though_their_starts_are_not_sorted(rule):
    history, rng = grown(rule, ha.Poisson(1), 500), np.random.default_rng(1)
    widths = rng.choice([1.0, 50.0], 500, p=[0.8, 0.2])
    moved, moved_widths = spread(history, history.times // widths * widths, widths, rng)
    after = moved.incidences()
    both = history.incidences().merge(after, on=["hyperedge", "node"], validate="1:1")
    assert len(both) == len(after) == history.n_incidences
    assert both.groupby("event_x")["event_y"].nunique().max() == 1
    assert (moved.nodes()["event"].to_numpy()[moved.node_of] <= after["event"]).all()
    assert (np.diff(moved.event_times) >= 0).all()
    both = both[both["event_x"] > 0]
    assert (widths[both["event_x"] - 1] == moved_widths[both["event_y"] - 1]).all()


def test_a_coarse_event_does_not_hold_back_a_fine_one():
    rows = [("year", "Ana", 0), ("early", "Ana", 3), *((f"p{t}", f"a{t}", t) for t in range(5, 99))]
    history = ha.read(pd.DataFrame(rows, columns=["paper", "author", "time"]), node="author")
    widths = np.where(history.times == 0, 100.0, 1.0)
    moved, _ = spread(history, history.times, widths, np.random.default_rng(1))
    assert moved.hyperedge_ids[:2].tolist() == ["year", "early"]
