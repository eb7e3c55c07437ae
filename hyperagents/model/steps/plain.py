"""Applying events whose steps run in plain Python."""

from types import FunctionType
from typing import TYPE_CHECKING, Any

from hyperagents.core.compiling.jit import Binder, BoundCall
from hyperagents.model.event import Event
from hyperagents.model.steps.phases import phases_of

if TYPE_CHECKING:
    from hyperagents.model.growth_model import GrowthModel


class PlainSteps:
    """The user's steps are called as they are. The base rule's are compiled once that pays."""

    def __init__(self, model: "GrowthModel") -> None:
        self._model, self._engine, self._population = model, model.engine, model.population
        self._steps = list(model.rule.steps.values())
        self._phases = phases_of(self._engine.rule.mechanism, model.rule.opens_events)
        self._calls: dict[Binder, BoundCall] = {}
        self._log: Any = None  # that the calls are bound to

    def apply_event(self) -> None:
        """All of it or nothing."""
        engine, population, phases = self._engine, self._population, self._phases
        population.check_budget()
        event, stream_state = Event(self._model), engine.rng.bit_generator.state
        before, engine.time = engine.time, event.time
        population.open_event = event
        try:
            self._run(phases.begin)
            engine.is_living_current = True
            for step in self._steps:
                if isinstance(step, FunctionType) and step in phases.steps:
                    self._run(phases.steps[step])
                else:
                    population.make_newborns(event.time)
                    step(event)
            self._run(phases.finish)
        except BaseException:
            if engine.events < event.number:  # or else Ctrl-C came just after it
                engine.roll_back()
                population.drop_newborns()
                self._model.scheduler.agenda.drop_those_of(event.number)
                engine.rng.bit_generator.state = stream_state
            raise
        finally:
            population.open_event, engine.time, engine.is_living_current = None, before, False

    def _run(self, phase: Binder) -> None:
        while True:
            if self._log is not self._engine.log:
                self._bind()
            call = self._calls[phase]
            if (call.direct or call)(0):
                return
            self._engine.make_room_for_event()

    def _bind(self) -> None:
        engine, phases = self._engine, self._phases
        living = engine.living_index()
        arguments = engine.log, engine.indexes, living, engine.state, engine.rng, engine.capacity
        variant = [index is None for index in engine.indexes]
        binders = phases.begin, *phases.steps.values(), phases.finish
        self._calls = {one: BoundCall(one, *arguments, variant=variant) for one in binders}
        self._log = engine.log

    def __getstate__(self) -> dict[str, Any]:
        phases = self._engine.rule.mechanism, self._model.rule.opens_events
        return vars(self) | {"_calls": {}, "_log": None, "_phases": phases}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _phases=phases_of(*state["_phases"]))
