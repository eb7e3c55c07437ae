"""The event that a user's own growth step works on."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.random import Generator

from hyperagents.core import log
from hyperagents.core.compiling.interrupts import interrupts_held
from hyperagents.core.indexes.index_set import update_indexes, weights_of
from hyperagents.core.indexes.living import choose_living, is_member
from hyperagents.core.indexes.weights import fitness_bound
from hyperagents.core.log import NOTHING
from hyperagents.core.parameters import show
from hyperagents.model.agents.classes import HyperedgeAgent, HypergraphAgent, NodeAgent
from hyperagents.model.agents.roster import Roster
from hyperagents.rules.event_checks import check_rows

if TYPE_CHECKING:
    from hyperagents.model.growth_model import GrowthModel

Item = TypeVar("Item")
_TRIALS = 200  # of choosing and accepting by fitness, before every agent is weighed


class Event:
    """One event, while its steps are applied.

    All that a step reads (choices, degrees, sizes, members) is the state from before the event.
    What it adds takes effect when the last step has ended. If a step raises, nothing does.

    Attributes
    ----------
    model, number, time
        The model, the event's number from 1, and its model time.
    """

    def __init__(self, model: "GrowthModel") -> None:
        self.model = model
        self._engine, self._population = model.engine, model.population
        self.number, self.time = self._engine.events + 1, self._engine.next_time()

    @property
    def rng(self) -> Generator:
        """The random stream of the structure. Draw from it, so that agents don't affect it."""
        return self._engine.rng

    @property
    def newcomer(self) -> NodeAgent | None:
        """The first node that this event has added, if any."""
        return _at(self._population.nodes, log.newcomer(self._engine.log))

    @property
    def new_hyperedges(self) -> list[HyperedgeAgent]:
        """The hyperedges that this event has added so far."""
        return self._population.hyperedges.by_index[log.old_hyperedges(self._engine.log) :]

    def choose_node(self, *, preferential: bool = False) -> NodeAgent | None:
        """An old node, by its fitness and, if preferential, its degree, or None."""
        return self._choose_old(log.NODES, preferential)

    def choose_hyperedge(self, *, preferential: bool = False) -> HyperedgeAgent | None:
        """An old hyperedge, by its fitness and, if preferential, its size, or None."""
        return self._choose_old(log.HYPEREDGES, preferential)

    def choose(
        self, items: Iterable[Item], weight: Callable[[Item], float] | None = None
    ) -> Item | None:
        """One of the items, uniformly or in proportion to `weight(item)`. None if none can be.

        Agents born in this event are passed over. The time taken grows with the number of items.
        """
        candidates = [item for item in items if not self._is_newborn(item)]
        weights = [1.0 if weight is None else weight(item) for item in candidates]
        for value in weights:
            if not 0 <= value < math.inf:
                raise ValueError(f"The weight {show(value)} is not a finite number, 0 or more.")
        sums = list(itertools.accumulate(map(float, weights)))
        if not sums or sums[-1] == 0:
            return None
        return candidates[bisect.bisect(sums, self.rng.random() * sums[-1])]

    def add_node(self) -> NodeAgent:
        self._check_open()
        self._engine.make_room(nodes=1)
        return self._agent(self._population.nodes, log.add_node(self._engine.log))

    def add_hyperedge(self, members: Iterable[NodeAgent] = ()) -> HyperedgeAgent:
        """Add a hyperedge of these nodes. A node that is named twice counts once."""
        self._check_open()
        self._engine.make_room(hyperedges=1)
        hyperedge = self._agent(self._population.hyperedges, log.add_hyperedge(self._engine.log))
        for node in members:
            self.join(node, hyperedge)
        return hyperedge

    def join(self, node: NodeAgent, hyperedge: HyperedgeAgent) -> None:
        """Let a node enter a hyperedge, unless it is a member."""
        self._check_open()
        population = self._population
        _check_agent(node, population.nodes, "a node")
        _check_agent(hyperedge, population.hyperedges, "a hyperedge")
        if not self._is_old_member(node, hyperedge):
            self._engine.make_room(incidences=1)
            log.add_incidence(self._engine.log, hyperedge.index, node.index)

    def _is_old_member(self, node: NodeAgent, hyperedge: HyperedgeAgent) -> bool:
        if self._is_newborn(hyperedge) or self._is_newborn(node):
            return False
        living = self._engine.living()
        return is_member(living, self._engine.log, node.index, hyperedge.index)

    def _is_newborn(self, item: Any) -> bool:
        if isinstance(item, NodeAgent):
            return item.index >= log.old_nodes(self._engine.log)
        return isinstance(item, HyperedgeAgent) and item.index >= log.old_hyperedges(
            self._engine.log
        )

    def _choose_old(self, kind: int, preferential: bool) -> Any:
        engine, population = self._engine, self._population
        roster, living = population.roster(kind), engine.living()
        weights = weights_of(engine.indexes, kind)
        top = 1.0 if weights is None else fitness_bound(weights)
        for _ in range(_TRIALS):
            index = choose_living(living, engine.log, kind, preferential, self.rng.random())
            if index == NOTHING:
                return None
            fitness = 1.0 if weights is None else weights.fitness[index]
            if fitness == top or self.rng.random() * top < fitness:
                return roster.by_index[index]
        assert weights is not None
        shares = population.adjacency.shares(kind, preferential)
        sums = np.cumsum(shares * weights.fitness[: len(shares)])
        if sums[-1] == 0:
            return None
        return roster.by_index[np.searchsorted(sums, self.rng.random() * sums[-1], side="right")]

    def _agent(self, roster: Roster, index: int) -> Any:
        self._population.make_newborns(self.time)
        return roster.by_index[index]

    def _check_open(self) -> None:
        if self.number != self._engine.events + 1 or not self.model.scheduler.is_running:
            raise ValueError(f"Event {self.number} is over. Change it only during its own steps.")


def apply_steps(model: "GrowthModel") -> None:
    """Apply one event in plain Python, built-in steps and users' alike: all of it or nothing."""
    engine, population, event = model.engine, model.population, Event(model)
    mechanism, stream_state = engine.rule.mechanism, engine.rng.bit_generator.state
    population.is_event_open = True
    try:
        engine.living()  # at every event, or its order would depend on who looks
        update_indexes(engine.indexes, engine.log)
        engine.make_room_for_event()
        mechanism.open_event(engine.log, engine.indexes, engine.state, engine.rng)
        for step in model.rule.steps.values():
            if step in mechanism.steps.values():
                engine.make_room_for_event()
                step(engine.log, engine.indexes, engine.state, engine.rng)
            else:
                population.make_newborns(event.time)
                step(event)
        log.drop_repeated_incidences(engine.log)
        if mechanism.is_users:
            check_rows(engine.log, engine.indexes._replace(living=engine.living()))
        engine.make_room_for_event()
    except BaseException:
        log.roll_back(engine.log)
        population.drop_newborns()
        engine.rng.bit_generator.state = stream_state
        raise
    finally:
        population.is_event_open = False
    with interrupts_held() if engine.rule.has_departures else nullcontext():
        mechanism.close_event(engine.log, engine.indexes, engine.state, engine.rng)
        log.commit(engine.log)


def _at(roster: Roster, index: int) -> Any:
    return roster.by_index[index] if index < len(roster.by_index) else None


def _check_agent(agent: Any, roster: Roster, role: str) -> None:
    if not isinstance(agent, HypergraphAgent) or _at(roster, agent.index) is not agent:
        hint = " A choice gives None when there is nothing to choose." if agent is None else ""
        raise ValueError(f"{show(agent)} is not {role} of this model, or has retired.{hint}")
