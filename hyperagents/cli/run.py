"""`hyperagents run`"""

import argparse
import atexit
import contextlib
import gc
import io
import sys
from pathlib import Path
from typing import Any

from hyperagents.cli._scenario import add_scenario_options, load_scenario
from hyperagents.cli._terminal import complain

_COUNTS = ("events", "nodes", "hyperedges", "max_degree", "max_size")


def add_to(commands: Any) -> None:
    summary = "run a scenario, or go on with it, and write its tables and report"
    parser = commands.add_parser("run", help=summary, description=summary)
    add = parser.add_argument
    add("scenario", help="a TOML file, or a shipped scenario such as roh_goh")
    add("--out", type=Path, metavar="DIR", help="default: results/SCENARIO")
    add("--jobs", type=int, metavar="N", help="runs at a time (default: one a core)")
    add(
        "--dask",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run on the Dask cluster at this address, or without one on a new local cluster",
    )
    add(
        "--sweep",
        action="append",
        default=[],
        metavar="KEY=VALUES",
        help="sweep a setting, such as arrivals.K=0,0.25",
    )
    add_scenario_options(parser)
    add("--overwrite", action="store_true", help="delete the results that DIR holds")
    add("--extend", action="store_true", help="reuse DIR's runs for a changed scenario")
    add("--no-report", action="store_true", help="write the tables only")
    add("--quiet", action="store_true", help="show no progress bar or table")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> int:
    _spare_collections()
    from hyperagents.scenario.report.columns import asked_columns
    from hyperagents.scenario.run_sweep import FailedRunsError, run_scenario

    scenario = load_scenario(options.scenario, options)
    # Freezing spares the last collection, which a user's objects may need.
    atexit.register(_flush_open_files if scenario.code.digests else gc.freeze)
    out = options.out or Path("results", Path(options.scenario).stem)
    passed_on = {name: getattr(options, name) for name in ("jobs", "dask", "overwrite", "extend")}
    try:
        summary = run_scenario(
            scenario, out, report=not options.no_report, progress=not options.quiet, **passed_on
        )
    except FailedRunsError as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        command = "the same command without --overwrite" if options.overwrite else "it again"
        print(f"\nFinished runs are kept in {out}. To go on, run {command}.", file=sys.stderr)
        raise
    if not options.quiet:
        measures = list(dict.fromkeys([*asked_columns(summary, scenario), *_COUNTS]))
        shown = [*scenario.sweep, "replicate", "seed", *measures[: len(_COUNTS)]]
        print(summary[shown].to_string(index=False, max_rows=20))
        report = "" if options.no_report else f" and {out / 'report.html'}"
        print(f"\nWrote {out / 'summary.csv'}{report}")
    return 0


def _spare_collections() -> None:
    """Searching the libraries' objects for garbage would take much of a small scenario's time."""
    gc.set_threshold(100_000, 3, 3)  # rare searches, but full ones soon enough for runs' agents


def _flush_open_files() -> None:
    """The last collection may close a file before its buffer, and what that holds is then lost."""
    for file in gc.get_objects():
        if type(file) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(ValueError, OSError):  # it is closed, or can't be written
                file.flush()
