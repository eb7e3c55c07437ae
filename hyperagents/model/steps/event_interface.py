"""What a compiled step can do with its event and the model. It mirrors `Event`."""

from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import overload_attribute, overload_method, register_jitable

from hyperagents.core import log
from hyperagents.core.attributes.table import choose_by_value
from hyperagents.core.compiling.backend import compiled_form
from hyperagents.core.compiling.intrinsics import INLINED
from hyperagents.core.log import EVENTS, HYPEREDGES, INCIDENCES, NODES, NOTHING
from hyperagents.model.steps import choosing, operations
from hyperagents.model.steps.agent_interface import (
    ALLOCATING,
    LEAN,
    agent_type,
    number_of,
    require,
    value_type,
)
from hyperagents.model.steps.event_types import AgentType, EventType, ModelType, load, loader, maker

_add_hyperedge, _add_member, _add_node, _count, _fitness, _is_alive = (
    compiled_form(getattr(operations, name))
    for name in ("add_hyperedge", "add_member", "add_node", "count", "fitness", "is_alive")
)
_choose_old, _pick, _choose_by_value = map(
    compiled_form, (choosing.choose_old, choosing.pick, choose_by_value)
)
_alive, _committed, _event_time = map(compiled_form, (log.alive, log.committed, log.event_time))
_node, _hyperedge, _model = maker(AgentType, NODES), maker(AgentType, HYPEREDGES), maker(ModelType)
_LITERAL = LEAN | {"prefer_literal": True}


@register_jitable(**INLINED)
def _first_new(world: Any, kind: int) -> int:
    return np.int64(_committed(world.log, kind))  # type: ignore[return-value]


@register_jitable(**INLINED)
def _total(world: Any, kind: int) -> int:
    return world.log.counts[kind]


def _newcomer(view: Any) -> Any:
    first = _first_new(view._world, NODES)
    return _node(view._world, first if first < _total(view._world, NODES) else NOTHING)


def _new_hyperedges(view: Any) -> Any:
    numbers = range(_first_new(view._world, HYPEREDGES), _total(view._world, HYPEREDGES))
    return [_hyperedge(view._world, number) for number in numbers]


def _living(kind: int) -> Any:
    make = maker(AgentType, kind)

    def living(view: Any) -> Any:
        world = view._world
        return [make(world, n) for n in range(_total(world, kind)) if _is_alive(world, kind, n)]

    return living


def _property(view_type: type, name: str, code: Any, options: Any = LEAN) -> None:
    overload_attribute(view_type, name, **options)(lambda view: code)


_property(EventType, "number", lambda view: view._world.log.counts[EVENTS] + 1)
_property(EventType, "time", lambda view: _event_time(view._world.log))
_property(EventType, "model", lambda view: _model(view._world, 0))
_property(EventType, "newcomer", _newcomer)
_property(EventType, "new_hyperedges", _new_hyperedges, ALLOCATING)
_property(ModelType, "clock", lambda view: _event_time(view._world.log))
_property(ModelType, "n_nodes", lambda view: _alive(view._world.log, NODES))
_property(ModelType, "n_hyperedges", lambda view: _alive(view._world.log, HYPEREDGES))
_property(ModelType, "n_incidences", lambda view: _alive(view._world.log, INCIDENCES))
_property(ModelType, "nodes", _living(NODES), ALLOCATING)
_property(ModelType, "hyperedges", _living(HYPEREDGES), ALLOCATING)


def _path(view: Any, name: str) -> tuple[str, ...]:
    """Where the world has what a view hands on as it is."""
    if name == "rule" or (name == "rng" and isinstance(view, EventType)):
        return (name,)
    is_given = isinstance(view, ModelType) and name in view.world.field("model_values")[1].fields
    return ("model_values", name) if is_given else ()


def _hand_on_fields(view_type: type) -> None:
    @infer_getattr
    class Fields(AttributeTemplate):
        key = view_type

        def generic_resolve(self, view: Any, name: str) -> Any:  # type: ignore[override]
            return view.world.field(*path)[1] if (path := _path(view, name)) else None

    @lower_getattr_generic(view_type)
    def read(context: Any, builder: Any, view: Any, value: Any, name: str) -> Any:
        address = builder.extract_value(value, 0)
        return load(context, builder, view.world, address, *_path(view, name))


_hand_on_fields(EventType)
_hand_on_fields(ModelType)


def _finding(kind: int) -> Any:
    make = maker(AgentType, kind)

    def find(model: Any, index: Any) -> Any:
        if not _is_alive(model._world, kind, index):
            raise ValueError("There is no such agent.")
        return make(model._world, index)

    return lambda model, index: find if isinstance(index, types.Integer) else None


overload_method(ModelType, "node", **LEAN)(_finding(NODES))
overload_method(ModelType, "hyperedge", **LEAN)(_finding(HYPEREDGES))


# Changes


@overload_method(EventType, "add_node", **LEAN)
def _adding_node(event: Any) -> Any:
    return lambda event: _node(event._world, _add_node(event._world))


@overload_method(EventType, "add_hyperedge", **ALLOCATING)
def _adding_hyperedge(event: Any, members: Any = None) -> Any:
    if members is None or (isinstance(members, types.BaseTuple) and not len(members)):
        return lambda event, members=None: _hyperedge(event._world, _add_hyperedge(event._world))
    require(getattr(members, "dtype", members), NODES)

    def add(event: Any, members: Any = None) -> Any:
        hyperedge = _add_hyperedge(event._world)
        for node in members:
            _add_member(event._world, number_of(node), hyperedge)
        return _hyperedge(event._world, hyperedge)

    return add


@overload_method(EventType, "join", **LEAN)
def _joining(event: Any, node: Any, hyperedge: Any) -> Any:
    return lambda event, node, hyperedge: node.join(hyperedge)


@overload_method(EventType, "leave", **LEAN)
def _leaving(event: Any, node: Any, hyperedge: Any) -> Any:
    return lambda event, node, hyperedge: node.leave(hyperedge)


# Choices. `rewriting` turns each call of a step into these, which `Chooser` has too.


def _table_of(agent: AgentType, by: Any, *path: str) -> Any:
    if not isinstance(by, types.StringLiteral):
        raise TypingError("Write the attribute's name in the call, as in by='appeal'.")
    if value_type(agent, by.literal_value) in (None, types.unicode_type):
        raise TypingError(f"by = {by.literal_value!r} is no numeric attribute.")
    return loader(agent.attributes, by.literal_value, 0, *path)


def _weights_of(kind: int) -> Any:
    return loader("indexes", "node_weights" if kind == NODES else "hyperedge_weights")


@overload_method(EventType, "_propose", **_LITERAL)
def _proposing(event: Any, kind: Any, preferential: Any, by: Any) -> Any:
    if not isinstance(kind, types.IntegerLiteral):
        return None
    own = kind.literal_value
    make, weights = maker(AgentType, own), _weights_of(own)
    table = None if by == types.none else _table_of(AgentType(event.world, own), by)

    def by_fitness(event: Any, kind: Any, preferential: Any, by: Any) -> Any:
        world, prefers = event._world, bool(preferential)
        return make(
            world, _choose_old(world.log, world.living, weights(world), own, prefers, world.rng)
        )

    def by_value(event: Any, kind: Any, preferential: Any, by: Any) -> Any:
        world = event._world
        if preferential:
            raise ValueError("Choose by an attribute or preferentially.")
        return make(world, _choose_by_value(table(world), world.log, world.living, world.rng))  # type: ignore[misc]

    return by_value if table else by_fitness


@overload_method(EventType, "_share", **_LITERAL)
def _sharing(event: Any, agent: Any, preferential: Any, by: Any) -> Any:
    kind, weights = agent.kind, _weights_of(agent.kind)
    if by != types.none:
        values = _table_of(agent, by, "values")
        return lambda event, agent, preferential, by: values(event._world)[number_of(agent)]

    def share(event: Any, agent: Any, preferential: Any, by: Any) -> Any:
        count = _count(event._world, kind, number_of(agent)) if preferential else 1
        return _fitness(weights(event._world), number_of(agent)) * count

    return share


@overload_method(EventType, "_everyone", prefer_literal=True, **ALLOCATING)
def _listing_everyone(event: Any, kind: Any) -> Any:
    if not isinstance(kind, types.IntegerLiteral):
        return None
    if kind.literal_value == NODES:
        return lambda event, kind: event.model.nodes
    return lambda event, kind: event.model.hyperedges


@overload_method(EventType, "_old", **ALLOCATING)
def _passing_over_newborn(event: Any, items: Any) -> Any:
    if not (agent := agent_type(getattr(items, "dtype", None))):
        return lambda event, items: [item for item in items]  # noqa: C416
    kind = agent.kind

    def copied(event: Any, items: Any) -> Any:
        first_new = _first_new(event._world, kind)
        return [item for item in items if item is None or item._tag <= first_new]

    def shared_if_all_old(event: Any, items: Any) -> Any:
        first_new = _first_new(event._world, kind)
        for item in items:
            if item._tag > first_new:
                return [item for item in items if item._tag <= first_new]
        return items

    return shared_if_all_old if items == types.List(agent) else copied


@overload_method(EventType, "_blank", **ALLOCATING)
def _making_blank(event: Any, length: Any) -> Any:
    return lambda event, length: np.empty(length)


@overload_method(EventType, "_checked", **LEAN)
def _checking(event: Any, weight: Any, at_most: Any) -> Any:
    def checked(event: Any, weight: Any, at_most: Any) -> float:
        if not 0 <= weight < np.inf or weight > at_most:
            raise ValueError("The weight is not valid.")
        return np.float64(weight)

    return checked


@overload_method(EventType, "_at", **ALLOCATING)
def _taking(event: Any, items: Any, place: Any) -> Any:
    if not isinstance(items.dtype, AgentType):
        return lambda event, items, place: None if place == NOTHING else items[place]
    make = maker(AgentType, items.dtype.kind)
    return lambda event, items, place: items[place] if place >= 0 else make(event._world, NOTHING)


@overload_method(EventType, "_draw", **LEAN)
def _drawing(event: Any, weights: Any) -> Any:
    if isinstance(weights, types.Integer):  # so many equal ones
        return lambda event, weights: int(event.rng.random() * weights) if weights else NOTHING
    return lambda event, weights: _pick(weights, event.rng)


@overload_method(EventType, "_pick", **ALLOCATING)
def _picking(event: Any, items: Any, weights: Any) -> Any:
    return lambda event, items, weights: event._at(items, event._draw(weights))
