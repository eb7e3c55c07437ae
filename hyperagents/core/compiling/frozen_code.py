"""A function with every function and constant that it uses, as they stand at one moment.

numba builds all of these into the machine code, and never notices when one changes. So we compile
copies of them, and name the result after a digest of them all. Old code then can't be mistaken for
new, on disk or in a notebook that has run a cell again.
"""

import dis
import enum
import functools
import hashlib
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"numpy", "numba", *sys.stdlib_module_names} - {"__main__"}
_PLAIN_VALUES = (bool, int, float, complex, str, bytes, type(None), np.dtype, np.generic, enum.Enum)

Convert = Callable[["FrozenCode"], Any]

_package_functions: dict[Any, "FrozenCode"] = {}  # they don't change while a process runs


def freeze(function: Any, callers: tuple[Any, ...] = ()) -> "FrozenCode":
    if function in _package_functions:
        return _package_functions[function]
    code = FrozenCode(function, callers)
    if not code.is_users:
        _package_functions[function] = code
    return code


def plain_function(function: Any) -> Any:
    """The Python function behind a compiled one."""
    return getattr(function, "py_func", function)


def is_users_code(code: Any) -> bool:
    """Whether a function or a class comes from outside the package."""
    return not str(code.__module__).startswith("hyperagents.")


class FrozenCode:
    """
    Attributes
    ----------
    digest
        It differs wherever the machine code might. Comments and line numbers don't count.
    is_users
        Whether any of the functions comes from outside the package.
    is_storable
        False if it uses an object that another process couldn't be sure is the same.
    attribute_names
        Every name and text in the user's functions. Any attribute that they use is among them.
    """

    def __init__(self, function: FunctionType, callers: tuple[Any, ...]) -> None:
        self.function, self._code = function, function.__code__
        self.never_allocates = hasattr(function, "never_allocates")
        self.is_users = self._is_watched = is_users_code(function)
        self.is_storable = True
        self._callers = (*callers, function)
        self._checks: list[Callable[[], bool]] = []
        self._facts: list[Any] = [self.is_users, self.never_allocates, _essence(self._code)]

        names, self._attributes = _names_used(self._code)
        self.attribute_names: set[str] = set()
        if self.is_users:
            constants = (step.argval for step in _instructions(self._code))
            self.attribute_names = {one for one in constants if isinstance(one, str)}
        namespace = function.__globals__
        self._watch(getattr, function, "__code__")
        self._globals = {n: self._read(dict.get, namespace, n) for n in names if n in namespace}
        self._cells = [self._read(getattr, c, "cell_contents") for c in function.__closure__ or ()]
        self._defaults = self._read(getattr, function, "__defaults__")
        self.digest = hashlib.sha256(repr(self._facts).encode()).hexdigest()

    def is_current(self) -> bool:
        """Whether the functions and constants are still the ones that were frozen."""
        return not self._checks or all(check() for check in self._checks)

    def copy(self, name: str, convert: Convert) -> FunctionType:
        """The function as it was. `convert` gives what it is to call in place of each function."""
        namespace = {key: _thawed(value, convert) for key, value in self._globals.items()}
        namespace["__name__"] = __name__  # numba imports this module when it loads the code
        cells = tuple(CellType(_thawed(value, convert)) for value in self._cells)
        copy = FunctionType(self._code, namespace, None, _thawed(self._defaults, convert), cells)
        copy.__qualname__ = name
        return copy

    def _read(self, get: Callable[[Any, str], Any], owner: Any, name: str) -> Any:
        self._facts.append(name)
        return self._frozen(self._watch(get, owner, name))

    def _watch(self, get: Callable[[Any, str], Any], owner: Any, name: str) -> Any:
        value = get(owner, name)
        if self._is_watched:
            self._checks.append(lambda: get(owner, name) is value)
        return value

    def _frozen(self, value: Any) -> Any:
        """Note what tells a value from others, and return it in a form that can't change."""
        if isinstance(value, _PLAIN_VALUES):
            self._facts.append((type(value).__name__, repr(value)))
        elif isinstance(value, tuple):
            self._facts.append((getattr(value, "_fields", ()), len(value)))
            return _same_kind(value, [self._frozen(item) for item in value])
        elif isinstance(value, np.ndarray):
            return self._frozen_array(value)
        elif isinstance(value, ModuleType) and not _is_library(value.__name__):
            return self._frozen_module(value)
        elif _is_followed(plain_function(value)):
            return self._frozen_function(plain_function(value))
        elif name := _lasting_name(value):
            self._facts.append(name)
        else:
            self._facts.append(id(value))
            self.is_storable = False
        return value

    def _frozen_array(self, array: np.ndarray) -> np.ndarray:
        contents = array.tobytes()
        self._facts.append((repr(array.dtype), array.shape, hashlib.sha256(contents).hexdigest()))
        self._checks.append(lambda: array.tobytes() == contents)
        return array.copy()

    def _frozen_module(self, module: ModuleType) -> "_Module":
        callers, self._callers = self._callers, (*self._callers, module)
        names = [] if module in callers else [n for n in self._attributes if hasattr(module, n)]
        frozen = _Module({name: self._read(getattr, module, name) for name in names})
        self._callers = callers
        return frozen

    def _frozen_function(self, function: FunctionType) -> Any:
        if function in self._callers:  # numba refuses such a call, and says so
            self._facts.append(self._callers.index(function))
            return function
        callee = freeze(function, self._callers)
        self._facts.append(callee.digest)
        self._checks += callee._checks
        self.is_users |= callee.is_users
        self.attribute_names |= callee.attribute_names
        self.is_storable &= callee.is_storable
        return callee


class _Module(dict[str, Any]):
    """The names that a function takes from a module."""


def _thawed(value: Any, convert: Convert) -> Any:
    if isinstance(value, FrozenCode):
        return convert(value)
    if isinstance(value, tuple):
        return _same_kind(value, [_thawed(item, convert) for item in value])
    if isinstance(value, _Module):
        module = ModuleType("frozen")
        vars(module).update({name: _thawed(item, convert) for name, item in value.items()})
        return module
    return value


def _same_kind(original: tuple[Any, ...], items: list[Any]) -> tuple[Any, ...]:
    return getattr(original, "_make", tuple)(items)


def _is_library(module: Any) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _is_followed(value: Any) -> bool:
    """Whether numba compiles this function from its Python code."""
    return (
        isinstance(value, FunctionType)
        and not _is_library(value.__module__)
        and not hasattr(value, "has_compiled_form")
    )


def _lasting_name(value: Any) -> Any:
    """What identifies a module, class or function in every process, or None."""
    if isinstance(value, enum.EnumType):
        return repr(list(value))
    if isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields"):
        return value.__name__, value._fields, getattr(value, "_field_defaults", None)
    if isinstance(value, ModuleType | np.ufunc):
        return value.__name__
    module = getattr(value, "__module__", None)
    is_known = _is_library(module) or hasattr(value, "has_compiled_form")
    return (module, value.__qualname__) if is_known and hasattr(value, "__qualname__") else None


def _essence(constant: Any) -> Any:
    """A code object or one of its constants, without its place in the file."""
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    if not isinstance(constant, CodeType):
        return constant
    parts = ("code", "exceptiontable", "argcount", "flags", "names", "varnames", "freevars")
    return [getattr(constant, f"co_{part}") for part in parts], [*map(_essence, constant.co_consts)]


@functools.lru_cache(1024)
def _names_used(code: CodeType) -> tuple[list[str], list[str]]:
    """The globals that a function reads, and the attributes."""
    used = [(step.opname, step.argval) for step in _instructions(code)]
    attributes = {name for op, name in used if op in ("LOAD_ATTR", "LOAD_METHOD")}
    return sorted({name for op, name in used if op == "LOAD_GLOBAL"}), sorted(attributes)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
