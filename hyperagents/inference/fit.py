"""`fit` and `log_likelihood`."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from hyperagents.arrivals import ARRIVALS, Arrivals
from hyperagents.core.compiling.frozen_code import is_users_code
from hyperagents.core.parameters import REQUIRED, Parameter, check_keys, choose, show
from hyperagents.core.streams import Seed
from hyperagents.inference.data.observation import Data, Moment, Observation, observe
from hyperagents.inference.data.patterns import check_pattern
from hyperagents.inference.likelihoods.base import Likelihood, Values
from hyperagents.inference.optimise.search import find_peaks
from hyperagents.inference.result import Fit, Parts
from hyperagents.rules import RULES, Rule

_ROLES: dict[str, tuple[Any, Mapping[str, Any]]] = {
    "arrivals": (Arrivals, ARRIVALS),
    "rule": (Rule, RULES),
}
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
    if isinstance(rule, str | type) or isinstance(arrivals, str | type):
        raise ValueError(
            "A likelihood needs values: pass BAKernel(...) or Hawkes(...), not a name."
        )
    parts, values = _model(rule, arrivals)
    observed = observe(data, start, end, resolution, rng)
    return sum(term(values) for term in _terms(observed, parts, {}))


def fit(
    data: Data,
    rule: Rule | type[Rule] | str | None = None,
    arrivals: Arrivals | type[Arrivals] | str | None = "hawkes",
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
        "ba", "ba_bip" or "teams"; `rules_for(history)` lists those that take a history. Or a
        class of your own that has `likelihoods`. None fits the arrivals only. A `Rule` gives
        initial values too.
    arrivals
        "hawkes" or "poisson", a class of your own, or `Arrivals` with initial values. None fits
        the rule only.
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
    parts, given = _model(rule, arrivals)
    definitions = {n: one for part in parts.values() for n, one in part.parameters().items()}
    guesses = given | _checked("initial", initial, definitions)
    held = _held(_checked("fixed", fixed, definitions), free, guesses, definitions, parts)
    level = _LEVEL.check("level", level)
    observed = observe(data, start, end, resolution, rng)
    _check_window(observed)
    terms = _terms(observed, parts, held)
    peaks = [find_peaks(term, held, guesses) for term in terms]
    for top, *_ in peaks:
        if top.surface.free and not math.isfinite(top.height):
            raise ValueError(
                f"{type(top.surface.likelihood).__name__} is {top.height} wherever the search "
                f"starts, as at {show(top.values)}. The data may be impossible under this model."
            )
    return Fit(observed, parts, peaks, level)


def _model(rule: Any, arrivals: Any) -> tuple[Parts, dict[str, float]]:
    """The classes of the arrivals and the rule, where there are any, and the values they bring."""
    parts: dict[str, Any] = {}
    values: dict[str, float] = {}
    for role, given in (("arrivals", arrivals), ("rule", rule)):
        if given is not None:
            parts[role] = _fittable_class(role, given)
        if isinstance(given, Rule | Arrivals):
            values |= {name: getattr(given, name) for name in given.parameters()}
    if not parts:
        raise ValueError("Give a rule, arrivals or both.")
    names = [name for part in parts.values() for name in part.parameters()]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(
            f"The rule and the arrivals both have a parameter {twice[0]}. Rename one, or fit "
            "them apart, with rule=None and with arrivals=None."
        )
    return parts, values


def _fittable_class(role: str, given: Any) -> Any:
    base, built_in = _ROLES[role]
    part = type(given) if isinstance(given, base) else given
    if isinstance(part, type) and issubclass(part, base):
        if part.likelihoods:  # type: ignore[attr-defined]
            return part
        if is_users_code(part):
            raise ValueError(f"{part.__name__} can't be fitted, as its class names no likelihoods.")
    fittable = [kind for kind, one in built_in.items() if one.likelihoods]
    return built_in[choose(role, getattr(given, "kind", given), fittable)]


def _checked(key: str, values: Any, definitions: Mapping[str, Parameter]) -> dict[str, float]:
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise ValueError(f"{key} = {show(values)} is not a dict of values by parameter.")
    check_keys(values, definitions, key)
    return {name: definitions[name].check(name, value) for name, value in values.items()}


def _held(
    fixed: Values,
    free: Collection[str],
    guesses: Values,
    definitions: Mapping[str, Parameter],
    parts: Parts,
) -> Values:
    free = [free] if isinstance(free, str) else free
    check_keys(free, definitions, "free")
    if both := [name for name in free if name in fixed]:
        raise ValueError(f"{both[0]} can't be both fixed and free.")
    by_default = (name for part in parts.values() for name in held_parameters(part))
    held = {n: guesses.get(n, definitions[n].default) for n in by_default if n not in free}
    for name, value in (held := {**held, **fixed}).items():
        if value is REQUIRED:
            raise ValueError(f"{name} is held in a fit and has no default. Give it in fixed.")
    return held


def held_parameters(part: Any) -> list[str]:
    """Those that a fit holds unless it is told to free them."""
    return [name for term in part.likelihood_classes() for name in term.held]


def _check_window(observed: Observation) -> None:
    if not observed.n_events or not observed.duration:
        raise ValueError("The window is empty: a fit needs events, and time between start and end.")
    if not 1 / _LONGEST_WINDOW <= observed.duration <= _LONGEST_WINDOW:
        raise ValueError(
            f"The window lasts {observed.duration:.3g} time units. Rescale the times, so that it "
            f"lasts between {1 / _LONGEST_WINDOW:g} and {_LONGEST_WINDOW:g}."
        )


def _terms(observed: Observation, parts: Parts, fixed: Values) -> list[Likelihood]:
    if "rule" in parts:
        check_pattern(observed.history, observed.first, parts["rule"], fixed)
    terms = []
    for part in parts.values():
        own = [term(observed) for term in part.likelihood_classes()]
        sought = [name for term in own for name in getattr(term, "axes", ())]
        if sorted(sought) != sorted(part.parameters()):
            raise ValueError(
                f"The likelihoods of {part.__name__} need one axis for each of its parameters "
                f"({', '.join(part.parameters())}), and have: {', '.join(sought) or 'none'}."
            )
        terms += own
    return terms
