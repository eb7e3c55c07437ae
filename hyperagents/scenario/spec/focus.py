"""The table [report]: which measures and figure answer a scenario's question."""

from dataclasses import dataclass
from typing import Any

from hyperagents.core.parameters import check_keys, choose, show
from hyperagents.scenario.execution.measuring import COUNTS, MEASURES
from hyperagents.scenario.spec.docstrings import columns_of
from hyperagents.scenario.spec.plan import Plan

FIGURES = (
    *("spread", "against", "heat_map", "growth"),
    *("degrees", "sizes", "exponents", "arrivals", "snapshots"),
)


@dataclass(frozen=True)
class Focus:
    """
    Attributes
    ----------
    columns
        The columns that figures show first, in place of the counts that they would choose.
    first
        The figures that open the report.
    """

    columns: tuple[str, ...] = ()
    first: tuple[str, ...] = ()

    @classmethod
    def from_table(cls, table: dict[str, Any], plan: Plan) -> "Focus":
        check_keys(table, ("columns", "first"), "[report]")
        columns = (_column(name, plan) for name in _names(table, "columns"))
        first = (choose("report.first", name, FIGURES) for name in _names(table, "first"))
        return cls(tuple(dict.fromkeys(columns)), tuple(dict.fromkeys(first)))


def _names(table: dict[str, Any], key: str) -> list[str]:
    given = table.get(key, [])
    names = given if isinstance(given, list) else [given]
    if not all(isinstance(name, str) for name in names):
        raise ValueError(f"report.{key} = {show(given)} is not valid: it must be a list of names.")
    return names


def _column(name: str, plan: Plan) -> str:
    """Only a run tells the columns of a fit or of a user's code."""
    if name.startswith(("fit.", "model.")) or not plan.what.keys() <= MEASURES.keys():
        return name
    known = [
        *COUNTS,
        *(column for measure in MEASURES.values() for column in columns_of(measure)),
    ]
    return choose("report.columns", name, known)
