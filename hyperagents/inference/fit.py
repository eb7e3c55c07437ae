"""`fit` and `log_likelihood`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from hyperagents.arrivals import ARRIVALS, Arrivals
from hyperagents.core.parameters import Parameter, Settings, check_keys, choose, show
from hyperagents.core.streams import Seed
from hyperagents.inference.data.observation import Data, Moment, Observation, observe
from hyperagents.inference.data.patterns import check_pattern
from hyperagents.inference.likelihoods.ba_kernel import LinksLikelihood
from hyperagents.inference.likelihoods.base import Likelihood, Values
from hyperagents.inference.likelihoods.counts import new_nodes_likelihood, poisson_likelihood
from hyperagents.inference.likelihoods.hawkes import HawkesLikelihood
from hyperagents.inference.likelihoods.teams import TeamsLikelihood
from hyperagents.inference.optimise.search import find_peaks
from hyperagents.inference.result import Fit
from hyperagents.rules import RULES, Rule

_TERMS: dict[str, Sequence[Callable[[Observation], Likelihood]]] = {
    "poisson": [poisson_likelihood],
    "hawkes": [HawkesLikelihood],
    "ba": [LinksLikelihood],
    "ba_bip": [LinksLikelihood, new_nodes_likelihood],
    "teams": [TeamsLikelihood],
}
_KINDS: dict[str, Mapping[str, type[Settings]]] = {"arrivals": ARRIVALS, "rule": RULES}
_HELD_UNLESS_FREED = ("delta",)
_LEVEL = Parameter(minimum=0.01, maximum=0.999999)
_LONGEST_WINDOW = 1e70  # the Hessian holds its fourth power


def log_likelihood(
    data: Data,
    rule: Rule | None = None,
    arrivals: Arrivals | None = None,
    *,
    start: Moment = None,
    end: Moment = None,
    resolution: float | str | None = None,
    rng: Seed = 0,
) -> float:
    """The log-likelihood of a rule, of an arrival process, or the sum of both.

    It is exact, and −inf where the parameters make the data impossible. The window and the
    treatment of tied times are those of `fit`.

    Examples
    --------
    >>> from hyperagents import Poisson
    >>> log_likelihood([0.5, 2.0, 2.5], arrivals=Poisson(1), start=0, end=4)
    -4.0
    """
    if isinstance(rule, str) or isinstance(arrivals, str):
        raise ValueError(
            "A likelihood needs values: pass BAKernel(...) or Hawkes(...), not a name."
        )
    kinds, values = _model(rule, arrivals)
    observed = observe(data, start, end, resolution, rng)
    return sum(term(values) for term in _terms(observed, kinds, {}))


def fit(
    data: Data,
    rule: Rule | str | None = None,
    arrivals: Arrivals | str | None = "hawkes",
    *,
    start: Moment = None,
    end: Moment = None,
    fixed: Values | None = None,
    free: Collection[str] = (),
    initial: Values | None = None,
    resolution: float | str | None = None,
    level: float = 0.95,
    rng: Seed = 0,
) -> Fit:
    """Fit arrivals, a rule or both by maximum likelihood. No starting values are needed.

    Parameters
    ----------
    data
        A `History`, or the times of events as numbers or dates.
    rule
        "ba", "ba_bip" or "teams"; `rules_for(history)` lists those that take a history. None fits
        the arrivals only. A `Rule` gives initial values too.
    arrivals
        "hawkes" or "poisson", or `Arrivals` with initial values. None fits the rule only.
    start, end
        The window. It defaults to the history's start and its last event. Earlier events excite
        later ones and give them old nodes, but are not counted.
    fixed
        Values to hold, by parameter. delta is held at its default unless it is named in `free`.
    initial
        Values from which to search, in addition to the fit's own starts.
    resolution
        The step to which times were rounded: a number, or for dates a unit such as "month". Where
        times tie, events are spread within it. The default is the coarsest step that all times
        lie on, and 0 spreads nothing.
    level
        The confidence level of the intervals.
    rng
        The seed of the spreading.

    Examples
    --------
    >>> import hyperagents as ha
    >>> model = ha.GrowthModel(ha.BAKernel(beta_edges=2), ha.Hawkes(1, 0.5, 1), rng=1)
    >>> model.grow(events=5000)
    >>> low, high = fit(model.history, rule="ba").intervals["beta_edges"]
    >>> 1.8 < low < 2 < high < 2.2
    True
    """
    kinds, given = _model(rule, arrivals)
    definitions = {
        name: definition
        for role, kind in kinds.items()
        for name, definition in _KINDS[role][kind].parameters().items()
    }
    guesses = given | _checked("initial", initial, definitions)
    held = _held(_checked("fixed", fixed, definitions), free, guesses, definitions)
    level = _LEVEL.check("level", level)
    observed = observe(data, start, end, resolution, rng)
    _check_window(observed)
    terms = _terms(observed, kinds, held)
    return Fit(observed, kinds, [find_peaks(term, held, guesses) for term in terms], level)


def _model(rule: Any, arrivals: Any) -> tuple[dict[str, str], dict[str, float]]:
    """The kinds of the arrivals and the rule, where there are any, and the values they bring."""
    kinds, values = {}, {}
    for role, given in (("arrivals", arrivals), ("rule", rule)):
        if given is None:
            continue
        table = given.to_table() if isinstance(given, Settings) else {"kind": given}
        choices = [kind for kind in _KINDS[role] if kind in _TERMS]
        kinds[role] = choose(role, table.pop("kind", given), choices)
        values.update(table)
    if not kinds:
        raise ValueError("Give a rule, arrivals or both.")
    return kinds, values


def _checked(key: str, values: Any, definitions: Mapping[str, Parameter]) -> dict[str, float]:
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise ValueError(f"{key} = {show(values)} is not a dict of values by parameter.")
    check_keys(values, definitions, key)
    return {name: definitions[name].check(name, value) for name, value in values.items()}


def _held(
    fixed: Values, free: Collection[str], guesses: Values, definitions: Mapping[str, Parameter]
) -> Values:
    free = [free] if isinstance(free, str) else free
    check_keys(free, definitions, "free")
    if both := [name for name in free if name in fixed]:
        raise ValueError(f"{both[0]} can't be both fixed and free.")
    by_default = (n for n in _HELD_UNLESS_FREED if n in definitions and n not in free)
    return {**{name: guesses.get(name, definitions[name].default) for name in by_default}, **fixed}


def _check_window(observed: Observation) -> None:
    if not observed.n_events or not observed.duration:
        raise ValueError("The window is empty: a fit needs events, and time between start and end.")
    if not 1 / _LONGEST_WINDOW <= observed.duration <= _LONGEST_WINDOW:
        raise ValueError(
            f"The window lasts {observed.duration:.3g} time units. Rescale the times, so that it "
            f"lasts between {1 / _LONGEST_WINDOW:g} and {_LONGEST_WINDOW:g}."
        )


def _terms(observed: Observation, kinds: Mapping[str, str], fixed: Values) -> list[Likelihood]:
    if "rule" in kinds:
        check_pattern(observed.history, observed.first, kinds["rule"], fixed)
    if kinds.get("arrivals") == "hawkes" and observed.tied and not observed.is_spread:
        raise ValueError("Times tie, which sends beta to infinity. Give a resolution above 0.")
    return [term(observed) for kind in kinds.values() for term in _TERMS[kind]]
