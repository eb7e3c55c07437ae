"""The tables of a scenario that a sweep can vary: their keys, and what each builds."""

import inspect
from collections.abc import Mapping
from typing import Any

from hyperagents.arrivals import ARRIVALS
from hyperagents.core.limits import Budget, Stop
from hyperagents.core.parameters import Parameter, Settings, check_keys, choose, from_kind, show
from hyperagents.model.agents.classes import HyperedgeAgent, NodeAgent
from hyperagents.model.growth_model import GrowthModel
from hyperagents.rules import RULES, Rule
from hyperagents.scenario.spec.user_code import Code, keywords_of, names_code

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


class KindSection(Section):
    """A table whose `kind` chooses among classes of settings."""

    selector = "kind"

    def __init__(self, name: str, kinds: Mapping[str, type[Any]]) -> None:
        self.name, self._kinds = name, kinds

    def keys(self, selected: Any) -> Keys:
        kinds = self._kinds
        chosen = kinds if selected is None else [choose(f"{self.name}.kind", selected, kinds)]
        return {"kind": None} | {n: p for k in chosen for n, p in kinds[k].parameters().items()}

    def build(self, table: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        settings = from_kind(self._kinds, table, self.name)
        return settings, settings.to_table()


class RuleSection(KindSection):
    """Its kind may also name a user's rule, or a function or class that makes one."""

    def __init__(self, code: Code) -> None:
        super().__init__("rule", RULES)
        self._code = code

    def keys(self, selected: Any) -> Keys:
        if not names_code(selected):
            return super().keys(selected)
        maker = self._code.load("rule.kind", selected)
        if isinstance(maker, type) and issubclass(maker, Rule):
            return {"kind": None, **maker.parameters()}
        if not (isinstance(maker, Rule) or callable(maker)):
            raise ValueError(f"rule.kind = {show(selected)} is no rule, and can't make one.")
        return dict.fromkeys(["kind", *(keywords_of(maker) if callable(maker) else ())])

    def build(self, table: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        if not names_code(kind := table.get("kind")):
            return super().build(table)
        maker = self._code.load("rule.kind", kind)
        options = {key: value for key, value in table.items() if key != "kind"}
        try:
            rule = maker(**options) if callable(maker) else maker
        except Exception as error:
            raise ValueError(f"rule.kind = {show(kind)} fails with {options}: {error}") from error
        if not isinstance(rule, Rule):
            raise ValueError(f"rule.kind = {show(kind)} gives {show(rule)}, which is no rule.")
        return rule, table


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
        RuleSection(code),
        KindSection("arrivals", ARRIVALS),
        Section("stop", Stop),
        Section("budget", Budget),
        ModelSection(code),
    )
    return {section.name: section for section in sections}
