import json
import math
import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
import xgi
from support.checks import members_of, shared_data
from support.data_files import read_text, story
from support.growing import grown

import hyperagents as ha

CAUSES = {
    "bad_edge_field": r"unknown field `test`.*edges",
    "bad_edge_without_id": "missing required field `edge`",
    "bad_incidence_field": r"unknown field `test`.*incidences",
    "bad_network_type": "'badnt'",
    "bad_node_field": r"unknown field `test`.*nodes",
    "bad_node_float": r"1\.23",
    "bad_node_without_id": "missing required field `node`",
    "bad_top_level_field": "unknown field `test`",
    "empty": "missing required field `incidences`",
    "extra_fields_with_direction": "unknown field `extra_field`",
    "invalid_direction_value": "'invalid_value'",
    "metadata_as_list": r"got `array`.*metadata",
    "missing_required_field_incidence": "missing required field `node`",
    "missing_required_fields_with_direction": "missing required field `edge`",
    "single_incidence_with_direction_not_in_enum": "'side'",
    "single_incidence_with_weight_as_string": r"got `str`.*weight",
}


def read_document(folder, document, **options):
    return read_text(folder, json.dumps(document), "data.json", **options)


@pytest.fixture
def saved(tmp_path):
    model = ha.GrowthModel("ba_bip", ha.Poisson(2), rng=1)
    model.grow(events=60)
    model.history.save(tmp_path / "run.hif.json")
    return model.history, tmp_path / "run.hif.json"


def test_all_valid_files_are_read():
    paths = sorted(shared_data("hif/compliant").iterdir())
    assert len(paths) == 15
    for path in paths:
        with warnings.catch_warnings(action="ignore", category=ha.ReadWarning):
            history, document = ha.read(path), json.loads(path.read_text())
        rows = document["incidences"]
        assert set(history.nodes()["node"]) == {i["node"] for i in rows + document.get("nodes", [])}
        edges = {item["edge"] for item in rows + document.get("edges", [])}
        assert set(history.hyperedges()["hyperedge"]) == edges
        assert history.n_incidences == len({(row["edge"], row["node"]) for row in rows})


@pytest.mark.parametrize(("name", "cause"), CAUSES.items())
def test_all_invalid_files_are_refused_with_the_cause(name, cause):
    with pytest.raises(ValueError, match=f"not valid HIF.*{cause}"):
        ha.read(shared_data(f"hif/non-compliant/{name}.json"))


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("duplicated_nodes_edges", "Repeated incidences"),
        ("single_incidence_with_weights", "Weights"),
        ("valid_incidence_head", "Direction"),
    ],
)
def test_what_is_set_aside_is_announced(name, note):
    with pytest.warns(ha.ReadWarning, match=note):
        ha.read(shared_data(f"hif/compliant/{name}.json"))


def test_our_files_follow_the_schema(saved):
    schema = json.loads(shared_data("hif/hif_schema.json").read_text())
    jsonschema.validate(json.loads(saved[1].read_text()), schema)


def test_xgi_reads_our_files_and_we_read_its_copy(saved, tmp_path):
    history, path = saved
    assert 0 in history.sizes()
    theirs = xgi.read_hif(path)
    assert theirs.edges.members(dtype=dict) == dict(enumerate(map(set, members_of(history))))
    assert theirs.nodes.attrs("time").asdict() == history.nodes()["born"].to_dict()
    xgi.write_hif(theirs, tmp_path / "copy.json")
    ours = ha.read(tmp_path / "copy.json").incidences()
    assert set(ours.itertuples(index=False)) == set(history.incidences().itertuples(index=False))


def rewritten_by_xgi(path):
    xgi.write_hif(xgi.read_hif(path), path)
    return ha.read(path)


def unordered(history):
    tables = history.nodes(), history.hyperedges(), history.incidences()
    return [sorted(table.fillna(-1).itertuples(index=False)) for table in tables]


@pytest.mark.parametrize("departures", [{}, {"node_lifetime": 15, "leave_probability": 0.7}])
def test_late_joins_and_departures_survive_xgi(tmp_path, departures):
    history = grown(ha.RohGoh("M_PP", join_probability=1, **departures), ha.Steps(), 60)
    history.save(tmp_path / "run.json")
    assert unordered(rewritten_by_xgi(tmp_path / "run.json")) == unordered(history)


def test_times_that_xgi_dropped_from_an_early_file_are_announced(tmp_path):
    early = Path(__file__).parents[1] / "version_1" / "mixed_ids.hif.json"
    with pytest.warns(ha.ReadWarning, match="dropped the incidences' attributes"):
        rewritten_by_xgi(shutil.copy(early, tmp_path))


@pytest.mark.filterwarnings("error::hyperagents.ReadWarning")
def test_nodes_keep_their_own_times_without_our_metadata(tmp_path):
    history = grown("ba", ha.Poisson(2), 60)
    assert 0 in history.degrees()
    history.save(tmp_path / "run.json")
    copy = ha.read(tmp_path / "run.json", time="time")
    for table, columns in (("nodes", ["node", "born"]), ("incidences", ["node", "time"])):
        ours, theirs = (getattr(each, table)()[columns] for each in (history, copy))
        assert sorted(ours.to_numpy().tolist()) == sorted(theirs.to_numpy().tolist())


@pytest.mark.parametrize("attrs", [{"time": 3}, {"time": "1970-01-01"}, {"time": "?"}, {"born": 1}])
def test_node_times_that_do_not_fit_are_announced(tmp_path, attrs):
    incidence = {"edge": "a", "node": "x", "attrs": {"time": 2}}
    document = {"nodes": [{"node": "x", "attrs": attrs}], "incidences": [incidence]}
    with pytest.warns(ha.ReadWarning, match="own times are set aside"):
        assert story(read_document(tmp_path, document))[1:] == [(2, ["x"], {"a": ["x"]})]


def test_nan_is_taken_as_python_writes_it(saved, tmp_path):
    replace(saved[0], metadata={"limit": math.inf}).save(tmp_path / "run.json")
    assert ha.read(tmp_path / "run.json").metadata == {
        "limit": math.inf,
        "saved_as": {"file": "run.json", "format": "HIF"},
    }
    document = {"incidences": [{"edge": 1, "node": 2, "attrs": {"age": math.nan}}]}
    assert story(read_document(tmp_path, document)) == [(0, [2], {1: [2]})]


def test_the_older_json_of_xgi(tmp_path):
    theirs = xgi.Hypergraph({"b": [1, 2], "a": [2, 3], "c": [3]})
    theirs.add_node("alone")
    theirs.set_edge_attributes({"a": "2020-01-01", "b": "2020-01-03T12:00:00"}, "timestamp")
    (path := tmp_path / "old.json").write_text(json.dumps(xgi.to_hypergraph_dict(theirs)))
    with pytest.raises(ValueError, match=r"edge 'c'.*skip_undated"):
        ha.read(path)
    with pytest.warns(ha.ReadWarning):
        history = ha.read(path, skip_undated=True)
    assert [(time, {e: set(n) for e, n in new.items()}) for time, _, new in story(history)] == [
        (18_262, {}),
        (18_262, {"a": {"2", "3"}}),
        (18_264.5, {"b": {"1", "2"}}),
    ]
    assert story(history)[0][1] == ["alone"]
    assert history.metadata["format"] == "XGI's JSON"


def test_a_long_list_is_written_whole(tmp_path):
    history = grown("M_PP", ha.Poisson(1), 60_000)
    history.save(tmp_path / "run.json")
    assert ha.read(tmp_path / "run.json") == history


def test_a_long_list_is_not_cut_within_an_item(tmp_path):
    ids = [f"{n}" + "},{" * 20 for n in range(40_000)]
    document = {"incidences": [{"edge": 1, "node": id_} for id_ in ids]}
    assert read_document(tmp_path, document).node_ids.tolist() == ids
    document["incidences"].append({"edge": 1})
    with pytest.raises(ValueError, match=r"missing required field `node`.*\[40000\]"):
        read_document(tmp_path, document)


def test_times_come_from_edges_and_incidences(tmp_path):
    document = {
        "edges": [{"edge": "a", "attrs": {"timestamp": 2}}, {"edge": 1}],
        "incidences": [
            {"edge": "a", "node": 1},
            {"edge": "a", "node": "1", "attrs": {"timestamp": 3}},
            {"edge": 1, "node": 1, "attrs": {"timestamp": 1}},
        ],
    }
    expected = [(1, [1], {1: [1]}), (2, [], {"a": [1]}), (3, ["1"], {"a": ["1"]})]
    assert story(read_document(tmp_path, document))[1:] == expected
    document["incidences"].append({"edge": "b", "node": 1})
    with pytest.raises(ValueError, match=r"edge 'b': 'timestamp' is empty.*time=False"):
        read_document(tmp_path, document)
    assert read_document(tmp_path, document, time=False).n_events == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "format version 3.*Upgrade"),
        ({"event_times": [0, 1]}, "events don't match"),
        ({"end": 0}, "not a time after its last event"),
        ({"metadata": []}, "metadata is damaged"),
    ],
)
def test_a_newer_or_damaged_header_is_refused(saved, tmp_path, change, message):
    document = json.loads(saved[1].read_text())
    document["metadata"]["hyperagents"] |= change
    with pytest.raises(ValueError, match=message):
        read_document(tmp_path, document)
