"""One event, told a beat at a time with its actual probabilities."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from hyperagents.app import words
from hyperagents.core.history import History
from hyperagents.rules import RohGoh
from hyperagents.rules.chances import hyperedge_chances, node_chances, rule_of


@dataclass(frozen=True)
class Focus:
    """What the picture singles out, by numbers in the history."""

    tags: Mapping[int, str] = field(default_factory=dict)  # nodes to ring, with their labels
    hyperedges: tuple[int, ...] = ()
    faint: tuple[int, ...] = ()  # hyperedges that stay in sight without being stressed


@dataclass(frozen=True)
class Beat:
    heading: str
    text: str
    rows: int  # the incidences that exist by now
    focus: Focus


def narrate(history: History) -> list[Beat]:
    """The beats of the history's last event."""
    rule, before = rule_of(history), history.at(event=history.n_events - 1)
    newcomers = range(before.n_nodes, history.n_nodes)
    tags = dict.fromkeys(newcomers[:3], "newcomer")
    names = words.listed(words.node_names(history, newcomers))
    arrive = f"Nodes {names} arrive" if len(newcomers) > 1 else f"Node {names} arrives"
    text = (
        f"{arrive if newcomers else 'No node arrives'} at time {words.number(history.times[-1])}."
    )
    arrival = Beat(f"Event {history.n_events:,}", text, before.n_incidences, Focus(tags))
    if isinstance(rule, RohGoh):
        return [arrival, *_roh_goh(rule, before, history)]
    return [arrival, _outcome(before, history, tags)]


def _roh_goh(rule: RohGoh, before: History, after: History) -> Iterator[Beat]:
    newcomer, pair, first_row = before.n_nodes, before.n_hyperedges, before.n_incidences
    node, degrees = int(after.node_of[first_row]), before.degrees()
    chance = _chance(node_chances(rule, before), node)
    if rule.prefers_degree:
        how = f"by degree: its {degrees[node]:,} of all {degrees.sum():,} gave it {chance}"
    else:
        how = f"at random: each of the {len(degrees):,} old nodes had {chance}"
    yield Beat(
        "The node-based step",
        f"Node {node} is chosen {how}. It forms a pair with the newcomer.",
        first_row + 2,
        Focus({newcomer: "newcomer", node: f"chosen, {chance}"}, (pair,)),
    )

    joined, sizes = int(after.hyperedge_of[-1]), before.sizes()
    chosen = _original(before, after.node_of[first_row + 2 : -1]) if rule.copies else joined
    chance = _chance(hyperedge_chances(rule, before), chosen)
    if rule.prefers_size:
        how = f"by size: its {sizes[chosen]:,} of all {sizes.sum():,} gave it {chance}"
    else:
        how = f"at random: each of the {len(sizes):,} old hyperedges had {chance}"
    members = words.listed(before.node_of[before.hyperedge_of == chosen], 6)
    tags = {newcomer: "newcomer"}
    yield Beat(
        "The hyperedge-based step",
        f"Hyperedge {chosen} {{{members}}} is chosen {how}.",
        first_row + 2,
        Focus(tags, (chosen,), (pair,)),
    )

    size = sizes[chosen]
    if rule.copies:
        text = (
            f"Hyperedge {chosen} stays as it is. A copy with the newcomer becomes hyperedge "
            f"{joined}, so its {size:,} old members each gain a degree."
        )
        yield Beat("Copy", text, after.n_incidences, Focus(tags, (joined,), (chosen, pair)))
    else:
        text = (
            f"The newcomer joins hyperedge {chosen}, which grows from {size:,} to {size + 1:,} "
            "members. Their degrees stay as they are."
        )
        yield Beat("Merge", text, after.n_incidences, Focus(tags, (chosen,), (pair,)))


def _original(before: History, members: np.ndarray) -> int:
    """The hyperedge that was copied. In the eight models no two have the same members."""
    shared = np.bincount(
        before.hyperedge_of[np.isin(before.node_of, members)], minlength=before.n_hyperedges
    )
    return int(np.argmax((shared == len(members)) & (before.sizes() == len(members))))


def _outcome(before: History, after: History, tags: Mapping[int, str]) -> Beat:
    """Any other rule: who was drawn, and with what chance where the rule says."""
    rows = slice(before.n_incidences, None)
    old = np.unique(after.node_of[rows][after.node_of[rows] < before.n_nodes]).tolist()
    chances = node_chances(rule_of(after), before)
    names = words.node_names(after, old)
    if chances is None:
        text = f"Old nodes taking part: {words.listed(names) or 'none'}."
        drawn = dict.fromkeys(old[:8], "")
    else:
        drawn = {node: _chance(chances, node) for node in old[:8]}
        told = [f"node {node} ({_chance(chances, node)})" for node in old]
        none = words.percent(float(np.prod(1 - chances)))
        likeliest = int(chances.argmax())
        text = (
            f"Each old node tosses its own coin. Node {likeliest} has the best odds, "
            f"{_chance(chances, likeliest)}. "
        ) + (
            f"Drawn: {words.listed(told, 4)}."
            if old
            else f"None is drawn, which had a chance of {none}."
        )
    touched = tuple(np.unique(after.hyperedge_of[rows]).tolist())
    return Beat("Who joins", text, after.n_incidences, Focus({**tags, **drawn}, touched))


def _chance(chances: np.ndarray | None, index: int) -> str:
    return "" if chances is None else words.percent(chances[index])
