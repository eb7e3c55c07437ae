"""A forecast of the last part of the data from the rest, beside the truth and naive forecasts."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from hyperagents.core.dates import show_time

if TYPE_CHECKING:
    from hyperagents.inference.result import Fit


class HeldOut(NamedTuple):
    """The whole window, of which a fit saw the first part."""

    end: float
    n_events: int


def holdout_table(fit: "Fit", whole: HeldOut) -> pd.DataFrame:
    """A row a forecast of the number of events: `events`, `low`, `high` and `error` as a share."""
    span, observed = whole.end - fit.end, fit.observed
    low, median, high = fit.forecast_count(whole.end, rng=fit.seed)
    lately = min(span, observed.duration)
    recent = np.count_nonzero(observed.times >= fit.end - lately)
    rows = {
        "what happened": [whole.n_events - fit.n_events],
        "this model": [median, low, high],
        "the mean rate so far": [round(fit.n_events * span / observed.duration)],
        "the rate in the span before": [round(recent * span / lately)],
    }
    table = pd.DataFrame.from_dict(rows, "index", float, ["events", "low", "high"])
    truth = table["events"].iloc[0]
    return table.assign(error=table["events"] / (truth or np.nan) - 1).rename_axis("forecast")


def holdout_sentence(fit: "Fit", whole: HeldOut, table: pd.DataFrame) -> str:
    truth, (_, low, high, _) = table["events"].iloc[0], table.loc["this model"]
    start, end = (show_time(time, fit.observed.is_dated) for time in (fit.end, whole.end))
    nearest = (table["events"].iloc[1:] - truth).abs().idxmin()
    return (
        f"The events from {start} to {end} were held out. Their number lies "
        f"{'inside' if low <= truth <= high else 'outside'} the model's {100 * fit.level:g}% "
        f"range, and the nearest forecast is that of {nearest}."
    )
