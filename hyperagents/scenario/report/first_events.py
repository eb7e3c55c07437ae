"""The figures of each point's first events. They are replayed, as a seed gives the same run."""

from collections.abc import Hashable, Iterator

from hyperagents.core.history import History
from hyperagents.core.parameters import counted
from hyperagents.drawing import plots
from hyperagents.scenario.report.distributions import Panel, merged
from hyperagents.scenario.report.drawing import Drawing, grid, literal
from hyperagents.scenario.spec.scenario import Scenario

_EARLY_EVENTS = 500
_SNAPSHOT_NODES, _SNAPSHOT_INCIDENCES = 16, 28
_LARGEST_START = 100  # nodes or hyperedges; a user's model may start from any hypergraph

Histories = dict[str, History]  # by the point's key


def draw_beginnings(panels: list[Panel], scenario: Scenario) -> Iterator[Drawing]:
    histories = {p.point.key: p.point.beginning(scenario.seed, _EARLY_EVENTS) for p in panels}
    if any(panel.point.arrivals.is_random for panel in panels):
        yield _draw_arrivals(panels, histories, scenario)
    early = {key: _while_small(history) for key, history in histories.items()}
    if drawable := [panel for panel in panels if _is_drawable(early[panel.point.key])]:
        yield _draw_snapshots(drawable, early, scenario)


def _draw_arrivals(panels: list[Panel], histories: Histories, scenario: Scenario) -> Drawing:
    likeness: list[Hashable] = [(p.point.arrivals, histories[p.point.key].end) for p in panels]
    shown = merged(panels, likeness, scenario)
    figure, axes = grid(len(shown))
    for (title, point, _), ax in zip(shown, axes, strict=True):
        plots.plot_arrivals(histories[point.key], point.arrivals, ax=ax)
        ax.legend(frameon=False, fontsize="x-small", loc="upper left", ncols=3, handlelength=1)
        ax.locator_params("x", nbins=4)  # long times would run into each other
        ax.set_title(literal(title), fontsize="medium")
    caption = (
        f"The times of events in the run with seed {scenario.seed}, up to {_EARLY_EVENTS} of them."
    )
    return Drawing("arrivals", "Arrivals", caption, figure)


def _draw_snapshots(panels: list[Panel], early: Histories, scenario: Scenario) -> Drawing:
    def look(panel: Panel) -> Hashable:
        living = early[panel.point.key].living()
        incidences = living.node_of.tobytes(), living.hyperedge_of.tobytes()
        return panel.point.swept.get("rule.kind"), living.n_events, incidences

    shown = merged(panels, list(map(look, panels)), scenario)
    figure, axes = grid(len(shown))
    for (title, point, _), ax in zip(shown, axes, strict=True):
        plots.plot_snapshot(early[point.key], ax=ax)
        events = counted(early[point.key].n_events, "event")
        ax.set_title(f"{literal(title)}\nafter {events}", fontsize="medium")
    caption = (
        f"The start of the run with seed {scenario.seed}. Outlines are hyperedges, older ones "
        "darker."
    )
    return Drawing("snapshots", "Snapshots", caption, figure)


def _while_small(history: History) -> History:
    small = history.nodes_after <= _SNAPSHOT_NODES
    small &= history.incidences_after <= _SNAPSHOT_INCIDENCES
    small &= history.hyperedges_after <= _LARGEST_START
    return history.at(event=max(int(small.sum()) - 1, 0))


def _is_drawable(history: History) -> bool:
    return max(history.n_nodes, history.n_hyperedges) <= _LARGEST_START
