"""Made-up files in the forms that users bring. `expected.json` has the right reading of each."""

import json
import warnings

import pytest
from support.data_files import CASES, check_sound, offered

import hyperagents as ha
from hyperagents.core.dates import as_dates

EXPECTED = json.loads((CASES / "expected.json").read_text())
AMBIGUOUS = {
    "birth_date",
    "compact_months",
    "last_name_first",
    "lists_under_author",
    "query_date",
    "stray_semicolon",
    "year_and_month",
}


def facts(history):
    years = history.times[[0, -1]]
    if history.metadata.get("dated"):
        years = [day.year for day in as_dates(years).tolist()]
    return {
        "counts": [history.n_hyperedges, history.n_nodes, history.n_incidences],
        "events": history.n_events,
        "start": history.start,
        "years": list(years),
    }


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items(), ids=EXPECTED)
def test_a_file_is_read_rightly_or_refused_with_the_option_that_does(name, expected, monkeypatch):
    path, options = CASES / name, expected.get("options", {})
    monkeypatch.chdir(path.parent)
    if path.stem in AMBIGUOUS:
        assert expected["may_refuse"]
        options = offered(path)[0]
    with warnings.catch_warnings(record=True, action="always") as notes:
        history = ha.read(path, **options)
    check_sound(history)
    if expected.get("may_warn"):
        assert "'NA' is read as a name, but may mean that one is missing" in str(notes[0].message)
    else:
        stated = expected.keys() - {"options", "may_refuse"}
        assert {key: facts(history)[key] for key in stated} == {k: expected[k] for k in stated}
