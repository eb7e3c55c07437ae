"""`hyperagents app`"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hyperagents.cli._reading import add_read_options, read_from

if TYPE_CHECKING:
    from hyperagents.app.state.setup import Setup


def add_to(commands: Any) -> None:
    summary = "watch hypergraphs grow in the browser"
    parser = commands.add_parser("app", help=summary, description=summary)
    add_read_options(parser, nargs="?", help="a lesson's name, a scenario file or a data file")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8765, or any free one")
    parser.add_argument(
        "--host", default="127.0.0.1", help="default: this machine only; 0.0.0.0 lets others in"
    )
    parser.add_argument("--no-open", action="store_true", help="don't open a browser")
    parser.add_argument(
        "--allow-code", action="store_true", help="import the Python code that the scenario names"
    )
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    from hyperagents.app.server.serve import serve
    from hyperagents.core.parameters import Parameter

    port = Parameter(default=None, maximum=65_535, whole=True).check("--port", options.port)
    serve(_opening(options), options.host, port, browse=not options.no_open)


def _opening(options: argparse.Namespace) -> "Setup":
    from hyperagents.app.state.lessons import open_scenario, shipped_lessons
    from hyperagents.app.state.open_data import beside_its_fit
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
