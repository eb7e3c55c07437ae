"""What a page shows, and how that is written in its address."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

from hyperagents.app import words
from hyperagents.app.widgets.charts import SCALES
from hyperagents.app.widgets.colours import BUILT_IN
from hyperagents.app.widgets.scene import SHAPES
from hyperagents.arrivals import ARRIVALS, Arrivals, Steps
from hyperagents.core.history import History
from hyperagents.core.limits import Stop
from hyperagents.core.model_part import ModelPart
from hyperagents.core.parameters import (
    Parameter,
    Settings,
    check_keys,
    choose,
    from_kind,
    parameter,
    spell_list,
)
from hyperagents.core.streams import SEED
from hyperagents.rules import RULES, RohGoh, Rule

MOST_EVENTS = 2_000_000
# Characters of an address. Two fitted processes with 200 levels each fit into the second.
_MOST_QUERY, _MOST_QUERY_WITH_LISTS = 4000, 24_000
EVENT = Parameter(maximum=MOST_EVENTS, whole=True)
_SECTIONS: dict[str, Mapping[str, Any]] = {"rule": RULES, "arrivals": ARRIVALS}
_SECOND = "b."
_WORDS = {"true": True, "false": False, "": None}


@dataclass(frozen=True)
class View(Settings):
    """How a run is shown. Changing it never changes the run."""

    colour: str = parameter("what colours the nodes", default="age", choices=BUILT_IN)
    shape: str = parameter("how hyperedges are drawn", default="auto", choices=SHAPES)
    scale: str = parameter("the axes of P(k) and P(s)", default="log-log", choices=tuple(SCALES))
    speed: float = parameter("events a second, on average", default=2, minimum=0.1, maximum=10_000)


@dataclass(frozen=True)
class Side:
    rule: Rule = field(default_factory=lambda: RohGoh("M_PP"))
    arrivals: Arrivals = field(default_factory=Steps)

    def to_table(self) -> dict[str, Any]:
        return {"rule": self.rule.to_table(), "arrivals": self.arrivals.to_table()}

    def parts(self) -> dict[str, Any]:
        return {"rule": self.rule, "arrivals": self.arrivals}


@dataclass(frozen=True, eq=False)
class Recording:
    """Data, in the place of a side. Its time starts at 0."""

    name: str
    history: History


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    text: str
    question: str = ""
    task: str = ""


@dataclass(frozen=True)
class Setup:
    sides: tuple[Side | Recording, ...] = (Side(),)
    seed: int = 1
    view: View = field(default_factory=View)
    lesson: Lesson | None = None
    start: int = 0  # the event to open at
    stop: Stop | None = None  # where Play pauses
    # Users' rules and arrivals, which stay on offer. An address can name no other code.
    own_parts: tuple[tuple[str, ModelPart], ...] = ()

    def __post_init__(self) -> None:
        shown = (pair for side in self.models for pair in side.parts().items())
        own = [
            (section, part)
            for section, part in shown
            if type(part) not in _SECTIONS[section].values()
            and part.kind not in self.kinds(section)
        ]
        object.__setattr__(self, "own_parts", (*self.own_parts, *own))

    def kinds(self, section: str) -> dict[str, Any]:
        """The classes on offer as the "rule" or the "arrivals", by kind."""
        own: list[Any] = [part for where, part in self.own_parts if where == section]
        return {**_SECTIONS[section], **{part.kind: type(part) for part in own}}

    def build(self, section: str, table: Mapping[str, Any], place: int = 0) -> Any:
        """The part that a table names, for the side at that place."""
        name = _SECOND * place + section  # as in the address
        kind = choose(f"{name}.kind", table["kind"], self.kinds(section))
        own: list[Any] = [part for where, part in self.own_parts if where == section]
        if not (alike := [part for part in own if part.kind == kind]):
            return from_kind(_SECTIONS[section], table, name)
        # A CustomRule's steps are no parameters, so each side keeps its own.
        part, values = alike[min(place, len(alike) - 1)], dict(table)
        del values["kind"]
        check_keys(values, part.parameters(), name)
        return replace(part, **values)

    def titles(self) -> list[str]:
        """A title for each side. It has the parameters in which the sides differ."""
        names_arrivals = any(side.arrivals.is_random for side in self.models)

        def title(side: Side) -> str:
            parts = [side.rule.name, side.arrivals.name * names_arrivals]
            for section, part in side.parts().items():
                others = [other.parts()[section] for other in self.models]
                alike = [_settings(other) for other in others if other.kind == part.kind]
                for key, value in _settings(part).items():
                    if any(other.get(key) != value for other in alike):
                        parts.append(f"{key} {_in_title(value)}")
            return ", ".join(list(filter(None, parts))[:4])

        return [title(side) if isinstance(side, Side) else side.name for side in self.sides]

    @property
    def models(self) -> list[Side]:
        return [side for side in self.sides if isinstance(side, Side)]

    @property
    def fits_in_address(self) -> bool:
        return not _is_too_long(self._query(self.sides))

    def to_query(self) -> str:
        """Models that are too long for it are left out, so that the page can still be reloaded."""
        query = self._query(self.sides)
        return self._query(()) if _is_too_long(query) else query

    def _query(self, sides: tuple[Side | Recording, ...]) -> str:
        pairs: dict[str, Any] = (
            {"lesson": self.lesson.name} if self.lesson and self.lesson.name else {}
        )
        for prefix, side in zip(("", _SECOND), sides, strict=False):
            for section, part in side.parts().items() if isinstance(side, Side) else ():
                for key, value in _settings(part).items():
                    pairs[f"{prefix}{section}.{key}".removesuffix(".kind")] = value
        pairs |= {"seed": self.seed} | self.view.to_table()
        return urlencode({key: spelt(value) for key, value in pairs.items()}, safe=",")

    def with_query(self, query: str, lessons: Mapping[str, "Setup"]) -> "Setup":
        """What a URL asks for. A URL that names neither a lesson nor a rule changes this setup."""
        if _is_too_long(query):
            raise ValueError(
                f"The address is too long: it may have {_MOST_QUERY:,} characters, and "
                f"{_MOST_QUERY_WITH_LISTS:,} with its lists of numbers."
            )
        pairs = {key: parsed(value) for key, value in parse_qsl(query)}
        setup = Setup(own_parts=self.own_parts) if "rule" in pairs else self
        if "lesson" in pairs:
            setup = lessons[choose("lesson", str(pairs.pop("lesson")), lessons)]
        sides = list(setup.sides)
        if any(key.partition(".")[0] in _SECTIONS for key in pairs):
            sides = [_take_side(setup, pairs, 0)]
        if f"{_SECOND}rule" in pairs:
            sides[1:] = [_take_side(setup, pairs, 1)]
        setup = replace(setup, sides=tuple(sides))
        check_keys(
            pairs, ("lesson", *_SECTIONS, "seed", "event", *View.parameters()), "the address"
        )
        seed, start = pairs.pop("seed", setup.seed), pairs.pop("event", setup.start)
        view = replace(setup.view, **pairs)
        return replace(
            setup, seed=SEED.check("seed", seed), start=EVENT.check("event", start), view=view
        )


def _settings(part: ModelPart) -> dict[str, Any]:
    return {k: v for k, v in part.to_table().items() if k == "kind" or k in part.parameters()}


def _in_title(value: Any) -> str:
    if isinstance(value, list):
        return words.cut(spell_list(float(f"{number:.4g}") for number in value), 24)
    return str(value) if isinstance(value, str | bool) else words.number(value)


def _is_too_long(query: str) -> bool:
    if len(query) > _MOST_QUERY_WITH_LISTS:
        return True
    return len("&".join(p for p in query.split("&") if "," not in unquote(p))) > _MOST_QUERY


def _take_side(setup: Setup, pairs: dict[str, Any], place: int) -> Side:
    parts = []
    for section in _SECTIONS:
        name = _SECOND * place + section
        table = {
            key.removeprefix(f"{name}."): pairs.pop(key)
            for key in list(pairs)
            if key.startswith(f"{name}.")
        }
        table["kind"] = pairs.pop(name, getattr(Side(), section).kind)
        kinds = setup.kinds(section)
        definitions = kinds[choose(f"{name}.kind", table["kind"], kinds)].parameters()
        for key in table:
            if key in definitions and definitions[key].is_list:
                table[key] = parsed_list(spelt(table[key]))
        parts.append(setup.build(section, table, place))
    return Side(*parts)


def spelt(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return ",".join(map(spelt, value)) or "[]"  # an address drops a key without a value
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def parsed_list(text: str) -> list[Any]:
    """
    >>> parsed_list("[5, 0.5 1]"), parsed_list("")
    ([5, 0.5, 1], [])
    """
    return [parsed(entry) for entry in re.findall(r"[^\s,;()\[\]]+", text)]


def parsed(text: str) -> Any:
    if text.strip().casefold() in _WORDS:
        return _WORDS[text.strip().casefold()]
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text
