"""numba's types for an event and its agents.

An event is the address of its `World`, and an agent is that address with a number. Neither owns
anything, so passing them on and putting them in lists counts no references.
"""

import functools
import hashlib
import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.imputils import impl_ret_borrowed, lower_builtin, lower_cast
from numba.extending import intrinsic, make_attribute_wrapper, register_model

from hyperagents.core.compiling.backend import spelt
from hyperagents.core.log import NODES


class WorldType(types.Type):
    """The address of a `World`. It has the same fields."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents
        # The linker goes by names, and numba's own for a tuple leaves out the fields.
        self.digest = hashlib.sha256(repr(spelt(contents)).encode()).hexdigest()[:12]
        super().__init__(f"World_{self.digest}")

    def field(self, *path: str | int) -> tuple[list[int], Any]:
        """The places along a path of names and numbers, and the type at its end."""
        places, found = [], self.contents
        for step in path:
            places.append(found.fields.index(step) if isinstance(step, str) else step)
            found = found.types[places[-1]]
        return places, found


class ViewType(types.Type):
    """Something that a step holds. It reaches the world through `_world`."""

    def __init__(self, world: WorldType, noun: str) -> None:
        self.world = world
        super().__init__(f"{noun}_{world.digest}")


class EventType(ViewType):
    def __init__(self, world: WorldType) -> None:
        super().__init__(world, "Event")


class ModelType(ViewType):
    def __init__(self, world: WorldType) -> None:
        super().__init__(world, "Model")


class AgentType(ViewType):
    """A node, a hyperedge or None. `_tag` is its number plus one, so an unset variable is None."""

    def __init__(self, world: WorldType, kind: int) -> None:
        self.kind = kind
        self.attributes = "node_attributes" if kind == NODES else "hyperedge_attributes"
        super().__init__(world, "Node" if kind == NODES else "Hyperedge")


@register_model(WorldType)
class _WorldModel(models.PrimitiveModel):
    def __init__(self, manager: Any, world: WorldType) -> None:
        super().__init__(manager, world, cgutils.voidptr_t)


class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, view: ViewType) -> None:
        super().__init__(manager, view, [("world", view.world), ("tag", types.int64)])


for _view in (EventType, ModelType, AgentType):
    register_model(_view)(_ViewModel)
    make_attribute_wrapper(_view, "world", "_world")
make_attribute_wrapper(AgentType, "tag", "_tag")


@intrinsic
def address_of(typing_context: Any, contents: Any) -> Any:
    """It is valid until the calling function returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(cgutils.alloca_once_value(builder, arguments[0]), cgutils.voidptr_t)

    return WorldType(contents)(contents), generate


def load(context: Any, builder: Any, world: WorldType, address: Any, *path: str | int) -> Any:
    places, found = world.field(*path)
    whole = builder.bitcast(address, context.get_value_type(world.contents).as_pointer())
    value = builder.load(cgutils.gep_inbounds(builder, whole, 0, *places))
    return impl_ret_borrowed(context, builder, found, value)


@functools.cache
def loader(*path: str | int) -> Any:
    """A function that reads one field of a world, however deep it lies."""

    @intrinsic
    def read(typing_context: Any, world: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return load(context, builder, world, arguments[0], *path)

        return world.field(*path)[1](world), generate

    return read


@functools.cache
def maker(view_type: type, *details: int) -> Any:
    """A function of a world and a number, which gives an event, a model or an agent."""

    @intrinsic
    def make(typing_context: Any, world: Any, number: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            view = cgutils.create_struct_proxy(signature.return_type)(context, builder)
            view.world, view.tag = arguments[0], builder.add(arguments[1], arguments[1].type(1))
            return view._getvalue()

        return view_type(world, *details)(world, types.int64), generate

    return make


def _tag(builder: Any, agent: Any) -> Any:
    return builder.extract_value(agent, 1)


@lower_builtin(operator.is_, AgentType, types.none)
def _is_none(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return cgutils.is_null(builder, _tag(builder, arguments[0]))


@lower_builtin(operator.is_, AgentType, AgentType)
def _is_same(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if signature.args[0] != signature.args[1]:
        return cgutils.false_bit
    return builder.icmp_signed("==", *(_tag(builder, agent) for agent in arguments))


def _is_same_optional(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    agent = next(one for one in signature.args if isinstance(one, AgentType))
    pairs = zip(arguments, signature.args, strict=True)
    agents = [context.cast(builder, value, given, agent) for value, given in pairs]
    return _is_same(context, builder, types.boolean(agent, agent), agents)


lower_builtin(operator.is_, AgentType, types.Optional)(_is_same_optional)
lower_builtin(operator.is_, types.Optional, AgentType)(_is_same_optional)


# A variable that is given None in one place and an agent in another is an Optional to numba.


@lower_cast(AgentType, types.Optional)
def _to_optional(context: Any, builder: Any, given: Any, wanted: Any, agent: Any) -> Any:
    optional = context.make_helper(builder, wanted)
    optional.data, optional.valid = agent, cgutils.is_not_null(builder, _tag(builder, agent))
    return optional._getvalue()


@lower_cast(types.Optional, AgentType)
def _from_optional(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    optional = context.make_helper(builder, given, value=value)
    is_valid = cgutils.as_bool_bit(builder, optional.valid)
    return builder.select(is_valid, optional.data, context.get_constant_null(wanted))
