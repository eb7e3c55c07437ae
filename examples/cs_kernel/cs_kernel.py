"""hawkesNet's CS kernel: a rule and its likelihood, written outside the package.

Each event adds a Poisson number of nodes. Each of them links to each old node independently, with
probability

    logistic(star2·k + star3·k·(k − 1)/2) · exp(−beta_edges·age)

for the old node's degree k and its age. A link to it makes k new 2-stars and k·(k − 1)/2 new
3-stars, so the two parameters say how much those are liked. They may be negative.

In this folder:

    hyperagents run sweep.toml --allow-code
    hyperagents app lesson.toml --allow-code
    hyperagents fit DATA --rule cs_kernel:CSKernel
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

import hyperagents as ha
from hyperagents import parts

FORGOTTEN = 40.0  # exp(−40) is lost in rounding beside 1


@parts.jitable
def odds_against(degree, star2, star3):
    k = float(degree)
    return math.exp(min(-star2 * k - star3 * k * (k - 1) / 2, 700.0))


# The rule


class State(NamedTuple):
    node_lambda: float
    beta_edges: float
    star2: float
    star3: float
    coming: np.ndarray  # one number: the next event's new nodes, drawn early so `room` knows it


@parts.jitable
def new_nodes(log, indexes, state, rng):
    for _ in range(state.coming[0]):
        parts.add_node(log)


@parts.jitable
def links(log, indexes, state, rng):
    """Go from the youngest old node to the oldest, and skip those that ageing rules out.

    Ageing alone bounds the chance of a node and of all older ones. So the number of nodes to skip
    is geometric, and the node that we land on is accepted with its chance over that bound.
    """
    nodes, now = indexes.node_weights, parts.event_time(log)
    for newcomer in parts.newcomers(log):
        node, bound = parts.old_nodes(log) - 1, 1.0
        while node >= 0 and bound > 0:
            skipped = rng.standard_exponential() / -math.log1p(-bound) if bound < 1 else 0.0
            if skipped >= node + 1:
                break
            node -= int(skipped)
            youth = math.exp(-state.beta_edges * (now - nodes.born[node]))
            # `strength` is 1, or the fitness that an agent has set, or 0 once it has retired.
            odds, strength = (
                odds_against(nodes.counts[node], state.star2, state.star3),
                nodes.strength[node],
            )
            if rng.random() * bound * (strength + odds) < youth * strength:
                parts.link(log, node, newcomer)
            node, bound = node - 1, youth


@parts.jitable
def plan_next_event(log, indexes, state, rng):
    state.coming[0] = parts.poisson(state.node_lambda, rng)


@parts.jitable
def room(log, indexes, state):
    """Each newcomer may link to every young node. All others together get next to no links."""
    born = indexes.node_weights.born[: parts.old_nodes(log)]
    young = len(born)
    if young and state.beta_edges:
        young -= np.searchsorted(born, born[-1] - FORGOTTEN / state.beta_edges)
    most_links = state.coming[0] * young + parts.most_of_poisson(1.0)
    return state.coming[0], most_links, 2 * most_links


# Its likelihood


class NewNodes(parts.NewNodesLikelihood):
    parameter = "node_lambda"


class Links(parts.Likelihood):
    takes = "each event links its new nodes to old ones"
    fading: ClassVar = {"beta_edges": "a node's chance of a link"}

    @classmethod
    def faults(cls, added):
        yield (
            "has a hyperedge that isn't a link of a new and an old node",
            added.links < added.hyperedges,
        )
        yield "adds a member to an old hyperedge", added.late_members > 0

    def __init__(self, observed):
        super().__init__(observed)
        history, per_window = observed.history, 1 / observed.duration
        self.axes = {
            "beta_edges": parts.Axis(per_window, 0, 1e9 * per_window),
            "star2": parts.Axis(1, -100, 100),
            "star3": parts.Axis(1, -100, 100),
        }
        self._born = history.nodes()["born"].to_numpy()
        pairs = history.node_of[history.incidences_after[0] :].reshape(-1, 2)
        if len(np.unique(np.sort(pairs), axis=0)) < len(pairs):
            raise ValueError("The data links a pair of nodes twice, which the CS kernel can't.")

    def __call__(self, values):
        history = self.observed.history
        record = history.event_times, history.nodes_after, history.incidences_after, history.node_of
        parameters = (float(values[name]) for name in self.axes)
        return log_likelihood_of_links(*record, self._born, self.observed.first, *parameters)

    def starts(self, fixed):
        """The likeliest of a wide range of rates of ageing."""
        rates = np.geomspace(1, 10 * self.n_events, 8) / self.observed.duration
        starts = [{"beta_edges": rate, "star2": 0.0, "star3": 0.0, **fixed} for rate in rates[::-1]]
        best = starts[0]
        for start in starts[1:]:  # slower ageing costs more, so stop once it stops helping
            if self(start) < self(best):
                break
            best = start
        return [best]


@parts.compiled
def log_likelihood_of_links(
    times, nodes_after, rows_after, node_of, born, first, beta, star2, star3
):
    degrees, liking = np.zeros(len(born), np.int64), np.full(len(born), 0.5)
    total, old_nodes, old_rows = 0.0, 0, 0
    for event, now in enumerate(times):
        members = node_of[old_rows : rows_after[event]]
        newcomers = nodes_after[event] - old_nodes
        if event >= first and newcomers:
            # First as if no pair were linked, and then the links are put right.
            for node in range(old_nodes - 1, -1, -1):
                fading = beta * (now - born[node])
                if fading > FORGOTTEN:
                    break
                total += newcomers * log_of_no_link(liking[node], fading)
            for node in members:
                if node < old_nodes:
                    fading = beta * (now - born[node])
                    total -= math.log1p(odds_against(degrees[node], star2, star3)) + fading
                    total -= log_of_no_link(liking[node], fading)
        for node in members:
            degrees[node] += 1
            liking[node] = 1 / (1 + odds_against(degrees[node], star2, star3))
        old_nodes, old_rows = nodes_after[event], rows_after[event]
    return total


@parts.jitable
def log_of_no_link(liking, fading):
    return math.log(max(1 - liking * math.exp(-fading), 1e-300))


@dataclass(frozen=True)
class CSKernel(ha.Rule):
    """The defaults are near the estimates on hawkesNet's page."""

    title = "CS kernel"
    mechanism = parts.Mechanism([new_nodes, links], room, close_event=plan_next_event)
    likelihoods = (Links, NewNodes)
    indexes = ("weights",)

    node_lambda: float = parts.parameter(
        "the mean number of new nodes an event", default=4.0, maximum=1000
    )
    beta_edges: float = parts.parameter("the rate at which a node's chance fades", default=0.4)
    star2: float = parts.parameter(
        "the liking for 2-stars", default=-1.0, minimum=-100, maximum=100
    )
    star3: float = parts.parameter(
        "the liking for 3-stars", default=-3.0, minimum=-100, maximum=100
    )

    def weight_law(self, kind):
        return parts.WeightLaw() if kind == parts.NODES else None

    @property
    def growth_per_event(self):
        return self.node_lambda, 0, 0

    def new_state(self, rng):
        return State(*self.parameter_tuple(), np.array([rng.poisson(self.node_lambda)]))
