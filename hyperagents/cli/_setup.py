"""The options of the commands that show a lesson, a scenario or data as a page."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hyperagents.cli._reading import add_read_options, read_from

if TYPE_CHECKING:
    from hyperagents.app.state.setup import Setup


def add_setup_options(parser: argparse.ArgumentParser, **about_file: Any) -> None:
    parser.add_argument(
        "--allow-code", action="store_true", help="import the Python code that the scenario names"
    )
    add_read_options(parser, help="a lesson's name, a scenario file or a data file", **about_file)


def setup_from(options: argparse.Namespace) -> "Setup":
    from hyperagents.app.state.lessons import open_scenario, shipped_lessons
    from hyperagents.app.state.replay import beside_its_fit
    from hyperagents.app.state.setup import Setup
    from hyperagents.core.parameters import show, suggest
    from hyperagents.scenario.spec.shipped import shipped_scenarios

    if options.file is None:
        return Setup()
    path, lessons = Path(options.file), shipped_lessons()
    if path.suffix.casefold() == ".toml" or (
        not path.exists() and options.file in shipped_scenarios().keys() - lessons
    ):
        return open_scenario(path, path.stem, options.allow_code)
    if options.file in lessons and not path.is_file():
        return lessons[options.file]
    if not path.exists():
        raise ValueError(
            f"{show(options.file)} is neither a file nor a lesson. {suggest(options.file, lessons)}"
        )
    return beside_its_fit(read_from(options), path.name)
