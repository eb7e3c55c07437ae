"""A folder of results, and the record of whose they are."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hyperagents.core.files import replacing
from hyperagents.scenario.results.store import Store, open_store
from hyperagents.scenario.spec.focus import FIGURES
from hyperagents.scenario.spec.scenario import Scenario
from hyperagents.version import __version__

FORMAT_VERSION = 1
TABLES = ("summary", "checkpoints", "distributions", "failures")
FIGURE_FORMATS = ("png", "svg")
_DERIVED = (*(f"{table}.csv" for table in TABLES), "report.html")  # made anew from the store
_FIGURES = (*(name for name in FIGURES if name != "against"), "against_*")
_SAVED_RUNS = f"runs/*-{'[0-9a-f]' * 10}-[0-9]*"
_WITHOUT_EFFECT = ("title", "description", "report", "budget")  # on a run that finishes

Record = dict[str, Any]


@contextmanager
def claim(folder: Path, scenario: Scenario, *, overwrite: bool, extend: bool) -> Iterator[Store]:
    """Make the folder this scenario's, unless it holds other results, and open its store."""
    record = record_of(scenario)
    if not overwrite:
        _check(folder, record, extend)  # before the store's file is made
    folder.mkdir(parents=True, exist_ok=True)
    with open_store(folder / "runs.sqlite") as store:
        if overwrite:
            store.clear()
            _remove(folder, [_SAVED_RUNS])
        else:
            record |= _check(folder, record, extend, has_runs=not store.is_empty())
        if overwrite or extend:
            _remove(folder, [*_DERIVED])
            remove_report(folder)
        with replacing(folder / "record.json") as path:
            path.write_text(json.dumps(record, indent=2) + "\n", "utf-8")
        yield store


def record_of(scenario: Scenario) -> Record:
    libraries = {name: version(name) for name in ("mesa", "numba", "numpy", "scipy")}
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    record = {
        "format": FORMAT_VERSION,
        "versions": {"hyperagents": __version__, "python": python, **libraries},
        "code": scenario.code.digests,
        "rules": scenario.code.rules,
        "scenario": scenario.plain,
    }
    origin = scenario.origin
    if origin and origin.changes(scenario.plain):
        record["origin"] = {"name": origin.name, "table": origin.table}
        if not origin.describes(scenario.plain):
            record["scenario"] = origin.without_its_texts(scenario.plain)
    return record


def remove_report(folder: Path) -> None:
    figures = (f"figures/{name}.{kind}" for name in _FIGURES for kind in FIGURE_FORMATS)
    _remove(folder, ["report.html", *figures])


def _remove(folder: Path, patterns: list[str]) -> None:
    """By our own names only, as a user may keep other files among them."""
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        path.unlink()


def _check(folder: Path, new: Record, extend: bool, has_runs: bool = False) -> Record:
    """Refuse a folder with other results. Return what its next record must keep of the last."""
    old = read_record(folder)
    advice = "Choose another folder, or replace them with --overwrite"
    if old is None:
        names = (*_DERIVED, "record.json", "figures", "runs")
        if has_runs or any((folder / name).exists() for name in names):
            raise ValueError(f"{folder} holds results of unknown origin. {advice}.")
        return {}
    if old["format"] != FORMAT_VERSION:
        raise ValueError(f"{folder} holds results in format {old['format']}. {advice}.")
    earlier = old.pop("extends", [])
    keys = sorted({*old["scenario"], *new["scenario"]}.difference(_WITHOUT_EFFECT))
    changed = [key for key in keys if old["scenario"].get(key) != new["scenario"].get(key)]
    rules = old.get("rules", {})
    # A run is stored under its rule's name, which another rule must never inherit.
    if redefined := [
        name for name in new["rules"] if rules.get(name) not in (None, new["rules"][name])
    ]:
        raise ValueError(f"{folder} holds results of another rule as {redefined[0]}. {advice}.")
    kept = {"rules": rules | new["rules"]}
    if changed:
        other = f"the results of another scenario, which differs in {', '.join(changed)}"
    elif old.get("code", {}) != new["code"]:
        other = "results of your code as it was, and it may have changed"
    elif old.get("versions", new["versions"]) != new["versions"]:
        other = "results from other versions of hyperagents or its libraries"
    else:
        return kept | {"extends": earlier} if earlier else kept
    if {"seed", "measure", "save"}.intersection(changed):
        raise ValueError(f"{folder} holds {other}. {advice}.")
    if not extend:
        raise ValueError(f"{folder} holds {other}. {advice}, or reuse their runs with --extend.")
    return kept | {"extends": [*earlier, old]}


def read_record(folder: Path) -> Record | None:
    try:
        record = json.loads((folder / "record.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    match record:
        case {"format": int(), "scenario": dict()}:
            return record
    return None
