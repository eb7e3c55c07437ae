"""What we teach numba: functions that differ from their plain forms, and packed arguments."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.experimental import structref
from numba.extending import NativeValue, box, intrinsic, overload, unbox

from hyperagents.core.compiling.prefetch import prefetch
from hyperagents.core.compiling.vector_loop import each_place

INLINED: Any = {"_nrt": False, "forceinline": True, "error_model": "numpy"}


# Inlined before LLVM sees it, or the loop would not be vectorised.
@overload(each_place, jit_options=INLINED, strict=False, inline="always")
def _compile_each_place(length: Any) -> Callable[..., range]:
    return lambda length: range(length)


@overload(prefetch, jit_options=INLINED, strict=False)
def _compile_prefetch(array: Any, index: Any) -> Callable[..., None]:
    return lambda array, index: _llvm_prefetch(array, index)  # type: ignore[call-arg]


@intrinsic
def _llvm_prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type] + [cgutils.int32_t] * 3)
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        to_read, keep_close, is_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        builder.call(hint, [address, to_read, keep_close, is_data])
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


@structref.register
class PackedType(types.StructRef):
    pass


class Packed:
    """In compiled code, `Packed(arguments)` holds a tuple in the form that machine code uses."""

    has_compiled_form = True


structref.define_constructor(Packed, PackedType, ["arguments"])
_MEMORY = types.MemInfoPointer(types.voidptr)


# Python gets the bare memory. numba's own way would store the type in the machine code, and so
# import a user's module by the name that it once had.
@box(PackedType)
def _box_packed(kind: Any, value: Any, call: Any) -> Any:
    packed = cgutils.create_struct_proxy(kind)(call.context, call.builder, value=value)
    return call.box(_MEMORY, packed.meminfo)


@unbox(PackedType)
def _unbox_packed(kind: Any, memory: Any, call: Any) -> Any:
    packed = cgutils.create_struct_proxy(kind)(call.context, call.builder)
    packed.meminfo = call.unbox(_MEMORY, memory).value
    return NativeValue(packed._getvalue())
