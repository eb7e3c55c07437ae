"""Assembly's probabilities straight from its definition. They share no code with the package."""

import itertools
import math
from collections import Counter, defaultdict

SOURCES = ("anyone", "active", "partner", "closure", "repeat")
CROWD, LAST_RESORT = 32, 0.001


def past_of(history):
    """Each hyperedge's event and members."""
    members = [[] for _ in range(history.n_hyperedges)]
    for hyperedge, node in zip(history.hyperedge_of, history.node_of.tolist(), strict=True):
        members[hyperedge].append(node)
    return list(zip(history.hyperedges()["event"], members, strict=True))


def _normalised(weights):
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


class Naive:
    """The next event after a history, under a rule that is set by hand."""

    def __init__(self, history, rule):
        self.rule, self.nodes, self.past, seen = rule, history.n_nodes, [], Counter()
        for event, members in past_of(history):
            seen.update(members)
            damped = {node: 1 / (1 + rule.damping * (seen[node] - 1)) for node in members}
            self.past.append((history.n_events - event, damped))

    def _fading(self, age, memory):
        return math.exp(-age / memory) if memory else 1.0

    def _by_memory(self, split, chances_with):
        if not self.rule.memories:
            return chances_with(self.rule.memory)
        memories, mixed = [*self.rule.memories, None], Counter()
        for memory, weight in zip(memories, split or [1] * len(memories), strict=True):
            for key, chance in chances_with(memory).items():
                mixed[key] += chance * weight / (sum(split) or len(memories))
        return mixed

    def _active(self, memory):
        weights = Counter()
        for age, members in self.past:
            for node, weight in members.items():
                weights[node] += weight * self._fading(age, memory)
        return _normalised(weights)

    def _partners(self, node, memory=None):
        weights = Counter()
        for age, members in self.past:
            if node in members and len(members) <= CROWD:
                for other in members.keys() - {node}:
                    weights[other] += self._fading(age, memory) / (len(members) - 1)
        return _normalised(weights)

    def _repeats(self, size, memory):
        weights = Counter()
        for age, members in self.past:
            if len(members) == size:
                weights[frozenset(members)] += min(members.values()) * self._fading(age, memory)
        return _normalised(weights)

    def next_member(self, so_far, is_crowd=False):
        """The chance of each pair of a source and a node."""
        rule, split = self.rule, self.rule.active_by_memory
        shares = {source: getattr(rule, source) for source in SOURCES[:4]}
        if is_crowd or not so_far:
            shares = {"anyone": rule.anyone, "active": rule.active}
            if rule.first_anyone is not None:
                shares = {"anyone": rule.first_anyone, "active": 1 - rule.first_anyone}
            split = rule.first_by_memory or split
        shares = defaultdict(
            float, {s: x * (1 - LAST_RESORT) for s, x in _normalised(shares).items()}
        )
        offers = Counter()
        for node in range(self.nodes):
            offers["anyone", node] = (shares["anyone"] + LAST_RESORT) / self.nodes
        for node, chance in self._by_memory(split, self._active).items():
            offers["active", node] = shares["active"] * chance
        for member in () if is_crowd else so_far:
            mixed = self._by_memory(
                rule.partner_by_memory, lambda m, s=member: self._partners(s, m)
            )
            for node, chance in mixed.items():
                offers["partner", node] += shares["partner"] * chance / len(so_far)
            for middle, first in self._partners(member).items():
                for node, second in self._partners(middle).items():
                    offers["closure", node] += shares["closure"] * first * second / len(so_far)
        return _normalised({key: x for key, x in offers.items() if key[1] not in so_far})

    def old_members(self, members, has_newcomers):
        """Their chance given their number, and the part of it in which a source found a node."""
        rule, share, split = self.rule, self.rule.repeat, self.rule.repeat_by_memory
        if has_newcomers and rule.repeat_with_newcomers is not None:
            share = rule.repeat_with_newcomers
        split = (has_newcomers and rule.with_newcomers_by_memory) or split
        repeats = self._by_memory(split, lambda memory: self._repeats(len(members), memory))
        total = share * repeats.get(frozenset(members), 0)
        parts = Counter({("repeat", node): total for node in members})
        for order in itertools.permutations(members):
            chance, found = 1 - share * bool(repeats), {}
            for place, node in enumerate(order):
                offers = self.next_member(order[:place])
                own = {key: x for key, x in offers.items() if key[1] == node}
                chance *= sum(own.values())
                found |= _normalised(own)
            total += chance
            for key, part in found.items():
                parts[key] += chance * part
        return total, parts
