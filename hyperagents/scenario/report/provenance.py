"""What a report says about where its results come from."""

import json
import textwrap
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from hyperagents.core.parameters import counted
from hyperagents.drawing.html_report import Report
from hyperagents.scenario.results.folder import read_record, record_of
from hyperagents.scenario.spec.origin import TEXTS, Setting
from hyperagents.scenario.spec.scenario import Scenario

_LONGEST_VALUE = 200


def open_report(scenario: Scenario) -> Report:
    """A report that begins with a title and a description which hold for these settings."""
    origin, title = scenario.origin, scenario.true_text("title")
    is_changed = origin is not None and not origin.describes(scenario.plain)
    if origin and is_changed and not title:
        title = f"{Path(origin.name).stem}, with changed settings"
    report = Report(title or "Results of a scenario")
    if description := scenario.true_text("description"):
        report.text(description)
    if origin and (changes := origin.changes(scenario.plain)):
        text = f"This run differs from {origin.name} in {counted(len(changes), 'setting')}."
        if is_changed and (texts := " and ".join(filter(origin.text, TEXTS))):
            text += f" The report leaves out that file's {texts}, which may no longer hold."
        (report.notice if is_changed else report.text)(text)
        rows = [(key, _spell(before), _spell(after)) for key, before, after in changes]
        report.table(pd.DataFrame(rows, columns=["setting", f"in {origin.name}", "in this run"]))
    return report


def add_reproducing(report: Report, scenario: Scenario, folder: Path) -> None:
    record = record_of(scenario)
    report.heading("Reproducing this")
    report.text(f"Made from the scenario below with {_list_versions(record)}.")
    earlier = (read_record(folder) or {}).get("extends", [])
    for versions in dict.fromkeys(_list_versions(old) for old in earlier if "versions" in old):
        if versions != _list_versions(record):
            report.notice(f"The folder was extended, so some runs may come from {versions}.")
    if any(record["code"].get(name, digest) != digest for name, digest in _digests(earlier)):
        report.notice("The folder was extended, so some runs may come from your code as it was.")
    if any(point.has_users_classes for point in scenario.points):
        model = "the rng of your model, with the settings of [model]"
    else:
        model = "GrowthModel(rule, arrivals, rng=seed)"
    report.text(f"The seed in a row of summary.csv replays that run, as {model}.")
    report.code(tomli_w.dumps({k: v for k, v in scenario.plain.items() if k not in TEXTS}))


def _digests(records: list[dict[str, Any]]) -> list[tuple[str, str]]:
    return [pair for record in records for pair in record.get("code", {}).items()]


def _list_versions(record: dict[str, Any]) -> str:
    return ", ".join(f"{name} {version}" for name, version in record["versions"].items())


def _spell(setting: Setting | None) -> str:
    if setting is None:
        return "not set"
    text = "swept over " * setting.is_swept + json.dumps(setting.value, ensure_ascii=False)
    return textwrap.shorten(text, _LONGEST_VALUE, placeholder=" …")
