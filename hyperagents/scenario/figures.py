"""The figures of a scenario: a panel for each point of its sweep."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hyperagents.analysis import plots
from hyperagents.analysis.distributions import tally
from hyperagents.arrivals import Steps
from hyperagents.core.history import History
from hyperagents.scenario.scenario import Scenario

MOST_PANELS = 24
_SNAPSHOT_NODES, _SNAPSHOT_INCIDENCES = 16, 28


class Figures:
    """Takes each run as it ends and keeps only what it will draw."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._points = scenario.points[:MOST_PANELS]
        self._figures: dict[str, Figure] = {}
        self._degrees: dict[int, pd.Series] = {}
        self._sizes: dict[int, dict[int, pd.Series]] = defaultdict(dict)

    def add(self, number: int, history: History) -> None:
        if number >= MOST_PANELS:
            return
        point = self._points[number]
        if number not in self._degrees:
            self._draw_first_replicate(number, history)
        _pool(self._degrees, number, tally(history.degrees()))
        drifts = getattr(point.rule, "sizes_drift", False)
        for part in (100, 10, 1) if drifts else (1,):
            moment = history.at(event=history.n_events // part)
            _pool(self._sizes[number], part, tally(moment.sizes()))

    def save(self, folder: Path) -> None:
        for number, point in enumerate(self._points):
            ax = self._panel("degrees", number)
            law = point.rule.degree_law
            plots.plot_tally(self._degrees[number], "degree", theory=law, ax=ax, color=plots.BLUE)
            self._draw_sizes(number)
        (folder / "figures").mkdir(exist_ok=True)
        for name, figure in self._figures.items():
            figure.savefig(folder / "figures" / f"{name}.png", dpi=130)

    def _draw_first_replicate(self, number: int, history: History) -> None:
        arrivals = self._points[number].arrivals
        if any(not isinstance(point.arrivals, Steps) for point in self._points):
            plots.plot_arrivals(history, arrivals, ax=self._panel("arrivals", number))
        small = (history.nodes_after <= _SNAPSHOT_NODES) & (
            history.incidences_after <= _SNAPSHOT_INCIDENCES
        )
        small &= history.hyperedges_after <= plots.MOST_DRAWN
        early, ax = history.at(event=int(small.sum()) - 1), self._panel("snapshots", number)
        plots.plot_snapshot(early, ax=ax)
        ax.set_title(f"{ax.get_title()}, after {early.n_events} events")

    def _draw_sizes(self, number: int) -> None:
        ax, pooled = self._panel("sizes", number), self._sizes[number]
        if len(pooled) == 1:
            law = self._points[number].rule.size_law
            plots.plot_tally(pooled[1], "size", theory=law, ax=ax, color=plots.BLUE)
            return
        styles = ((plots.ORANGE, "^"), (plots.GREEN, "s"), (plots.BLUE, "o"))
        for (part, counts), (colour, marker) in zip(pooled.items(), styles, strict=True):
            label = "at the end" if part == 1 else f"after 1/{part} of the run"
            style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 3}
            plots.plot_tally(counts, "size", scale="semi-log", label=label, ax=ax, **style)

    def _panel(self, name: str, number: int) -> Axes:
        panels = len(self._points)
        columns = min(panels, 3 if panels in (5, 6, 9) else 4)
        rows = math.ceil(panels / columns)
        if name not in self._figures:
            size = (max(3.6 * columns, 6.4), max(3.1 * rows + 0.4, 4.4))
            self._figures[name] = Figure(figsize=size, layout="constrained")
            self._figures[name].suptitle(self._heading(name), parse_math=False)
        ax = self._figures[name].add_subplot(rows, columns, number + 1)
        ax.set_title(self._points[number].label, wrap=True)
        return ax

    def _heading(self, name: str) -> str:
        scenario, notes = self._scenario, []
        if scenario.replicates > 1:
            is_pooled = name in ("degrees", "sizes")
            notes.append(f"{scenario.replicates} replicates pooled" if is_pooled else "replicate 0")
        if len(scenario.points) > MOST_PANELS:
            notes.append(f"the first {MOST_PANELS} of {len(scenario.points):,} points")
        return "\n".join(filter(None, [scenario.title, ", ".join([name, *notes]).capitalize()]))


def _pool(pooled: dict[int, pd.Series], key: int, counts: pd.Series) -> None:
    pooled[key] = counts.add(pooled[key], fill_value=0) if key in pooled else counts
