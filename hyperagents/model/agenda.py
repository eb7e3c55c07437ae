"""What is due between events: the agents' regular steps, and the actions that were scheduled."""

import heapq
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple


class _Action(NamedTuple):
    time: float
    turn: int  # those of one time are done in the order of scheduling
    act: Callable[[], object]
    agent: Any  # whose retirement cancels it
    event: int  # the open event that scheduled it, or 0


class Agenda:
    def __init__(
        self, step_agents: Callable[[], None], interval: float | None, clock: float
    ) -> None:
        self._step_agents = step_agents
        # As a ratio, so that the third step of 0.1 falls at 0.3 and not just after it
        self._interval = Fraction(str(interval)).as_integer_ratio() if interval else None
        self._steps = int(clock * self._interval[1] // self._interval[0]) if self._interval else 0
        self._actions: list[_Action] = []
        self._turns = 0

    def __bool__(self) -> bool:
        return bool(self._interval or self._actions)

    def add(self, time: float, act: Callable[[], object], agent: Any, event: int) -> None:
        self._turns += 1
        heapq.heappush(self._actions, _Action(time, self._turns, act, agent, event))

    def drop_those_of(self, event: int) -> None:
        self._actions = sorted(action for action in self._actions if action.event != event)

    def next_time(self) -> float:
        return min(self._next_step(), self._actions[0].time if self._actions else math.inf)

    def do_next(self) -> None:
        """At one time, actions come before the agents' steps."""
        if self._actions and self._actions[0].time <= self._next_step():
            action = heapq.heappop(self._actions)
            if action.agent is None or action.agent.retired is None:
                action.act()
        else:
            self._steps += 1
            self._step_agents()

    def _next_step(self) -> float:
        if not self._interval:
            return math.inf
        return (self._steps + 1) * self._interval[0] / self._interval[1]
