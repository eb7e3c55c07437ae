"""What a page shows, and how that is written in its address."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from hyperagents.app.widgets.charts import SCALES
from hyperagents.app.widgets.colours import BUILT_IN
from hyperagents.app.widgets.scene import SHAPES
from hyperagents.arrivals import ARRIVALS, Arrivals, Steps
from hyperagents.core.history import History
from hyperagents.core.limits import Stop
from hyperagents.core.parameters import (
    Parameter,
    Settings,
    check_keys,
    choose,
    from_kind,
    parameter,
)
from hyperagents.core.streams import SEED
from hyperagents.rules import RULES, RohGoh, Rule

MOST_EVENTS = 2_000_000
_MOST_QUERY = 4000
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


@dataclass(frozen=True, eq=False)
class Recording:
    """Data, in the place of a side. Its time starts at 0."""

    name: str
    history: History

    def to_table(self) -> dict[str, Any]:
        return {"rule": {"kind": self.name}, "arrivals": {"kind": ""}}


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

    def to_query(self) -> str:
        pairs: dict[str, Any] = (
            {"lesson": self.lesson.name} if self.lesson and self.lesson.name else {}
        )
        for prefix, side in zip(("", _SECOND), self.sides, strict=False):
            for section, table in side.to_table().items() if isinstance(side, Side) else ():
                for key, value in table.items():
                    pairs[f"{prefix}{section}.{key}".removesuffix(".kind")] = value
        return urlencode(
            {
                key: spelt(v)
                for key, v in (pairs | {"seed": self.seed} | self.view.to_table()).items()
            }
        )

    def with_query(self, query: str, lessons: Mapping[str, "Setup"]) -> "Setup":
        """What a URL asks for. A URL that names neither a lesson nor a rule changes this setup."""
        if len(query) > _MOST_QUERY:
            raise ValueError(f"The address is too long: it may have {_MOST_QUERY:,} characters.")
        pairs = {key: parsed(value) for key, value in parse_qsl(query)}
        setup = Setup() if "rule" in pairs else self
        if "lesson" in pairs:
            setup = lessons[choose("lesson", str(pairs.pop("lesson")), lessons)]
        sides = list(setup.sides)
        if any(key.partition(".")[0] in _SECTIONS for key in pairs):
            sides = [_take_side(pairs, "")]
        if f"{_SECOND}rule" in pairs:
            sides[1:] = [_take_side(pairs, _SECOND)]
        setup = replace(setup, sides=tuple(sides))
        check_keys(
            pairs, ("lesson", *_SECTIONS, "seed", "event", *View.parameters()), "the address"
        )
        seed, start = pairs.pop("seed", setup.seed), pairs.pop("event", setup.start)
        view = replace(setup.view, **pairs)
        return replace(
            setup, seed=SEED.check("seed", seed), start=EVENT.check("event", start), view=view
        )


def _take_side(pairs: dict[str, Any], prefix: str) -> Side:
    parts = []
    for section, kinds in _SECTIONS.items():
        name = prefix + section
        table = {
            key.removeprefix(f"{name}."): pairs.pop(key)
            for key in list(pairs)
            if key.startswith(f"{name}.")
        }
        table["kind"] = pairs.pop(name, getattr(Side(), section).kind)
        parts.append(from_kind(kinds, table, name))
    return Side(*parts)


def spelt(value: Any) -> str:
    if value is None:
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def parsed(text: str) -> Any:
    if text.strip().casefold() in _WORDS:
        return _WORDS[text.strip().casefold()]
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text
