"""The sections of a report on Assembly's sources, and on the rules that compete for the data."""

import math

import pandas as pd

from hyperagents.drawing.html_report import Report
from hyperagents.inference.assembly.findings import IN_WORDS
from hyperagents.inference.report import figures
from hyperagents.inference.result import Fit
from hyperagents.rules.assembly.mixture import SOURCES

_CLEAR = 2.0  # standard errors


def comparison_sentence(table: pd.DataFrame) -> str:
    """Which rule leads, and which sources Assembly can't do without."""
    is_partial = table.index.str.contains(" without ")
    rules, sentences = table[~is_partial], []
    if len(rules) > 1:
        best, second = rules.index[:2]
        lead = rules["behind"].iloc[1] - rules["behind"].iloc[0]
        if _is_clear(lead, *rules["behind_stderr"].iloc[:2]):
            margin = (
                f"by {lead:.2g} nats an event" if lead < math.inf else "which finds some impossible"
            )
            sentences.append(f"{best} predicts held-out events best, ahead of {second} {margin}.")
        else:
            sentences.append(f"{best} and {second} predict held-out events about equally well.")
    if is_partial.any():
        whole = table.loc["Assembly"]
        losses = [
            f"{model.rpartition(' ')[2]} ({loss:.2g})"
            for model, row in table[is_partial][::-1].iterrows()
            if _is_clear(
                loss := row["behind"] - whole["behind"],
                row["behind_stderr"],
                whole["behind_stderr"],
            )
        ]
        if losses:
            sentences.append(f"Assembly loses most, in nats an event, without {', '.join(losses)}.")
    return " ".join(sentences)


def _is_clear(difference: float, *errors: float) -> bool:
    """Each error is of a distance from the best model, so their sum is an upper bound."""
    return difference == math.inf or difference > _CLEAR * sum(errors) + 1e-9


def add_comparison(report: Report, table: pd.DataFrame) -> None:
    report.heading("Which model predicts best?")
    report.text(
        f"Each model was fitted to all but the last {table.attrs['events']:,} events, and then "
        "predicted each of those from what came before it. The table has the mean log-likelihood "
        "of such an event, with its standard error. A model that is 0.7 behind gives the events "
        "half the probability."
    )
    columns = {
        name: [
            f"{value:.3f} ± {error:.3f}".removesuffix(" ± nan")
            for value, error in table[pair].to_numpy()
        ]
        for name, pair in {
            "nats an event": ["log_likelihood", "stderr"],
            "behind the best": ["behind", "behind_stderr"],
        }.items()
    }
    report.table(pd.DataFrame(columns, table.index).reset_index())


def add_sources(report: Report, fit: Fit) -> None:
    sources, interval = fit.sources, f"{100 * fit.level:g}% interval"
    report.heading("Who joins?")
    report.text(
        "Each source's share of the members who aren't newcomers. A hyperedge's weight falls by a "
        "factor of e over a memory. A source mixes several memories, and this is their geometric "
        "mean."
    )
    shares = sources[["share", "low", "high"]].map("{:.1%}".format)
    memories = sources[["memory", "memory_low", "memory_high"]].map(_events)
    ranges = memories["memory_low"] + " to " + memories["memory_high"]
    columns = {
        "source": [f"{source}: {IN_WORDS[source]}" for source in sources.index],
        "share": shares["share"],
        interval: shares["low"] + " to " + shares["high"],
        "memory in events": memories["memory"],
        f"its {interval}": ranges.where(sources["memory"].notna(), "–"),
    }
    report.table(pd.DataFrame(columns))
    if len(periods := fit.shares_by_period()) > 1:
        first, last = (periods[list(SOURCES)].iloc[place] for place in (0, -1))
        most = (last - first).abs().idxmax()
        report.figure(
            figures.periods_figure(fit, periods),
            f"The shares, fitted anew to {len(periods)} periods with equally many events. That of "
            f"{IN_WORDS[most]} changes most, from {first[most]:.0%} to {last[most]:.0%}. Early on, "
            "with few nodes and hyperedges, the sources are hard to tell apart.",
        )


def _events(memory: float) -> str:
    if not math.isfinite(memory):
        return "–" if math.isnan(memory) else "endless"
    return f"{float(f'{memory:.2g}'):,g}"
