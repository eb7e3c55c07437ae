"""Running a scenario into a folder of results."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from hyperagents.core.history import History
from hyperagents.core.limits import BudgetError
from hyperagents.model.growth_model import GrowthModel
from hyperagents.scenario.figures import Figures
from hyperagents.scenario.scenario import Point, Scenario
from hyperagents.version import __version__

FORMAT_VERSION = 1


def run_scenario(
    scenario: Scenario | str | Path, out: str | Path | None = None, *, progress: bool = False
) -> pd.DataFrame:
    """Run every point and replicate, and return the summary, a row a run.

    With `out`, that folder gets `summary.csv`, the figures and a record of the scenario.
    """
    if not isinstance(scenario, Scenario):
        scenario = Scenario.load(scenario)
    folder = None if out is None else _claim(Path(out), scenario)
    figures = Figures(scenario)
    rows: list[dict[str, Any]] = []
    runs = len(scenario.points) * scenario.replicates
    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    try:
        with tqdm(total=runs, disable=not progress, bar_format=layout) as bar:
            for number, point in enumerate(scenario.points):
                for replicate, seed in enumerate(scenario.seeds()):
                    bar.set_postfix_str(f"run {len(rows) + 1} of {runs}", refresh=False)
                    history = _grow(point, seed, bar, len(rows))
                    run = {**point.swept, "replicate": replicate, "seed": seed}
                    rows.append(run | _summarise(history))
                    if folder:
                        figures.add(number, history)
    finally:
        if folder and rows:
            pd.DataFrame(rows).to_csv(folder / "summary.csv", index=False)
    if folder:
        figures.save(folder)
    return pd.DataFrame(rows)


def _grow(point: Point, seed: int, bar: tqdm, finished: int) -> History:
    def advance_bar(model: GrowthModel) -> None:
        by_events = model.n_events / point.stop.events if point.stop.events else 0
        by_time = model.clock / point.stop.until if point.stop.until else 0
        bar.update(finished + max(by_events, by_time) - bar.n)

    model = point.model(seed)
    try:
        model.grow(point.stop.events, until=point.stop.until, progress=advance_bar)
    except BudgetError as error:
        raise BudgetError(f"Run {finished + 1} ({point.label}, seed {seed}): {error}") from error
    bar.update(finished + 1 - bar.n)
    return model.history


def _summarise(history: History) -> dict[str, Any]:
    return {
        "events": history.n_events,
        "time": history.end,
        "nodes": history.n_nodes,
        "hyperedges": history.n_hyperedges,
        "incidences": history.n_incidences,
        "max_degree": history.degrees().max(initial=0),
        "max_size": history.sizes().max(initial=0),
    }


def _claim(folder: Path, scenario: Scenario) -> Path:
    """Make the folder this scenario's, unless it holds other results."""
    record = folder / "record.json"
    table = json.loads(json.dumps(scenario.table))
    if record.exists():
        is_free = json.loads(record.read_text()).get("scenario") == table
    else:
        is_free = not any((folder / name).exists() for name in ("summary.csv", "figures"))
    if not is_free:
        raise ValueError(f"{folder} holds the results of another scenario. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    contents = {"format": FORMAT_VERSION, "hyperagents": __version__, "scenario": table}
    record.write_text(json.dumps(contents, indent=2) + "\n")
    return folder
