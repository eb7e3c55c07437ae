"""The settings for which a scenario's title and description were written, and what has changed."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hyperagents.scenario.spec import sweep
from hyperagents.scenario.spec.scenario_file import TOO_DEEP, read_table
from hyperagents.scenario.spec.sections import SECTIONS
from hyperagents.scenario.spec.shipped import shipped_scenarios

TEXTS = ("title", "description")
_NO_SETTINGS = (*TEXTS, "report", "lesson")
_WITHOUT_EFFECT = ("budget.", "save.")  # on the results of a run that finishes

Table = Mapping[str, Any]


class Setting(NamedTuple):
    value: Any
    is_swept: bool = False


class Change(NamedTuple):
    """`before` or `after` is None where the key is not set."""

    key: str
    before: Setting | None
    after: Setting | None


@dataclass(frozen=True)
class Origin:
    """The scenario that another was made from: the name of its file, and its table."""

    name: str
    table: Table

    @classmethod
    def of_file(cls, name: str, record: Table, table: Table) -> "Origin":
        """The origin of a `table` that was made from a file.

        A record hands on its own origin, unless the table would outdate texts of the record's own.
        """
        own = cls(name, _as_json(record["scenario"]))
        match record:
            case {"origin": {"name": str(earlier), "table": dict(original)}}:
                if own.describes(table) or not any(map(own.text, TEXTS)):
                    return cls(earlier, _as_json(original))
        return own

    def changes(self, table: Table) -> list[Change]:
        before, after = _settings(self.table), _settings(table)
        changes = (Change(key, before.get(key), after.get(key)) for key in before | after)
        return [change for change in changes if change.before != change.after]

    def describes(self, table: Table) -> bool:
        """Whether what was written about the origin's results holds for that table's too."""
        return all(change.key.startswith(_WITHOUT_EFFECT) for change in self.changes(table))

    def text(self, key: str) -> str:
        return str(self.table.get(key, "")).strip()

    def without_its_texts(self, table: Table) -> dict[str, Any]:
        """The table, less a title or a description that it merely took over."""
        return {
            key: value
            for key, value in table.items()
            if key not in TEXTS or str(value).strip() != self.text(key)
        }


def find_origin(table: Table, given: Origin | None) -> Origin | None:
    """The given one, or else the shipped scenario whose description the table has.

    That finds the origin of an edited copy too, be it a file, a dict or an older record.
    """
    if given and not given.describes(table):
        return given
    description = str(table.get("description", given.text("description") if given else "")).strip()
    shipped = _shipped_by_description().get(description) if description else None
    return shipped if shipped and not shipped.describes(table) else given


def _as_json(table: Table) -> Table:
    """A copy that a record can hold, even of a value such as a date that a change replaces."""
    try:
        copy: Table = json.loads(json.dumps(table, default=str))
    except RecursionError as error:
        raise ValueError(TOO_DEEP) from error
    return copy


@functools.cache
def _shipped_by_description() -> dict[str, Origin]:
    origins = (Origin(path.name, read_table(path)) for path in shipped_scenarios().values())
    return {origin.text("description"): origin for origin in origins}


def _settings(table: Table) -> dict[str, Setting]:
    """By dotted key. A swept key's values replace its single value, as they do in a run."""
    settings = {"seed": Setting(1), "replicates": Setting(1)}
    for name, entry in table.items():
        if name in (*_NO_SETTINGS, "sweep"):
            continue
        if isinstance(entry, Mapping):
            settings |= {f"{name}.{key}": Setting(value) for key, value in entry.items()}
        else:
            settings[name] = Setting(entry)
    if isinstance(swept := table.get("sweep"), Mapping):
        entries = sweep.flatten(swept, SECTIONS).items()
        settings |= {key: Setting(values, is_swept=True) for key, values in entries}
    return settings
