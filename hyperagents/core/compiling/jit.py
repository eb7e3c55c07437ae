"""How the project uses numba: one source for both speeds, and a cache that can't go stale."""

import functools
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.experimental import structref
from numba.extending import register_jitable
from numpy.random import Generator

from hyperagents.core.compiling.interrupts import interrupts_held

Function = TypeVar("Function", bound=Callable[..., Any])
JITABLE_OPTIONS: Any = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_LOGGER = logging.getLogger("hyperagents")


def jitable(function: Function) -> Function:
    """Mark a function that is inlined into compiled callers and stays plain Python elsewhere.

    It must not allocate or return an array: reference counting is off, as it would cost more than
    a growth step.
    """
    return register_jitable(**JITABLE_OPTIONS)(function)


@register_jitable(_nrt=True)
def poisson(mean: float, rng: Generator) -> int:
    """`rng.poisson` for jitable functions. numba's version allocates."""
    return rng.poisson(mean)


def compiled(function: Function) -> Function:
    """Compile a function on its first call, and keep the result on disk.

    numba notices a change only in the function's own file. It names the cache after the function,
    so the name carries a digest of every file that holds compiled code.
    """
    function.__qualname__ += f"_{_source_digest()}"
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # neither the package's folder nor the user's can be written
        _NOTICE.outlook = "every run will repeat unless NUMBA_CACHE_DIR names a writable folder"
    return cast(Function, dispatcher)


def named(name: str) -> Callable[[Function], Function]:
    """Name a closure. Closures of one name would share a cache file and a linker symbol."""

    def rename(function: Function) -> Function:
        function.__qualname__ = f"{name}_{function.__name__}"
        return function

    return rename


def binder(function: Callable[..., Any], name: str, last_type: type = int) -> Callable[..., Any]:
    """Make a compiled `functools.partial` for a jitable function that leaves its last argument.

    Handing arrays and a Generator to compiled code takes 6 µs, and a bound call 0.2 µs.
    """

    @compiled
    @named(name)
    def pack(arguments: tuple[Any, ...]) -> Any:
        return _Packed(arguments)

    @compiled
    @named(name)
    def call(packed: Any, last: Any) -> Any:
        return function(*packed.arguments, last)

    def bind(*arguments: Any) -> Callable[[Any], Any]:
        packer = pack.compile((numba.typeof(arguments),))  # type: ignore[attr-defined]
        with interrupts_held():
            packed = packer(arguments)
        entry_point = call.compile((numba.typeof(packed), numba.typeof(last_type())))  # type: ignore[attr-defined]
        return functools.partial(entry_point, packed)

    return bind


@functools.cache
def _source_digest() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[2].rglob("*.py")))
    holding_compiled_code = (s for s in sources if b"hyperagents.core.compiling.jit" in s)
    return hashlib.sha256(b"".join(holding_compiled_code)).hexdigest()[:12]


class _CompilationNotice(event.Listener):
    """Says, once, why the first run pauses."""

    has_told = False
    outlook = "later runs won't repeat"

    def on_start(self, started: Any) -> None:
        is_ours = str(started.data["dispatcher"].py_func.__module__).startswith("hyperagents.")
        if is_ours and not self.has_told:
            self.has_told = True
            _LOGGER.warning("hyperagents: compiling, which %s", self.outlook)

    def on_end(self, ended: Any) -> None:
        pass


_NOTICE = _CompilationNotice()
event.register("numba:compile", _NOTICE)


@structref.register
class _PackedType(numba.types.StructRef):
    pass


class _Packed(structref.StructRefProxy):
    pass


structref.define_proxy(_Packed, _PackedType, ["arguments"])
