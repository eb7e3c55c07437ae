"""Whether a power law holds, decided from its tests and put in plain words."""

import math
from typing import TYPE_CHECKING

from hyperagents.core.parameters import counted
from hyperagents.inference.power_law.rivals import LEVEL

if TYPE_CHECKING:
    from hyperagents.inference.power_law.result import PowerLawFit

_STRICT_LEVEL = 0.01  # four tests at 5% would say "no" to about one true power law in ten
_FEWEST_VALUES = 50
_LEAST_SPAN = 10  # over a narrower range, most falling curves look straight on log-log axes
_ALIKE = "can't be told apart from the pure power law"
_OPENINGS = {
    "yes": "Yes, the tail is consistent with a power law",
    "no": "No, a power law does not hold",
    "unclear": "It is unclear whether a power law holds",
}


def favoured(fit: "PowerLawFit") -> str:
    if better := _rivals_that_fit(fit, "better"):
        return min(better, key=lambda name: _bic(fit, name))
    return "power law" if fit.holds == "yes" else "neither"


def judge(fit: "PowerLawFit") -> tuple[str, str]:
    """The answer, "yes", "no" or "unclear", and the reason for it."""
    p_value = fit.goodness_of_fit.p_value
    test = f"the goodness-of-fit test ({show_p(p_value)})"
    better = _rivals_that_fit(fit, "better")
    rival_p = min((fit.rivals[name].p_value for name in better), default=1.0)
    if p_value < _STRICT_LEVEL:
        return "no", f"it fails {test}"
    if rival_p < _STRICT_LEVEL:
        return "no", f"another law fits clearly better ({show_p(rival_p)})"
    if p_value < LEVEL:
        return "unclear", f"it narrowly fails {test}"
    if better:
        return "unclear", f"it passes {test}, but another law fits a little better"
    if fit.n_tail < _FEWEST_VALUES:
        return "unclear", f"it passes {test}, but the tail has too few values to tell"
    if fit.largest < _LEAST_SPAN * fit.xmin:
        return (
            "unclear",
            f"it passes {test}, but the tail spans less than a factor of {_LEAST_SPAN}",
        )
    if fit.rivals["exponential"].fits != "worse":
        return "unclear", f"it passes {test}, but fits no better than an exponential"
    return "yes", f"it passes {test}"


def in_words(fit: "PowerLawFit") -> str:
    answer, reason = judge(fit)
    return f"{_OPENINGS[answer]}: {reason}. {_misfit(fit)} {_comparison(fit)}"


def show_p(p_value: float) -> str:
    return f"p = {p_value:.2g}" if p_value > 1e-300 else "p < 1e-300"


def _misfit(fit: "PowerLawFit") -> str:
    expected = fit.expected_beyond_largest
    beyond = f"about {counted(round(expected), 'value')}" if expected > 0.5 else "under one value"
    points = float(f"{100 * fit.ks_distance:.2g}")
    scope = f"the {fit.n_tail:,} values from {fit.xmin:,} up (of {fit.n_values:,})"
    if fit.n_tail == fit.n_values:
        scope = f"all {fit.n_values:,} values"
    return (
        f"Fitted to {scope}, the law predicts {beyond} beyond the largest ({fit.largest:,}), and "
        f"its cumulative distribution is off by up to {points:g} percentage "
        f"point{'s' * (points != 1)}."
    )


def _comparison(fit: "PowerLawFit") -> str:
    clauses = []
    for outcome in ("better", "worse", "alike"):
        if names := _rivals_that_fit(fit, outcome):
            verb = "fits" if len(names) == 1 else "fit"
            ending = _ALIKE if outcome == "alike" else f"{verb} {outcome}"
            clauses.append(f"{_listed([f'the {name}' for name in names], ' and ')} {ending}")
    sentence = _listed(clauses, ", and ")
    return f"{sentence[0].upper()}{sentence[1:]}."


def _listed(items: list[str], last_joint: str) -> str:
    return last_joint.join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else items[0]


def _rivals_that_fit(fit: "PowerLawFit", outcome: str) -> list[str]:
    return [name for name, rival in fit.rivals.items() if rival.fits == outcome]


def _bic(fit: "PowerLawFit", name: str) -> float:
    rival = fit.rivals[name]
    return len(rival.params) * math.log(fit.n_tail) - 2 * rival.log_likelihood
