"""The tables of a scenario that a sweep can vary: their keys, and what each builds."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hyperagents.arrivals import ARRIVALS, Arrivals
from hyperagents.core.limits import Budget, Stop
from hyperagents.core.model_part import ModelPart
from hyperagents.core.parameters import Parameter, Settings, check_keys, choose, from_kind, show
from hyperagents.dynamics import DYNAMICS, Dynamics
from hyperagents.model.agents.classes import HyperedgeAgent, NodeAgent
from hyperagents.model.growth_model import GrowthModel
from hyperagents.rules import RULES, Rule
from hyperagents.scenario.spec.user_code import Code, keywords_of, names_code

SECTIONS = ("rule", "arrivals", "stop", "budget", "model", "dynamics")

# The keys that a table takes. Those of a user's own function or class have no definition.
Keys = dict[str, Parameter | None]


class Section:
    """A table with fixed keys."""

    selector = ""  # the key whose value decides the other keys

    def __init__(self, name: str, settings: type[Settings]) -> None:
        self.name, self._settings = name, settings

    def keys(self, selected: Any) -> Keys:
        return dict(self._settings.parameters())

    def build(self, table: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The settings, and their table with defaults filled in and spelling made uniform."""
        settings = self._settings.from_table(table, self.name)
        return settings, settings.to_table()


class PartSection(Section):
    """The rule, arrivals or dynamics. `kind` names a built-in, a user's, or what makes one."""

    selector = "kind"

    def __init__(
        self, name: str, base: type[ModelPart], kinds: Mapping[str, type[Any]], code: Code
    ) -> None:
        self.name, self._base, self._kinds, self._code = name, base, kinds, code
        self._key, self._noun = f"{name}.kind", {"arrivals": "arrival process"}.get(name, name)

    def keys(self, selected: Any) -> Keys:
        if not names_code(selected):
            kinds = self._kinds
            chosen = kinds if selected is None else [choose(self._key, selected, kinds)]
            return {"kind": None} | {n: p for k in chosen for n, p in kinds[k].parameters().items()}
        maker = self._code.load(self._key, selected)
        if self._is_class(maker) or isinstance(maker, self._base):
            return {"kind": None, **maker.parameters()}
        if not (isinstance(maker, self._base) or callable(maker)):
            raise ValueError(
                f"{self._key} = {show(selected)} is no {self._noun}, and can't make one."
            )
        return dict.fromkeys(["kind", *(keywords_of(maker) if callable(maker) else ())])

    def build(self, table: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        if not table and self._base is Dynamics:
            return None, table
        if not names_code(kind := table.get("kind")):
            part = from_kind(self._kinds, table, self.name)
            return part, part.to_table()
        maker = self._code.load(self._key, kind)
        options = {key: value for key, value in table.items() if key != "kind"}
        try:
            if self._is_class(maker):
                part = maker.from_table(options, self.name)
            else:
                part = maker(**options) if callable(maker) else replace(maker, **options)
        except Exception as error:
            raise ValueError(f"{self._key} = {show(kind)} fails with {options}: {error}") from error
        if not isinstance(part, self._base):
            raise ValueError(
                f"{self._key} = {show(kind)} gives {show(part)}, which is no {self._noun}."
            )
        return part, table

    def _is_class(self, maker: Any) -> bool:
        return isinstance(maker, type) and issubclass(maker, self._base)


class ModelSection(Section):
    """The classes of the model and its agents, and the model's other keywords."""

    name, selector = "model", "class"
    _BASES = (
        ("class", GrowthModel),
        ("node_class", NodeAgent),
        ("hyperedge_class", HyperedgeAgent),
    )
    _STEP_INTERVAL = Parameter("the time between agents' steps", default=None, positive=True)

    def __init__(self, code: Code) -> None:
        self._code = code

    def keys(self, selected: Any) -> Keys:
        own = []
        if selected is not None:
            lineage: Any = self._class("class", selected).__mro__
            subclasses = lineage[: lineage.index(GrowthModel)]
            own = [name for cls in subclasses for name in keywords_of(cls.__init__)]
        taken = keywords_of(GrowthModel.__init__)
        names = [*dict(self._BASES), *(name for name in own if name not in taken)]
        return dict.fromkeys(names) | {"step_interval": self._STEP_INTERVAL}

    def build(self, table: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        if not table:
            return (GrowthModel, {}), table
        check_keys(table, self.keys(table.get("class")), "[model]")
        self._STEP_INTERVAL.check("model.step_interval", table.get("step_interval"))
        classes = {key: self._class(key, table[key]) for key, _ in self._BASES if key in table}
        options = table | classes
        model_class = options.pop("class", GrowthModel)
        try:
            inspect.signature(model_class).bind(rule=None, arrivals=None, rng=None, **options)
        except TypeError as error:
            raise ValueError(
                f"model.class = {show(table['class'])} must take the keywords rule, arrivals and "
                f"rng, and those of [model]: {error}."
            ) from error
        return (model_class, options), table

    def _class(self, key: str, name: Any) -> type:
        loaded, base = self._code.load(f"model.{key}", name), dict(self._BASES)[key]
        if not (isinstance(loaded, type) and issubclass(loaded, base)):
            raise ValueError(f"model.{key} = {show(name)} is not a subclass of {base.__name__}.")
        return loaded


def sections_with(code: Code) -> dict[str, Section]:
    sections = (
        PartSection("rule", Rule, RULES, code),
        PartSection("arrivals", Arrivals, ARRIVALS, code),
        Section("stop", Stop),
        Section("budget", Budget),
        ModelSection(code),
        PartSection("dynamics", Dynamics, DYNAMICS, code),
    )
    return {section.name: section for section in sections}
