"""Files of format version 1 must open whole for ever. Never write these samples anew."""

from pathlib import Path

import pytest
from support.data_files import story

import hyperagents as ha

FOLDER = Path(__file__).parent / "version_1"
NEW_YEAR_2020 = 18_262
ALIVE = -1


@pytest.mark.parametrize("name", ["club.hif.json", "club.parquet", "club.csv"])
def test_text_ids_dates_and_departures(name):
    history = ha.read(FOLDER / name)
    assert (history.event_times - NEW_YEAR_2020).tolist() == [0, 1, 2, 2, 4]
    rows = history.incidences()
    ended = (rows["ended"] - NEW_YEAR_2020).fillna(ALIVE)
    assert list(zip(rows["hyperedge"], rows["node"], rows["event"], ended, strict=True)) == [
        ("club, old", "Zoë", 0, 3.5),
        ("club, old", "007", 0, 1.5),
        ("club, old", "=1+1", 1, ALIVE),
        ("club, old", "007", 2, ALIVE),
    ]
    nodes = history.nodes()
    retired = (nodes["retired"] - NEW_YEAR_2020).fillna(ALIVE)
    assert list(zip(nodes["node"], nodes["event"], retired, strict=True)) == [
        ("Zoë", 0, 3.5),
        ("007", 0, ALIVE),
        ("=1+1", 1, ALIVE),
        ("NA", 4, ALIVE),
    ]
    assert history.hyperedges()[["hyperedge", "event"]].to_numpy().tolist() == [
        ["club, old", 0],
        ["empty", 4],
    ]
    assert history.endings.event.tolist() == [1, 3, 3]
    assert history.metadata["dated"]
    if name != "club.csv":
        assert (history.end, history.metadata["note"]) == (NEW_YEAR_2020 + 8, "kept")


@pytest.mark.parametrize("name", ["mixed_ids.hif.json", "mixed_ids.parquet"])
def test_ids_of_mixed_types(name):
    assert story(ha.read(FOLDER / name)) == [
        (0.5, [], {}),
        (0.5, [1, "1"], {5: [1, "1"]}),
        (2, ["", 2**70], {5: ["", 2**70]}),
    ]
