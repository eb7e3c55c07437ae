"""Scenario files as lessons."""

from collections.abc import Mapping
from pathlib import Path

from hyperagents.app.state.setup import EVENT, Lesson, Setup, Side, View
from hyperagents.core.parameters import check_keys, show
from hyperagents.scenario.spec.scenario import Scenario
from hyperagents.scenario.spec.shipped import FOLDER


def shipped_lessons() -> dict[str, Setup]:
    """By name, in the order of the numbers that their files start with."""
    paths = sorted((FOLDER / "lessons").glob("*.toml"))
    return {
        name: open_scenario(path, name) for path in paths if (name := path.stem.partition("_")[2])
    }


def open_scenario(path: str | Path, name: str, allow_code: bool = False) -> Setup:
    return _setup_of(Scenario.load(path, allow_code=allow_code, check_points=_check_points), name)


def _setup_of(scenario: Scenario, name: str) -> Setup:
    """A scenario of one or two points. Its `[lesson]` table adds a question and a view."""
    if any(point.has_users_classes for point in scenario.points):
        raise ValueError("The page runs no classes of [model]. Show those with Mesa's SolaraViz.")
    table = scenario.table.get("lesson", {})
    if not isinstance(table, Mapping):
        raise ValueError(f"lesson = {show(table)} is not valid: it must be a table, [lesson].")
    check_keys(table, ("question", "try", "start", *View.parameters()), "[lesson]")
    texts = [table.get(key, "") for key in ("question", "try")]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("lesson.question and lesson.try must be text in quotes.")
    return Setup(
        tuple(Side(point.rule, point.arrivals) for point in scenario.points),
        scenario.seed,
        View.from_table({k: table[k] for k in View.parameters() if k in table}, "lesson"),
        Lesson(name, scenario.title or name, scenario.description, *map(str.strip, texts)),
        EVENT.check("lesson.start", table.get("start", 0)),
        scenario.points[0].stop,
    )


def _check_points(count: int) -> None:
    if count > 2:
        raise ValueError(
            f"The page shows one or two settings, and this sweep has {count:,}. "
            "Shorten the sweep, or use hyperagents run."
        )
