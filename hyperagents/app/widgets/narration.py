"""One event, told a beat at a time with its actual probabilities."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from hyperagents.app import words
from hyperagents.core.history import History, events_adding
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.tables import Ids
from hyperagents.rules import RohGoh, rule_of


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
    node = int(after.node_of[first_row])
    degree = int(np.count_nonzero(before.node_of == node)) if rule.prefers_degree else None
    chance, how = _odds("degree", degree, first_row, "nodes", newcomer)
    yield Beat(
        "The node-based step",
        f"Node {node} is chosen {how}. It forms a pair with the newcomer.",
        first_row + 2,
        Focus({newcomer: "newcomer", node: f"chosen, {chance}"}, (pair,)),
    )

    joined = int(after.hyperedge_of[-1])
    chosen = _original(before, after.node_of[first_row + 2 : -1]) if rule.copies else joined
    old_members = before.node_of[before.hyperedge_of == chosen]
    size, members = len(old_members), words.listed(old_members, 6)
    _, how = _odds("size", size if rule.prefers_size else None, first_row, "hyperedges", pair)
    tags = {newcomer: "newcomer"}
    yield Beat(
        "The hyperedge-based step",
        f"Hyperedge {chosen} {{{members}}} is chosen {how}.",
        first_row + 2,
        Focus(tags, (chosen,), (pair,)),
    )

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


def _odds(measure: str, own: int | None, total: int, noun: str, count: int) -> tuple[str, str]:
    """A choice's chance, and how it came about: by its `own` share of a total, or at random."""
    if own is None:
        chance = words.percent(1 / count)
        return chance, f"at random: each of the {count:,} old {noun} had {chance}"
    chance = words.percent(own / total)
    return chance, f"by {measure}: its {own:,} of all {total:,} gave it {chance}"


def _original(before: History, members: Ids) -> int:
    """The hyperedge that was copied: its youngest member's pair, or else that member's copy."""
    event = events_adding(before.nodes_after, members.max(keepdims=True))[0]
    last = int(before.hyperedges_after[event]) - 1
    return last - 1 if event and len(members) == 2 else last


def _outcome(before: History, after: History, tags: Mapping[int, str]) -> Beat:
    """Any other rule: what was added, and with what chance where the rule says."""
    rule, rows = rule_of(after), slice(len(before.node_of), None)
    nodes, hyperedges = after.node_of[rows], after.hyperedge_of[rows]
    touched, old = np.unique(hyperedges), nodes[nodes < before.nodes_after[-1]]
    if isinstance(rule, RohGoh):  # only the node-based step's choice has known odds
        old = old[: int(rule.node_step and np.array_equal(nodes[:1], old[:1]))]
    alive, shares = before.alive(NODES), rule.chances(before, NODES) if rule else None
    drawn = {
        node: "" if shares is None else words.percent(shares[np.searchsorted(alive, node)])
        for node in old[:8].tolist()
    }
    if shares is not None and len(shares) and not isinstance(rule, RohGoh):
        told = [f"node {node} ({drawn[node]})" for node in old[:4].tolist()]
        text = (
            f"Each old node may be drawn. Node {alive[shares.argmax()]} has the best odds, "
            f"{words.percent(shares.max())}. Drawn: {words.some_of(told, len(old)) or 'none'}."
        )
    else:
        known = before.hyperedges_after[-1]
        verbs = {h: "gains" if h < known else "forms from" for h in touched[:4].tolist()}
        changes = (_change(after, h, verb, nodes[hyperedges == h]) for h, verb in verbs.items())
        text = " ".join(changes) or "Nobody joins a hyperedge."
    focus = Focus({**tags, **drawn}, tuple(touched.tolist()))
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
