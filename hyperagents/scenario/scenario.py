"""A scenario: the settings of a run, a sweep over them, and replicates."""

import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hyperagents.arrivals import ARRIVALS, Arrivals
from hyperagents.core.limits import Budget, Stop
from hyperagents.core.parameters import Parameter, check_keys, choose, from_kind, show
from hyperagents.core.streams import SEED, replicate_seed
from hyperagents.model.growth_model import GrowthModel
from hyperagents.rules import RULES, Rule
from hyperagents.scenario.shipped import find_scenario

MOST_RUNS = 1_000_000
MOST_FILE_BYTES = 1_000_000
REPLICATES = Parameter("the runs at each point", default=1, minimum=1, whole=True)

_KINDS: dict[str, Mapping[str, Any]] = {"rule": RULES, "arrivals": ARRIVALS}
_SECTIONS = ("rule", "arrivals", "stop", "budget")
_KEYS = ("title", "description", "seed", "replicates", *_SECTIONS, "sweep", "lesson")


@dataclass(frozen=True)
class Point:
    """One combination of the swept values."""

    swept: Mapping[str, Any]
    rule: Rule
    arrivals: Arrivals
    stop: Stop
    budget: Budget

    @property
    def label(self) -> str:
        parts = [
            value if key.endswith(".kind") else f"{key.partition('.')[2]} = {value:g}"
            for key, value in self.swept.items()
        ]
        return ", ".join(parts) or self.rule.to_table()["kind"]

    def model(self, seed: int) -> GrowthModel:
        return GrowthModel(self.rule, self.arrivals, rng=seed, budget=self.budget)


class Scenario:
    """A checked scenario. Every point of its sweep is known to be valid.

    >>> scenario = Scenario({"stop": {"events": 10}, "sweep": {"rule.kind": ["M_RR", "ba"]}})
    >>> [point.label for point in scenario.points]
    ['M_RR', 'ba']
    """

    def __init__(self, table: Mapping[str, Any]) -> None:
        check_keys(table, _KEYS, "the scenario")
        self.table = table
        self.title, self.description = _text(table, "title"), _text(table, "description")
        self.seed: int = SEED.check("seed", table.get("seed", SEED.default))
        self.replicates: int = REPLICATES.check("replicates", table.get("replicates", 1))
        self._sections = {name: _section(table, name) for name in _SECTIONS}
        self._sections["arrivals"] = self._sections["arrivals"] or {"kind": "steps"}
        self.sweep = _flatten_sweep(_section(table, "sweep"))
        runs = self.replicates * math.prod(len(values) for values in self.sweep.values())
        if runs > MOST_RUNS:
            raise ValueError(f"The scenario has {runs:,} runs, over the limit of {MOST_RUNS:,}.")
        self._check_swept_keys()
        self.points = [
            self._point(dict(zip(self.sweep, values, strict=True)))
            for values in itertools.product(*self.sweep.values())
        ]

    @classmethod
    def load(cls, name: str | Path) -> "Scenario":
        """Read a TOML file, or a shipped scenario by its name."""
        path = find_scenario(name)
        try:
            if path.stat().st_size > MOST_FILE_BYTES:
                raise ValueError(f"A scenario file has at most {MOST_FILE_BYTES:,} bytes.")
            return cls(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except UnicodeError as error:
            raise ValueError(f"{path.name}: This is not UTF-8 text, as TOML must be.") from error
        except RecursionError as error:
            raise ValueError(f"{path.name}: Its lists or tables are nested too deeply.") from error
        except ValueError as error:
            raise ValueError(f"{path.name}: {error}") from error

    def seeds(self) -> Iterator[int]:
        """The seed of each replicate. All points share them, so comparisons are paired."""
        return (replicate_seed(self.seed, replicate) for replicate in range(self.replicates))

    def _check_swept_keys(self) -> None:
        valid = [f"{section}.{name}" for section in _SECTIONS for name in self._names(section)]
        check_keys(self.sweep, valid, "[sweep]")

    def _names(self, section: str) -> list[str]:
        """The keys that a section takes under any of its kinds in this scenario."""
        if section not in _KINDS:
            return list((Stop if section == "stop" else Budget).parameters())
        kinds, key = _KINDS[section], f"{section}.kind"
        if key in self.sweep:
            classes = [kinds[choose(key, kind, kinds)] for kind in self.sweep[key]]
        elif "kind" in self._sections[section]:
            classes = [kinds[choose(key, self._sections[section]["kind"], kinds)]]
        else:
            classes = list(kinds.values())
        return list(dict.fromkeys(["kind", *(name for c in classes for name in c.parameters())]))

    def _point(self, swept: dict[str, Any]) -> Point:
        tables = {name: dict(table) for name, table in self._sections.items()}
        for key, value in swept.items():
            section, _, name = key.partition(".")
            tables[section][name] = value
        return Point(
            swept,
            self._of_kind("rule", tables["rule"]),
            self._of_kind("arrivals", tables["arrivals"]),
            Stop.from_table(tables["stop"], "stop"),
            Budget.from_table(tables["budget"], "budget"),
        )

    def _of_kind(self, section: str, table: dict[str, Any]) -> Any:
        """Where kinds are swept, each takes the parameters that apply to it."""
        kinds, key = _KINDS[section], f"{section}.kind"
        if key in self.sweep or "kind" not in table:
            check_keys(table, self._names(section), f"[{section}]")
        if key in self.sweep:
            own = ("kind", *kinds[choose(key, table["kind"], kinds)].parameters())
            table = {name: value for name, value in table.items() if name in own}
        return from_kind(kinds, table, section)


def _text(table: Mapping[str, Any], key: str) -> str:
    if not isinstance(text := table.get(key, ""), str):
        raise ValueError(f"{key} = {show(text)} is not valid: it must be text in quotes.")
    return text.strip()


def _section(table: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    if not isinstance(section := table.get(name, {}), Mapping):
        raise ValueError(f"{name} = {show(section)} is not valid: it must be a table, [{name}].")
    return section


def _flatten_sweep(table: Mapping[str, Any]) -> dict[str, list[Any]]:
    """TOML reads `"rule.kind"` as one key and `rule.kind` as a table. Both mean the same."""
    sweep: dict[str, list[Any]] = {}
    for name, entry in table.items():
        is_section = name in _SECTIONS and isinstance(entry, Mapping)
        entries = {f"{name}.{key}": v for key, v in entry.items()} if is_section else {name: entry}
        for key, values in entries.items():
            if key in sweep:
                raise ValueError(f"The sweep names {show(key)} twice.")
            if not isinstance(values, list | tuple) or not values:
                raise ValueError(
                    f"The sweep's {show(key)} = {show(values)} must be a list of values."
                )
            sweep[key] = list(values)
    return sweep
