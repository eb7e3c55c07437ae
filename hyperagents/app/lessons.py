"""Scenario files as lessons."""

import math
import tomllib
from collections.abc import Mapping
from pathlib import Path

from hyperagents.app.setup import EVENT, Lesson, Setup, Side, View
from hyperagents.core.parameters import check_keys, show
from hyperagents.scenario import sweep
from hyperagents.scenario.scenario import SECTIONS, Scenario
from hyperagents.scenario.shipped import FOLDER

_QUICK_POINTS = 1000  # loading builds every point, and a million take half a minute
_MOST_CHARACTERS = 1_000_000  # loading refuses a longer file


def shipped_lessons() -> dict[str, Setup]:
    """By name, in the order of the numbers that their files start with."""
    paths = sorted((FOLDER / "lessons").glob("*.toml"))
    return {
        name: open_scenario(path, name) for path in paths if (name := path.stem.partition("_")[2])
    }


def open_scenario(path: str | Path, name: str) -> Setup:
    if (count := _count_points(Path(path))) > _QUICK_POINTS:
        _check_points(count)
    return _setup_of(Scenario.load(path, allow_code=False), name)


def _setup_of(scenario: Scenario, name: str) -> Setup:
    """A scenario of one or two points. Its `[lesson]` table adds a question and a view."""
    _check_points(len(scenario.points))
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


def _count_points(path: Path) -> int:
    """Without building them. A faulty file counts as 0, and loading it says what is wrong."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            table = tomllib.loads(file.read(_MOST_CHARACTERS))
        entries = sweep.flatten(table.get("sweep", {}), SECTIONS)
        count = math.prod(sweep.count_values(key, entry) for key, entry in entries.items())
        sweep.check_size(count)
    except (OSError, ValueError, AttributeError, RecursionError):
        return 0
    return count


def _check_points(count: int) -> None:
    if count > 2:
        raise ValueError(
            f"The page shows one or two settings, and this sweep has {count:,}. "
            "Shorten the sweep, or use hyperagents run."
        )
