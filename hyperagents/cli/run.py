"""`hyperagents run`"""

import argparse
from pathlib import Path
from typing import Any


def add_to(commands: Any) -> None:
    summary = "run a scenario, and write its summary and figures"
    parser = commands.add_parser("run", help=summary, description=summary)
    parser.add_argument("scenario", help="a TOML file, or a shipped scenario such as roh_goh")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: results/SCENARIO")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar or table")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    from hyperagents.scenario.runner import run_scenario

    out = options.out or Path("results", Path(options.scenario).stem)
    summary = run_scenario(options.scenario, out, progress=not options.quiet)
    if not options.quiet:
        print(summary.to_string(index=False, max_rows=20))
        print(f"\nWrote {out / 'summary.csv'} and the figures in {out / 'figures'}")
