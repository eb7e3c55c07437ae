"""Applying events whose steps are compiled."""

import ctypes
import keyword
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from hyperagents.core.attributes.table import spare_changes
from hyperagents.core.compiling.jit import Binder, BoundCall
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.model_part import named_values
from hyperagents.model.steps.operations import CHANGES, DEPARTURES, DOOMED, NOTES, ROOM, World

if TYPE_CHECKING:
    from hyperagents.model.growth_model import GrowthModel

# A value of each type of attribute, from which compiled code learns the type
_EXAMPLES = {"number": 0.0, "whole": 0, "flag": False, "text": np.zeros(0)}


class CompiledSteps:
    """An event that fails is undone. If it lacked room, it gets more and is tried again.

    Otherwise it runs in Python. That raises the step's error with its line, or does what
    compiled code can't, such as giving an attribute a new text.
    """

    def __init__(self, model: "GrowthModel") -> None:
        self._model, self._engine = model, model.engine
        self._notes, self._doomed = np.zeros(1, NOTES), np.zeros((16, 2), np.int64)
        self._saved = np.zeros(3, np.uint64)  # the random stream, as the open event found it
        self._loop: Binder | None = None
        self._bound: tuple[list[Any], BoundCall] | None = None

    @property
    def names_used(self) -> set[str]:
        """The names after a dot, and the texts, anywhere in the steps."""
        return self._binder().code.attribute_names

    def load(self) -> Callable[[int], int]:
        engine = self._engine
        engine.living_index()
        values = self._model_values()
        tables = [one.labelled_table() for one in engine.attributes.values()]
        parts = [engine.log, self._doomed, *tables, *values.values()]
        if not self._bound or [*map(id, parts)] != [*map(id, self._bound[0])]:
            stream = _state_words(engine.rng)
            self._bound = parts, BoundCall(self._binder(), self._world(values), stream, self._saved)
        loop = self._bound[1].compiled(math.inf)
        assert loop is not None
        return loop

    def advance(self, last_event: int) -> None:
        """Apply at least one event, and at most those up to `last_event`."""
        engine, before = self._engine, self._engine.events
        engine.check_next_event()
        while engine.events == before:
            loop = self.load()
            try:
                loop(last_event)
            except Exception:
                lack = self._undo()
            else:
                return
            if lack == ROOM:
                engine.make_room(*self._wanted)
            elif lack == DEPARTURES:
                engine.allow_departures()
            elif lack == DOOMED:
                self._doomed = np.zeros((4 * len(self._doomed), 2), np.int64)
            elif lack == CHANGES:
                for one in self._full:
                    engine.make_room_for_changes(one, spare_changes(one.table) + 1)
            else:
                self._model.scheduler.apply_in_python()

    def _undo(self) -> int:
        """Returns what the event lacked. Notes how much, which rolling back would hide."""
        engine, lack = self._engine, int(self._notes[0]["lack"])
        reached = engine.log.counts[NODES:].copy()
        room = engine.rule.mechanism.room(engine.log, engine.indexes, engine.state)
        self._full = [one for one in engine.attributes.values() if not spare_changes(one.table)]
        engine.roll_back()
        # Twice what it has added, so that a huge event is tried only a few times
        self._wanted = (2 * (reached - engine.log.counts[NODES:]) + room + 1).tolist()
        self._notes[0] = 0, 0
        words, spare = _state_words(engine.rng)
        words[:], spare[:] = self._saved[:2], self._saved[2]
        return lack

    def _binder(self) -> Binder:
        if self._loop is None:
            from hyperagents.model.steps.compiled_loop import loop_of  # it imports numba

            self._loop = loop_of(self._model.rule)
        return self._loop

    def _world(self, model_values: dict[str, Any]) -> World:
        engine = self._engine
        attributes = (
            {
                one.name: (one.table, _EXAMPLES[one.coding.type])
                for one in engine.attributes.of_kind(kind)
                if _is_field(one.name)
            }
            for kind in (NODES, HYPEREDGES)
        )
        return World(
            *(engine.log, engine.indexes, engine.living_index(), engine.state, engine.rng),
            *(engine.capacity, self._notes, self._doomed, self._model.rule.parameter_tuple()),
            *(named_values(tuple(one), tuple(one.values())) for one in (model_values, *attributes)),
        )

    def _model_values(self) -> dict[str, Any]:
        """The numbers and arrays that a user's model holds, as far as the steps name them."""
        model = self._model
        found = {
            name: vars(model).get(name, getattr(type(model), name, None))
            for name in sorted(self.names_used - {"steps", "time"})  # Mesa's, which change
            if _is_field(name)
        }
        return {name: value for name, value in found.items() if _is_numeric(value)}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loop": None, "_bound": None}


def _is_field(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and not keyword.iskeyword(name)


def _is_numeric(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.dtype.kind in "biuf"
    return isinstance(value, int | float | np.number | np.bool_)


def _state_words(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Views of a PCG64's 128 bits of state, and of the half draw that it may have in hand.

    Compiled code has no other way to note where a stream stands. NumPy's struct is the address of
    those bits, followed by two 32-bit numbers.
    """
    address = rng.bit_generator.ctypes.state_address
    bits = ctypes.c_void_p.from_address(address).value or 0
    words = np.ctypeslib.as_array((ctypes.c_uint64 * 2).from_address(bits))
    spare = (ctypes.c_uint64 * 1).from_address(address + ctypes.sizeof(ctypes.c_void_p))
    if sorted(words.tolist()) != sorted(divmod(rng.bit_generator.state["state"]["state"], 2**64)):
        raise RuntimeError("Compiled steps don't work with this version of NumPy.")
    return words, np.ctypeslib.as_array(spare)
