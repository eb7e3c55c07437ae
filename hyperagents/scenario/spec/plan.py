"""What a scenario measures and saves, and at which checkpoints."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from hyperagents.core.parameters import Parameter, check_keys, choose, show
from hyperagents.scenario.execution.measuring import MEASURES, Measure
from hyperagents.scenario.spec import sweep
from hyperagents.scenario.spec.user_code import Code, names_code

MOST_CHECKPOINTS = 1000
SAVED_FORMATS = ("parquet", "hif.json", "hif.json.gz", "csv", "csv.gz")


@dataclass(frozen=True)
class Plan:
    """The tables [measure] and [save]. The first and the last state are always checkpoints."""

    what: Mapping[str, Measure] = field(default_factory=dict)
    attributes: tuple[str, ...] = ()
    events: tuple[int, ...] = ()
    times: tuple[float, ...] = ()
    history: str | None = None
    snapshots: str | None = None

    @property
    def moments(self) -> tuple[float, ...]:
        """The checkpoints that were asked for, be they events or times."""
        return self.events or self.times

    def measuring(self, name: str) -> "Plan":
        return replace(self, what={**self.what, name: MEASURES[name]})

    @classmethod
    def from_tables(cls, measure: dict[str, Any], save: dict[str, Any], code: Code) -> "Plan":
        check_keys(measure, ("what", "attributes", "events", "times"), "[measure]")
        check_keys(save, ("history", "snapshots"), "[save]")
        if "events" in measure and "times" in measure:
            raise ValueError("[measure] takes its checkpoints as events or as times, not both.")
        return cls(
            dict(_measure(name, code) for name in _names(measure, "what")),
            tuple(dict.fromkeys(_names(measure, "attributes"))),
            _checkpoints(measure, "events", Parameter(whole=True)),
            _checkpoints(measure, "times", Parameter()),
            **{key: choose(f"save.{key}", value, SAVED_FORMATS) for key, value in save.items()},
        )


def _measure(name: str, code: Code) -> tuple[str, Measure]:
    if not names_code(name):
        name = choose("measure.what", name, MEASURES)
        return name, MEASURES[name]
    if not callable(function := code.load("measure.what", name)):
        raise ValueError(f"measure.what = {show(name)} is not a function of a History.")
    return name, function


def _names(measure: dict[str, Any], key: str) -> list[str]:
    given = measure.get(key, [])
    names = given if isinstance(given, list) else [given]

    def is_name(name: Any) -> bool:
        is_code = key == "what" and names_code(name)
        return is_code or (isinstance(name, str) and name.strip().isidentifier())

    if not all(map(is_name, names)):
        raise ValueError(f"measure.{key} = {show(given)} is not valid: it must be a list of names.")
    return [name.strip() for name in names]


def _checkpoints(measure: dict[str, Any], name: str, moment: Parameter) -> tuple[Any, ...]:
    key, entry = f"measure.{name}", measure.get(name, [])
    if entry == []:
        return ()
    if (count := sweep.count_values(key, entry)) > MOST_CHECKPOINTS:
        raise ValueError(f"{key} has {show(count)} checkpoints, over {MOST_CHECKPOINTS:,}.")
    values = sweep.list_values(key, entry, whole=moment.whole)
    return tuple(sorted({moment.check(key, value) for value in values}))
