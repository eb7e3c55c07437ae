"""A user's own parts, measures, models and agents, which a scenario names as `module:Name`."""

import hashlib
import importlib
import inspect
import runpy
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hyperagents.core.model_part import SCENARIO_MODULE_PREFIX, ModelPart
from hyperagents.core.parameters import show, suggest

CODE_KEYS = (
    *("rule.kind", "arrivals.kind", "dynamics.kind", "measure.what"),
    *("model.class", "model.node_class", "model.hyperedge_class"),
)


def names_code(value: Any) -> bool:
    return isinstance(value, str) and ":" in value


def keywords_of(function: Callable[..., Any]) -> list[str]:
    return [
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    ]


class Code:
    """The code of one scenario. A module is a file in `folder`, or else an installed one."""

    def __init__(self, folder: Path, is_allowed: bool) -> None:
        self._folder, self._is_allowed = folder.resolve(), is_allowed
        self._modules: dict[str, dict[str, Any]] = {}
        self._objects: dict[str, Any] = {}
        self.digests: dict[str, str] = {}  # to tell later whether the code has changed
        self.rules: dict[str, str] = {}  # the settings of parts that were given as objects

    def name(self, given: Any) -> str:
        """A unique name for a class, function or rule that a table holds as a Python object."""
        for name, known in self._objects.items():
            if known is given:
                return name
        name = f"python:{getattr(given, '__name__', type(given).__name__)}"
        if name in self._objects:
            name += f"_{len(self._objects) + 1}"
        self._objects[name] = given
        self.digests[name] = secrets.token_hex(8)  # there is no file to compare, so none is equal
        if isinstance(given, ModelPart):
            self.rules[name] = repr(given.to_table())
        return name

    def load(self, key: str, name: Any) -> Any:
        if isinstance(name, str) and name in self._objects:
            return self._objects[name]
        module, _, attribute = str(name).partition(":")
        module = module.removesuffix(".py")
        if not all(part.isidentifier() for part in (*module.split("."), attribute)):
            raise ValueError(f'{key} = {show(name)} is not valid: name code as "module:Name".')
        if not self._is_allowed:
            raise ValueError(
                f"{key} = {show(name)} names Python code. If you trust it, run it with "
                "--allow-code (in Python, allow_code=True)."
            )
        if module not in self._modules:
            try:
                self._modules[module] = self._import(module)
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise ValueError(f"{key} = {show(name)} can't be imported. {cause}") from error
        contents = self._modules[module]
        if attribute not in contents:
            public = [known for known in contents if not known.startswith("_")]
            advice = suggest(attribute, public) if public else ""
            raise ValueError(f"{key} = {show(name)}: {module} has no {attribute}. {advice}")
        return contents[attribute]

    def _import(self, module: str) -> dict[str, Any]:
        file = self._folder / f"{module}.py"
        with self._folder_on_path():
            if file.is_file():
                contents = runpy.run_path(str(file), run_name=SCENARIO_MODULE_PREFIX + module)
            else:
                contents = vars(importlib.import_module(module))
        self._note(module, contents.get("__file__"))
        return contents

    @contextmanager
    def _folder_on_path(self) -> Iterator[None]:
        """Forget the folder's modules afterwards.

        The next scenario then reads them afresh, and they travel to workers by value, so a
        cluster needs no copy of the files.
        """
        before = set(sys.modules)
        sys.path.insert(0, str(self._folder))
        try:
            yield
        finally:
            sys.path.remove(str(self._folder))
            for module in set(sys.modules) - before:
                file = getattr(sys.modules[module], "__file__", None)
                place = self._folder.joinpath(*module.split("."))
                is_local = file and Path(file) in (place.with_suffix(".py"), place / "__init__.py")
                if is_local and module.partition(".")[0] not in before:
                    self._note(module, file)
                    del sys.modules[module]

    def _note(self, module: str, file: str | None) -> None:
        source = Path(file).read_bytes() if file else secrets.token_bytes()
        self.digests[module] = hashlib.sha256(source).hexdigest()[:16]
