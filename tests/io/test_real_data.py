import csv
import datetime
import gzip
from collections import defaultdict

import pytest
from support.checks import shared_data
from support.data_files import check_sound, read_text, story

import hyperagents as ha


def rows_of(name):
    with shared_data(name).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("nber-papers.csv", (30_083, 30_083, 15_930, 69_104)),
        ("measles-hagelloch.csv", (188, 184, 188, 368)),
        ("niwa-retweets.csv", (4_890, 0, 0, 0)),
        ("hawkesnet-cs", (85, 498, 356, 996)),
        ("email-enron", (10_883, 10_883, 143, 26_841)),
        ("email-enron/email-Enron", (10_883, 10_883, 143, 26_841)),
        ("email-enron/email-Enron-times.txt", (10_883, 10_883, 143, 26_841)),
        ("threads-ask-ubuntu", (192_947, 192_947, 125_602, 346_537)),
        ("hif/examples/publications.hif.json", (533, 533, 1_960, 2_301)),
    ],
)
def test_published_counts(name, counts):
    folder, _, rest = name.partition("/")
    history = ha.read(shared_data(folder) / rest)
    assert (history.n_events, history.n_hyperedges, history.n_nodes, history.n_incidences) == counts
    check_sound(history)


def test_every_paper_has_its_authors_and_its_month():
    expected = defaultdict(list)
    for row in rows_of("nber-papers.csv"):
        day = datetime.date.fromisoformat(row["date"] + "-01") - datetime.date(1970, 1, 1)
        expected[row["paper"], day.days].append(row["author"])
    events = story(ha.read(shared_data("nber-papers.csv")))
    assert {(id_, time): nodes for time, _, new in events for id_, nodes in new.items()} == expected


def test_every_measles_case_is_an_event_with_its_infector():
    infectors = {row["case_ID"]: row["infector"] for row in rows_of("measles-hagelloch.csv")}
    for _, (case,), links in story(ha.read(shared_data("measles-hagelloch.csv")))[1:]:
        assert list(links.values()) == ([[case, infectors[case]]] if infectors[case] else [])


@pytest.mark.parametrize("case", ["ba_doc", "bip_paper"])
def test_hawkesnet_tables_survive_reading_and_writing(case, tmp_path):
    folder = shared_data(f"hawkesnet/{case}")
    history = ha.read(folder / "edges.csv", nodes=folder / "nodes.csv")
    assert history.start == 0
    history.save(tmp_path / "edges.csv", nodes=tmp_path / "nodes.csv")

    def content(path):
        rows = list(csv.DictReader(path.read_text().splitlines()))
        return [(float(row.pop("time")), sorted(row.values())) for row in rows]

    for name in ("edges.csv", "nodes.csv"):
        assert content(tmp_path / name) == content(folder / name)


def test_three_files_must_agree(tmp_path):
    (tmp_path / "x-nverts.txt").write_text("2\n0\n1\n")
    (tmp_path / "x-simplices.txt.gz").write_bytes(gzip.compress(b"07\r\n7\r\n7\r\n\r\n"))
    with pytest.raises(ValueError, match=r"no times\.txt beside it"):
        ha.read(tmp_path)
    assert story(read_text(tmp_path, "3\n2\n1\n", "x-times.txt"))[1:] == [
        (1, ["7"], {0: ["7"]}),
        (2, [], {1: []}),
        (3, ["07"], {2: ["07", "7"]}),
    ]
    with pytest.raises(
        ValueError, match=r"x-times\.txt has 2 values, but x-nverts\.txt calls for 3"
    ):
        read_text(tmp_path, "3\n2\n", "x-times.txt")
