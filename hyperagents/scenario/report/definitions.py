"""The meanings of a report's columns, as the measures and the parameters give them."""

from collections.abc import Iterator

from hyperagents.drawing.html_report import Report
from hyperagents.scenario.execution.measuring import COUNTS, MEASURES
from hyperagents.scenario.report.columns import axis_name, in_words
from hyperagents.scenario.spec.docstrings import columns_of, summary_of
from hyperagents.scenario.spec.point import spell
from hyperagents.scenario.spec.scenario import Scenario

_MOST_KINDS = 12
_KEYS = {
    "rule.kind": "the rule, which says what an event does",
    "arrivals.kind": "the arrivals, which say when events happen",
    "dynamics.kind": "the dynamics, which says what happens between events",
    "model.class": "your class of the model",
    "model.node_class": "your class of the nodes' agents",
    "model.hyperedge_class": "your class of the hyperedges' agents",
    "stop.events": "the number of events after which a run stops",
    "stop.until": "the model time at which a run stops",
}


def add_definitions(report: Report, columns: list[str], scenario: Scenario) -> None:
    report.heading("What the columns mean")
    for key in scenario.sweep:
        report.text(f"{key}: {_define_key(key, scenario)}")
        if key == "rule.kind" and len(scenario.sweep[key]) <= _MOST_KINDS:
            for description in _describe_rules(scenario):
                report.text(description)
    for column in columns:
        name = in_words(column) + f" ({column})" * ("." in column)
        report.text(f"{name}: {define(column, scenario)}")
    report.text(
        "A node's degree k is the number of hyperedges that it is in, and a hyperedge's size s is "
        "the number of its nodes. An incidence is one node's membership of one hyperedge."
    )


def define(column: str, scenario: Scenario) -> str:
    if column in COUNTS:
        return COUNTS[column]
    measures = scenario.plan.what
    for measure in measures.values():
        if meaning := columns_of(measure).get(column):
            return meaning
    if column.startswith("fit.") and "fit" in measures:
        return _define_fitted(column.removeprefix("fit."), scenario)
    attribute = column.removeprefix("model.").removesuffix(".measured")
    if column.startswith("model.") and attribute in scenario.plan.attributes:
        return _define_attribute(attribute, scenario)
    return _define_by_summary(column, scenario)


def _define_key(key: str, scenario: Scenario) -> str:
    parameter = scenario.swept_parameters[key]
    meaning = _KEYS.get(key) or (parameter and parameter.meaning) or "a setting of your code"
    sentence = f"{meaning[0].upper()}{meaning[1:]}."
    if axis_name(key, scenario) != key:
        sentence += " The branching ratio is the mean number of events that one event sets off."
    return sentence


def _describe_rules(scenario: Scenario) -> Iterator[str]:
    """Each kind whose description holds at all of its points."""
    descriptions: dict[str, set[str]] = {}
    for point in {id(point.rule): point for point in scenario.points}.values():  # points share them
        descriptions.setdefault(point.swept["rule.kind"], set()).add(point.rule.description)
    for kind, (description, *others) in descriptions.items():
        if description and not others:
            yield f"{spell('rule.kind', kind)}: {description}"


def _define_fitted(name: str, scenario: Scenario) -> str:
    if name == "converged":
        return "1 if the fit found a maximum of the likelihood, and otherwise 0."
    if name.endswith("_stderr"):
        return f"The standard error that each run's fit gives for {name.removesuffix('_stderr')}."
    parts = {type(part) for point in scenario.points for part in (point.rule, point.arrivals)}
    meanings = {part.parameters()[name].meaning for part in parts if name in part.parameters()}
    subject = ", ".join([name, " or ".join(sorted(meanings))]).removesuffix(", ")
    return f"Each run's maximum-likelihood estimate of {subject}."


def _define_attribute(name: str, scenario: Scenario) -> str:
    members = (getattr(cls, name, None) for cls in {p.model_class for p in scenario.points})
    # A plain value's docstring would be that of its type.
    summaries = {summary_of(m) for m in members if callable(m) or hasattr(m, "__get__")}
    return " ".join([f"The model's {name}.", *sorted(filter(None, summaries))])


def _define_by_summary(column: str, scenario: Scenario) -> str:
    """A column that no docstring lists. Stored runs don't say which measure gave it."""
    own = {
        spell("measure.what", name): summary_of(measure)
        for name, measure in scenario.plan.what.items()
        if name not in MEASURES
    }
    sources = [column] if column in own else list(own)
    return " Or: ".join(
        f"From your measure {name}. {own[name] or 'It has no docstring to say more.'}"
        for name in sources
    )
