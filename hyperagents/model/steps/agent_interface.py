"""What a compiled step can do with a node or a hyperedge. It mirrors the agents' classes."""

import functools
import operator
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import overload, overload_attribute, overload_method, register_jitable

from hyperagents.core.attributes.coding import LARGEST_WHOLE
from hyperagents.core.compiling.backend import compiled_form
from hyperagents.core.compiling.intrinsics import INLINED
from hyperagents.core.log import HYPEREDGES, NODES, event_time
from hyperagents.model.steps import operations
from hyperagents.model.steps.event_types import AgentType, WorldType, load, loader, maker

# Options for what only reads and writes, and for what makes a list
LEAN: Any = {"jit_options": INLINED, "strict": False}
ALLOCATING: Any = {"jit_options": INLINED | {"_nrt": True}, "strict": False}

_across, _born, _count, _doom, _join, _leave, _neighbours, _set_code = (
    compiled_form(getattr(operations, name))
    for name in ("across", "born", "count", "doom", "join", "leave", "neighbours", "set_code")
)
_event_time = compiled_form(event_time)


def agent_type(given: Any) -> Any:
    """The type of an agent that may be None, or else None."""
    given = given.type if isinstance(given, types.Optional) else given
    return given if isinstance(given, AgentType) else None


def require(given: Any, kind: int) -> None:
    if not (agent := agent_type(given)) or agent.kind != kind:
        raise TypingError(f"A {'node' if kind == NODES else 'hyperedge'} is needed, not {given}.")


@register_jitable(**INLINED)
def number_of(agent: Any) -> int:
    if agent is None:
        raise ValueError("A choice gives None when there is nothing to choose.")
    return agent._tag - 1


@infer_getattr
class _WorldFields(AttributeTemplate):
    key = WorldType

    def generic_resolve(self, world: WorldType, name: str) -> Any:  # type: ignore[override]
        return world.field(name)[1] if name in world.contents.fields else None


@lower_getattr_generic(WorldType)
def _read_field(context: Any, builder: Any, world: WorldType, address: Any, name: str) -> Any:
    return load(context, builder, world, address, name)


def _property(name: str, kinds: tuple[int, ...], options: Any = LEAN) -> Any:
    """Registers a function that is given the agent's kind, and returns the property's code."""

    def register(code_for: Any) -> None:
        @overload_attribute(AgentType, name, **options)
        def resolve(agent: Any) -> Any:
            return code_for(agent.kind) if agent.kind in kinds else None

    return register


def _counting(kind: int) -> Any:
    return lambda agent: _count(agent._world, kind, number_of(agent))


def _listing(find: Any, kind: int, found_kind: int) -> Any:
    make = maker(AgentType, found_kind)

    def listed(agent: Any) -> Any:
        world = agent._world
        numbers = find(world, kind, number_of(agent))
        agents = [make(world, 0)] * len(numbers)
        for place in range(len(numbers)):
            agents[place] = make(world, numbers[place])
        return agents

    return listed


@register_jitable(**INLINED)
def _age(world: Any, kind: int, number: int) -> float:
    born = _born(world, kind, number)
    return _event_time(world.log) - born


_BOTH = NODES, HYPEREDGES
_property("index", _BOTH)(lambda kind: lambda agent: number_of(agent))
_property("born", _BOTH)(lambda kind: lambda agent: _born(agent._world, kind, number_of(agent)))
_property("age", _BOTH)(lambda kind: lambda agent: _age(agent._world, kind, number_of(agent)))
_property("degree", (NODES,))(_counting)
_property("size", (HYPEREDGES,))(_counting)
_property("hyperedges", (NODES,), ALLOCATING)(lambda kind: _listing(_across, kind, HYPEREDGES))
_property("members", (HYPEREDGES,), ALLOCATING)(lambda kind: _listing(_across, kind, NODES))
_property("neighbours", _BOTH, ALLOCATING)(lambda kind: _listing(_neighbours, kind, kind))


@overload_method(AgentType, "remove", **LEAN)
def _remove(agent: Any) -> Any:
    kind = agent.kind
    return lambda agent: _doom(agent._world, kind, number_of(agent))


def _moving(move: Any) -> Any:
    def resolve(node: Any, hyperedge: Any) -> Any:
        require(node, NODES)
        require(hyperedge, HYPEREDGES)
        return lambda node, hyperedge: move(node._world, number_of(node), number_of(hyperedge))

    return resolve


overload_method(AgentType, "join", **LEAN)(_moving(_join))
overload_method(AgentType, "leave", **LEAN)(_moving(_leave))


@overload(bool, **LEAN)
def _is_someone(agent: Any) -> Any:
    return (lambda agent: agent._tag != 0) if isinstance(agent, AgentType) else None


@overload(operator.not_, **LEAN)
def _is_no_one(agent: Any) -> Any:
    return (lambda agent: agent is None) if agent_type(agent) else None


@overload(operator.eq, **LEAN)
def _are_equal(one: Any, other: Any) -> Any:
    is_ours = isinstance(one, AgentType) and isinstance(other, AgentType)
    return (lambda one, other: one is other) if is_ours else None


@overload(operator.ne, **LEAN)
def _differ(one: Any, other: Any) -> Any:
    is_ours = isinstance(one, AgentType) and isinstance(other, AgentType)
    return (lambda one, other: one is not other) if is_ours else None


# Declared attributes


def value_type(agent: AgentType, name: str) -> Any:
    """None unless the attribute is declared."""
    if name not in agent.world.field(agent.attributes)[1].fields:
        return None
    example = agent.world.field(agent.attributes, name, 1)[1]
    return types.unicode_type if isinstance(example, types.Array) else example


@functools.cache
def reader(agent: AgentType, name: str) -> Any:
    values, labels = (loader(agent.attributes, name, 0, part) for part in ("values", "labels"))
    wanted = value_type(agent, name)

    @register_jitable(**INLINED)
    def code_of(agent: Any) -> Any:
        number = number_of(agent)
        return values(agent._world)[number]

    @register_jitable(**INLINED)
    def whole(agent: Any) -> Any:
        code = code_of(agent)
        if np.isnan(code):
            raise ValueError("The value is missing.")
        return np.int64(code)

    if wanted == types.unicode_type:
        return register_jitable(lambda agent: str(labels(agent._world)[whole(agent)]))
    if wanted == types.boolean:
        return register_jitable(**INLINED)(lambda agent: whole(agent) != 0)
    return whole if wanted == types.int64 else code_of


@infer_getattr
class _DeclaredAttributes(AttributeTemplate):
    key = AgentType

    def generic_resolve(self, agent: AgentType, name: str) -> Any:  # type: ignore[override]
        return value_type(agent, name)


@lower_getattr_generic(AgentType)
def _read_attribute(context: Any, builder: Any, agent: AgentType, value: Any, name: str) -> Any:
    function = context.typing_context.resolve_value_type(_registered(context, reader(agent, name)))
    signature = function.get_call_type(context.typing_context, (agent,), {})
    return context.get_function(function, signature)(builder, (value,))


def _registered(context: Any, function: Any) -> Any:
    context.refresh()
    return function


@overload_method(types.List, "get", prefer_literal=True, **ALLOCATING)
def _get_of_each(agents: Any, name: Any) -> Any:
    if not (isinstance(agents.dtype, AgentType) and isinstance(name, types.StringLiteral)):
        return None
    key = name.literal_value
    return lambda agents, name: [getattr(agent, key) for agent in agents]


def set_attribute(agent: Any, name: str, value: Any) -> None:
    """What `agent.name = value` becomes. numba's own way would cut 0.5 to 0 in silence."""


@overload(set_attribute, prefer_literal=True, **ALLOCATING)
def _set_attribute(agent: Any, name: Any, value: Any) -> Any:
    if not isinstance(name, types.StringLiteral):
        return None
    owner, key = agent_type(agent), name.literal_value
    if not owner or (wanted := value_type(owner, key)) is None:
        raise TypingError(f"A compiled step can set declared attributes only, and {key} is none.")
    table, labels = loader(owner.attributes, key, 0), loader(owner.attributes, key, 0, "labels")
    is_whole, is_flag = wanted == types.int64, wanted == types.boolean

    @register_jitable(**INLINED)
    def write(world: Any, number: int, code: float) -> None:
        if (is_whole and (abs(code) >= LARGEST_WHOLE or code != np.floor(code))) or (
            is_flag and code != 0 and code != 1
        ):
            raise ValueError("The value doesn't fit the attribute.")
        _set_code(world, table(world), number, code)

    def set_number(agent: Any, name: Any, value: Any) -> None:
        number = number_of(agent)
        write(agent._world, number, np.float64(value))

    def set_text(agent: Any, name: Any, value: Any) -> None:
        number = number_of(agent)
        for code, label in enumerate(labels(agent._world)):
            if label == value:
                return write(agent._world, number, float(code))
        raise ValueError("The text is new.")

    return set_text if wanted == types.unicode_type else set_number
