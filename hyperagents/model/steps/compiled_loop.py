"""The loop over events whose steps are all compiled, a user's and the base rule's alike."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba.extending import overload

from hyperagents.core.compiling.frozen_code import freeze, plain_function
from hyperagents.core.compiling.jit import Binder, jitable
from hyperagents.core.log import EVENTS, INCIDENCES, event_time
from hyperagents.model.steps import event_interface  # noqa: F401  (it teaches numba)
from hyperagents.model.steps.agent_interface import LEAN
from hyperagents.model.steps.event_types import EventType, address_of, maker
from hyperagents.model.steps.operations import ROOM, World, end_the_doomed, give_up
from hyperagents.model.steps.phases import phases_of
from hyperagents.model.steps.rewriting import StepCompiler
from hyperagents.rules import Rule

Part = Callable[[World], None]

_EVENTS_A_CALL, _ROWS_A_CALL = 1 << 15, 1 << 20  # so that Ctrl-C is heard
_ADVICE = (
    "Keep to numbers, lists, comprehensions in square brackets and attributes declared with "
    "ha.Attribute, or leave out compiled=True."
)


def event_of(world: Any) -> Any:
    """Only compiled code calls it."""


def located(world: Any) -> Any:
    """Only compiled code calls it. It is written into its caller, whose memory it uses."""


event_of.has_compiled_form = located.has_compiled_form = True  # type: ignore[attr-defined]
_make_event = maker(EventType)
overload(event_of, **LEAN)(lambda world: lambda world: _make_event(world, 0))
overload(located, inline="always", **LEAN)(lambda world: lambda world: address_of(world))  # type: ignore[call-arg]


def loop_of(rule: Rule) -> Binder:
    mechanism = rule.underlying.mechanism
    phases = phases_of(mechanism, rule.opens_events)
    steps = [
        _base_part(phases.steps[step]) if step in phases.steps else _users_part(step)
        for step in rule.steps.values()
    ]
    # numba optimises a function again within each of its callers, so the loop calls these itself.
    begin, finish, pass_time = (
        phases.begin.py_func,
        phases.finish.py_func,
        mechanism.passing.py_func,
    )
    apply_steps = functools.reduce(_in_turn, steps) if steps else _no_steps
    may_end = bool({"leave", "remove"} & freeze(apply_steps).attribute_names)
    interface = _digest_of_interface()

    @jitable
    def grow(contents: World, stream: Any, saved: Any, last: int) -> int:
        log, indexes, living = contents.log, contents.indexes, contents.living
        state, rng, capacity = contents.state, contents.rng, contents.capacity
        world = located(contents)
        last = min(last, log.counts[EVENTS] + _EVENTS_A_CALL)
        last_row = log.counts[INCIDENCES] + _ROWS_A_CALL
        while interface and log.counts[EVENTS] < last and log.counts[INCIDENCES] < last_row:
            pass_time(log, indexes, state, rng, event_time(log))
            saved[0], saved[1], saved[2] = stream[0][0], stream[0][1], stream[1][0]
            if not begin(log, indexes, living, state, rng, capacity, 0):
                give_up(world, ROOM)
            apply_steps(world)
            if not finish(log, indexes, living, state, rng, capacity, 0):
                give_up(world, ROOM)
            if may_end:
                end_the_doomed(world)
        return log.counts[EVENTS]

    return Binder(grow, f"compiled {' '.join(rule.steps)}", advice=_ADVICE)


@functools.lru_cache(256)
def _base_part(binder: Binder) -> Part:
    phase = binder.py_func

    @jitable
    def base_part(world: World) -> None:
        if not phase(
            world.log, world.indexes, world.living, world.state, world.rng, world.capacity, 0
        ):
            give_up(world, ROOM)

    return base_part


def _users_part(step: Callable[..., None]) -> Part:
    step = plain_function(step)

    @jitable
    def users_part(world: World) -> None:
        step(event_of(world))

    # As in Python, dividing by 0 raises.
    users_part.users_options = {"pipeline_class": StepCompiler, "error_model": "python"}  # type: ignore[attr-defined]
    return users_part


@jitable
def _no_steps(world: World) -> None:
    pass


def _in_turn(first: Part, second: Part) -> Part:
    @jitable
    def in_turn(world: World) -> None:
        first(world)
        second(world)

    return in_turn


@functools.cache
def _digest_of_interface() -> np.int64:
    """Stored machine code holds what numba was taught, which the loop doesn't name."""
    package = Path(__file__).parents[2]
    files = [*package.glob("model/steps/*.py"), *package.glob("core/**/*.py")]
    sources = b"".join(file.read_bytes() for file in sorted(files))
    return np.int64(int(hashlib.sha256(sources).hexdigest()[:15], 16) | 1)
