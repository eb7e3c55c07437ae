"""The agents of a model, made in birth order and kept in step with its arrays."""

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
from mesa.agent import AgentSet

from hyperagents.core.living import Living, Pool
from hyperagents.core.log import (
    ENDINGS,
    HYPEREDGES,
    INCIDENCES,
    NODES,
    alive,
    old_hyperedges,
    old_nodes,
)
from hyperagents.core.parameters import show
from hyperagents.core.weights import NOTHING
from hyperagents.model.adjacency import Adjacency
from hyperagents.model.agents import HyperedgeAgent, HypergraphAgent, NodeAgent
from hyperagents.model.engine import Engine

if TYPE_CHECKING:
    from hyperagents.model.growth_model import GrowthModel

AGENT_BYTES = 450  # with Mesa's registers and the index of incidences


class Roster:
    """The agents of all nodes, or of all hyperedges."""

    def __init__(self, model: "GrowthModel", key: str, agent_class: type, base: type) -> None:
        if not (isinstance(agent_class, type) and issubclass(agent_class, base)):
            raise ValueError(f"{key} = {show(agent_class)} is not a subclass of {base.__name__}.")
        self.agent_class: Any = agent_class
        self.is_users = agent_class is not base
        self.by_index: list[Any] = []  # None for those that have retired
        self.all = model._agents_of_type(agent_class)

    def select(self, indices: Iterable[int]) -> AgentSet:
        return AgentSet([self.by_index[index] for index in indices], random=self.all.random)

    def defines(self, method: str) -> bool:
        """Whether the user's class has its own version of a hook."""
        inherited = (getattr(base, method) for base in (NodeAgent, HyperedgeAgent))
        return getattr(self.agent_class, method) not in inherited


class Population:
    """Makes no agent until it is woken. From then on `catch_up` follows the log."""

    def __init__(
        self, model: "GrowthModel", engine: Engine, node_class: type, hyperedge_class: type
    ) -> None:
        self._model, self._engine = model, engine
        self.nodes = Roster(model, "node_class", node_class, NodeAgent)
        self.hyperedges = Roster(model, "hyperedge_class", hyperedge_class, HyperedgeAgent)
        self.adjacency = Adjacency(engine)
        self.is_awake = self.is_event_open = False
        self.has_users_class = self.nodes.is_users or self.hyperedges.is_users
        self._next_event = 0  # the first whose agents may not exist yet
        # Those who left before a given start are never made, whatever their class.
        self._next_ending = engine.log.endings.counts.item(ENDINGS)
        self._given_events = engine.events
        self._new_fitness: dict[tuple[int, int], float] = {}  # set while an event was open
        self._doomed: list[tuple[int, int]] = []  # removed while an event was incomplete
        self._expected: tuple[Roster, float] | None = None
        self._hooks: deque[tuple[Any, ...]] = deque()
        self._is_catching_up = False
        self._affordable = 0  # agents that are known to fit in the budget

    def wake(self) -> None:
        if not self.is_awake:
            self.afford(0)
            self.is_awake = True
        self.catch_up()

    def catch_up(self) -> None:
        """Make and retire agents as the log says, and call their hooks, each exactly once.

        It goes on where an exception stopped it, and does nothing when an agent leads back here.
        """
        if self._is_catching_up:
            return
        self._is_catching_up = True
        try:
            while self._new_fitness and not self.is_event_open:
                (kind, index), fitness = self._new_fitness.popitem()
                self._engine.set_fitness(kind, index, fitness)
            self._make_committed()
            has_doomed = self._doomed and not self.is_event_open
            if has_doomed or self._next_ending < self._engine.log.endings.counts.item(ENDINGS):
                self._retire()
            while self._hooks:
                hook, *arguments = self._hooks.popleft()
                hook(*arguments)
        finally:
            self._is_catching_up = False

    def roster(self, kind: int) -> Roster:
        return self.nodes if kind == NODES else self.hyperedges

    def fitness(self, kind: int, index: int) -> float:
        return self._new_fitness.get((kind, index), self._engine.fitness(kind, index))

    def set_fitness(self, kind: int, index: int, fitness: float) -> None:
        if self.is_event_open:
            self._new_fitness[kind, index] = fitness
        else:
            self._engine.set_fitness(kind, index, fitness)

    def remove(self, kind: int, index: int) -> None:
        self._doomed.append((kind, index))
        if not self.is_event_open and self._next_event > self._engine.events:
            self._retire()
            self.catch_up()

    def check_budget(self) -> None:
        if len(self.nodes.by_index) + len(self.hyperedges.by_index) > self._affordable:
            self.afford(0)

    def make_newborns(self, time: float) -> None:
        """Make the agents of the open event so far, for a user's step to work with."""
        self._make(self.nodes, self._engine.log.counts[NODES], time)
        self._make(self.hyperedges, self._engine.log.counts[HYPEREDGES], time)

    def drop_newborns(self) -> None:
        log = self._engine.log
        self._doomed.clear()
        self._new_fitness.clear()
        self._cut(self.nodes, old_nodes(log))
        self._cut(self.hyperedges, old_hyperedges(log))

    def enrol(self, agent: HypergraphAgent) -> tuple[int, float]:
        """Give the agent that is being made its index and birth time."""
        if self._expected is None:
            raise ValueError(
                "Only the model makes nodes and hyperedges. Pass your class as node_class or "
                "hyperedge_class, and use event.add_node() or event.add_hyperedge() in a step."
            )
        (roster, time), self._expected = self._expected, None
        roster.by_index.append(agent)
        return len(roster.by_index) - 1, time

    def afford(self, events: int) -> None:
        """Check that the agents so far, and those of that many more events, fit in memory."""
        engine = self._engine
        present = int(alive(engine.log, NODES) + alive(engine.log, HYPEREDGES))
        may_shrink = engine.rule.has_departures or self.has_users_class
        agents = present + int(events * sum(engine.rule.growth_per_event[:2]) * (not may_shrink))
        engine.budget.check_memory(engine.array_bytes + agents * AGENT_BYTES, f"{agents:,} agents")
        engine.other_bytes = present * AGENT_BYTES
        self._affordable = int(engine.log.counts[NODES:INCIDENCES].sum()) + present // 64 + 256

    def _make_committed(self) -> None:
        log, last_event = self._engine.log, self._engine.events
        # Default agents that have come and gone unseen are never made.
        living = None
        is_unseen = not self.has_users_class or self._next_event <= self._given_events
        if is_unseen and log.endings.counts.item(ENDINGS):
            living = self.adjacency.living
        while self._next_event <= last_event:
            event = self._next_event
            time = log.times.item(event)
            self._make(self.nodes, log.nodes_after.item(event), time, living and living.nodes)
            total = log.hyperedges_after.item(event)
            self._make(self.hyperedges, total, time, living and living.hyperedges)
            if self.has_users_class:
                self._hooks.extend(self._hooks_of(event, living))
            self._next_event += 1

    def _retire(self) -> None:
        while self._doomed:
            self.adjacency.retire(*self._doomed[0])
            del self._doomed[0]
        log = self._engine.log
        rows = slice(self._next_ending, log.endings.counts.item(ENDINGS))
        columns = (log.endings.kind, log.endings.item, log.endings.time)
        for kind, item, time in zip(*(column[rows].tolist() for column in columns), strict=True):
            if kind != INCIDENCES:
                self._retire_agent(self.roster(kind), item, time)
            elif self.has_users_class:
                node = self.nodes.by_index[log.node_of[item]]
                hyperedge = self.hyperedges.by_index[log.hyperedge_of[item]]
                self._hooks += (node.on_leave, hyperedge), (hyperedge.on_leave, node)
            self._next_ending += 1

    def _retire_agent(self, roster: Roster, index: int, time: float) -> None:
        agent, roster.by_index[index] = roster.by_index[index], None
        if agent is not None:
            agent.retired = time
            mesa.Agent.remove(agent)
            self._hooks.append((agent.on_retire,))

    def _make(self, roster: Roster, total: int, time: float, living: Pool | None = None) -> None:
        while (index := len(roster.by_index)) < total:
            if living and living.place.item(index) == NOTHING:
                roster.by_index.append(None)
                continue
            self._expected = roster, time
            try:
                roster.agent_class(self._model)
                if self._expected:
                    name = roster.agent_class.__name__
                    raise ValueError(f"{name}.__init__ must call super().__init__(model).")
            except BaseException:
                self._expected = None
                self._cut(roster, index)
                raise

    def _cut(self, roster: Roster, total: int) -> None:
        for agent in roster.by_index[total:]:
            if hasattr(agent, "model"):
                mesa.Agent.remove(agent)
        del roster.by_index[total:]

    def _hooks_of(self, event: int, living: Living | None) -> list[tuple[Any, ...]]:
        log, nodes, hyperedges = self._engine.log, self.nodes.by_index, self.hyperedges.by_index

        def added(totals: Any) -> slice:
            return slice(totals[event - 1] if event else 0, totals[event])

        newborns = nodes[added(log.nodes_after)] + hyperedges[added(log.hyperedges_after)]
        hooks: list[tuple[Any, ...]] = [(agent.on_birth,) for agent in newborns if agent]
        rows = np.arange(*added(log.incidences_after).indices(len(log.node_of)))
        if living:
            rows = rows[living.incidences.place[rows] != NOTHING]
        for h, n in zip(log.hyperedge_of[rows].tolist(), log.node_of[rows].tolist(), strict=True):
            hooks += (nodes[n].on_join, hyperedges[h]), (hyperedges[h].on_join, nodes[n])
        return hooks

    def __getstate__(self) -> dict[str, Any]:
        if self.is_event_open:
            raise ValueError("A model can't be copied within a growth step. Use on_event.")
        return vars(self) | {"_is_catching_up": False}
