"""One event, told a beat at a time with its actual probabilities."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from hyperagents.app import words
from hyperagents.core.history import History
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.rules import RohGoh
from hyperagents.rules.chances import chances, rule_of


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
    moment: History | None = field(default=None, compare=False)  # to show in place of the present


def narrate(history: History) -> list[Beat]:
    """The beats of the history's last event, which happened at its end."""
    rule, last, endings = rule_of(history), history.n_events, history.endings
    earlier = endings.until(history.end, last - 1)
    before = replace(history, event_times=history.event_times[:-1], endings=earlier)
    # What the event ends is told last, and so is still there until then.
    added = replace(history, endings=earlier)
    newcomers = range(before.nodes_after[-1], history.nodes_after[-1])
    tags = dict.fromkeys(newcomers[:3], "newcomer")
    names = words.listed_names(history, NODES, newcomers)
    arrive = f"Nodes {names} arrive" if len(newcomers) > 1 else f"Node {names} arrives"
    text = f"{arrive if newcomers else 'No node arrives'} at time {words.number(history.end)}."
    if retired := _retirements(
        history, (endings.event == last - 1) & (endings.time > history.event_times[-2])
    ):
        text += f" Retired since the last event: {retired}."
    beats = [Beat(f"Event {last:,}", text, len(before.node_of), Focus(tags), added)]
    if isinstance(rule, RohGoh) and rule.is_plain:
        return [*beats, *_roh_goh(rule, before, history)]
    beats.append(_outcome(before, added, tags))
    return beats + [_departures(history)] * (len(endings.kind) > len(earlier.kind))


def _roh_goh(rule: RohGoh, before: History, after: History) -> Iterator[Beat]:
    newcomer, pair, first_row = before.n_nodes, before.n_hyperedges, before.n_incidences
    node, degrees = int(after.node_of[first_row]), before.degrees()
    chance = _chance(chances(rule, before, NODES), node)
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
    chance = _chance(chances(rule, before, HYPEREDGES), chosen)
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
    """Any other rule: what was added, and with what chance where the rule says."""
    rule, rows = rule_of(after), slice(len(before.node_of), None)
    nodes, hyperedges = after.node_of[rows], after.hyperedge_of[rows]
    touched, old = np.unique(hyperedges).tolist(), nodes[nodes < before.nodes_after[-1]].tolist()
    shares = chances(rule, before, NODES)
    odds = {} if shares is None else dict(zip(before.alive(NODES).tolist(), shares, strict=True))
    if isinstance(rule, RohGoh):
        old = old[:1] if rule.node_step and nodes[:1].tolist() == old[:1] else []
    drawn = {node: words.percent(odds[node]) if odds else "" for node in old[:8]}
    if odds and not isinstance(rule, RohGoh):
        best = max(odds, key=odds.__getitem__)
        told = words.listed([f"node {node} ({words.percent(odds[node])})" for node in old], 4)
        text = (
            f"Each old node may be drawn. Node {best} has the best odds, "
            f"{words.percent(odds[best])}. Drawn: {told or 'none'}."
        )
    else:
        verbs = {
            h: "gains" if h < before.hyperedges_after[-1] else "forms from" for h in touched[:4]
        }
        changes = (_change(after, h, verb, nodes[hyperedges == h]) for h, verb in verbs.items())
        text = " ".join(changes) or "Nobody joins a hyperedge."
    focus = Focus({**tags, **drawn}, tuple(touched))
    return Beat("Who joins", text, len(after.node_of), focus, after)


def _change(history: History, hyperedge: int, verb: str, nodes: np.ndarray) -> str:
    (name,) = words.names(history, HYPEREDGES, [hyperedge])
    return f"Hyperedge {name} {verb} {{{words.listed_names(history, NODES, nodes, 6)}}}."


def _departures(history: History) -> Beat:
    endings, is_now = history.endings, history.endings.event == history.n_events
    rows = endings.item[is_now & (endings.kind == INCIDENCES)]
    leavers, homes = history.node_of[rows], history.hyperedge_of[rows]
    joiners, gainers = (
        c[history.incidences_after[-2] :] for c in (history.node_of, history.hyperedge_of)
    )
    sentences, involved = [], []
    for hyperedge in np.unique(homes)[:3].tolist():
        left = leavers[homes == hyperedge]
        sentence = _change(history, hyperedge, "loses", left)
        # Those who leave in a fusion or a split are the last to join something in this event.
        went_to = gainers[np.isin(joiners, left) & (gainers != hyperedge)][-1:].tolist()
        if went_to and np.isin(left, history.node_of[history.hyperedge_of == went_to[0]]).all():
            sentence += (
                f" They are now in hyperedge {words.names(history, HYPEREDGES, went_to)[0]}."
            )
        sentences.append(sentence)
        involved += [hyperedge, *went_to]
    if retired := _retirements(history, is_now):
        sentences.append(f"Retired: {retired}.")
    focus = Focus(dict.fromkeys(leavers[:8].tolist(), ""), tuple(involved))
    return Beat("Leaving, fusing and splitting", " ".join(sentences), len(history.node_of), focus)


def _retirements(history: History, among: np.ndarray) -> str:
    parts = []
    for noun, kind in (("node", NODES), ("hyperedge", HYPEREDGES)):
        items = history.endings.item[among & (history.endings.kind == kind)]
        if len(items):
            parts.append(
                f"{noun}{'s' * (len(items) > 1)} {words.listed_names(history, kind, items, 4)}"
            )
    return "; ".join(parts)


def _chance(shares: np.ndarray | None, index: int) -> str:
    return "" if shares is None else words.percent(shares[index])
