"""The options of every command that takes a scenario."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperagents.scenario.spec.scenario import Scenario


def add_scenario_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting of the scenario, such as stop.events=1000",
    )
    parser.add_argument(
        "--allow-code", action="store_true", help="import the Python code that the scenario names"
    )


def load_scenario(name: str, options: argparse.Namespace) -> "Scenario":
    from hyperagents.scenario.spec.scenario import Scenario
    from hyperagents.scenario.spec.scenario_file import read_value

    changes = {key: read_value(text) for key, text in map(_split, options.set)}
    for key, text in map(_split, getattr(options, "sweep", ())):
        changes[f"sweep.{key}"] = read_value(text if text.startswith(("[", "{")) else f"[{text}]")
    return Scenario.load(name, allow_code=options.allow_code, changes=changes)


def _split(setting: str) -> tuple[str, str]:
    key, equals, text = setting.partition("=")
    if not equals:
        raise ValueError(f"{setting!r} is not valid: write KEY=VALUE, such as stop.events=1000.")
    return key.strip(), text.strip()
