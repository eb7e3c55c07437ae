"""Input past a limit is refused in little memory, and no input crashes a reader."""

import gzip
import io
import json
import os
import random
import tracemalloc

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.data_files import check_sound, read_text

import hyperagents as ha

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
TABLES = [
    'paper,author,date\na,007,2020-01-31\na,"Li, X",2020-01-31\nb,NA,2021-02-01\n',
    "id;members;time\na;x|y;1,5\nb;y;2\n",
    "members,date\n\"['x', 'y']\",31/01/2020\n[],1/2/2020\n",
    "i\tj\tdate\ttime\n1\t2\t2020-01-01\t10:00\n2\t3\t2020-01-01\t11:00\n",
    "case,parent,t\n1,,1\n2,1,1\n3,2,2\n",
    "hyperedge,node,event,time\n,,0,0\n0,0,1,1.5\n,1,2,2\n1,,3,2\n",
    "1.5\n2\n",
]
PIECES = [
    *",;\t|\"\n\r \0[]'.-:/",
    "",
    "1",
    "0",
    "NA",
    "é",
    "1e999",
    "9" * 30,
    "time",
    "2020",
    "\n\n",
]
VALUES = [None, True, -1, 0, 1.5, 2**70, float("nan"), "", "x", "2020-01-01", "\ud800", [], [1], {}]
pytestmark = pytest.mark.filterwarnings("ignore::hyperagents.ReadWarning")


def workbook(cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(file)
    return file.getvalue()


def parquet(column):
    pq.write_table(pa.table({"edge": column, "node": column}), file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", lambda: b"1\n" * 600_000, "limit of 0.001 GB"),
        ("a.csv.gz", lambda: gzip.compress(b"1\n" * 10**6) * 500, "limit of 0.001 GB"),
        ("a.csv", lambda: b"i,j" + b"," * 900 + b"\n" * 10**5, "limit of 0.001 GB"),
        ("a.csv", lambda: b"i,j" + b",x" * 2000, "limit of 1,000"),
        ("a.parquet", lambda: parquet(pa.repeat(1, 10**6)), "limit of 0.001 GB"),
        ("a.parquet", lambda: parquet(pa.repeat("x" * 10**4, 10**3)), "limit of 0.001 GB"),
        ("a.xlsx", lambda: workbook({"A1": "time", "XFD1000": 1}), "limit of 1,000"),
        ("a.json", lambda: b"[" * 10**5, "limit of 100 levels"),
        (
            "a.json",
            lambda: '{"incidences":[],"metadata":{"a":%s}}' % ("[" * 101 + "]" * 101),
            "100",
        ),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, name, content, message):
    read, content = ha.read, content()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            read(tmp_path / name, max_gb=0.001)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def is_read(read, *arguments, **options):
    """True for a sound history, False for a short error of ours that names the source."""
    try:
        history = read(*arguments, **options)
    except ValueError as error:
        problem = error
    else:
        check_sound(history)
        return True
    assert type(problem) is ValueError, repr(problem)
    assert "data." in str(problem) or "DataFrame" in str(problem), repr(problem)
    assert len(str(problem)) < 1000
    return False


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PIECES) + text[at + rng.choice((0, 0, 1, 5)) :]
    return text


@pytest.mark.parametrize("table", TABLES, ids=range(len(TABLES)))
def test_fuzzed_text(tmp_path, table):
    rng = random.Random(1)
    outcomes = {is_read(read_text, tmp_path, mutated(table, rng)) for _ in range(ROUNDS)}
    assert outcomes == {True, False}


def test_fuzzed_files_that_belong_together(tmp_path):
    rng, outcomes = random.Random(1), set()
    clean = {
        "data.edges": "i,j,time\n1,2,1\n3,2,2\n",
        "data.nodes": "id,time,role\n1,1,event\n2,1,perp\n3,2,event\n",
        "data.-nverts.txt": "2\n1\n",
        "data.-simplices.txt": "1\n2\n1\n",
        "data.-times.txt": "1\n2\n",
    }
    for _ in range(ROUNDS):
        victim = rng.choice(list(clean))
        for name, text in clean.items():
            (tmp_path / name).write_bytes((mutated(text, rng) if name == victim else text).encode())
        if victim.endswith(".txt"):
            outcomes.add(is_read(ha.read, tmp_path))
        else:
            outcomes.add(is_read(ha.read, tmp_path / "data.edges", nodes=tmp_path / "data.nodes"))
    assert outcomes == {True, False}


def test_fuzzed_dataframes():
    rng, outcomes = random.Random(1), set()
    for _ in range(ROUNDS):
        names = rng.choice([("edge", "node"), ("i", "j"), ("id", "parent"), ("id", "members")])
        columns = {names[0]: ["a", "b"], names[1]: [None if "parent" in names else "b", "a"]}
        columns["time"] = [1, 2]
        columns[rng.choice(list(columns))] = rng.choices(VALUES, k=rng.choice((1, 2))) * 2
        frame = pd.DataFrame({name: pd.Series(c[:2], dtype=object) for name, c in columns.items()})
        outcomes.add(is_read(ha.read, frame))
    assert outcomes == {True, False}


@pytest.mark.parametrize("is_ours", [True, False])
def test_fuzzed_hif(tmp_path, is_ours):
    rng, outcomes = random.Random(1), set()
    read_text(tmp_path, TABLES[0]).save(tmp_path / "clean.json")
    for _ in range(ROUNDS):
        document = json.loads((tmp_path / "clean.json").read_text())
        if not is_ours:
            del document["metadata"]
        part = document
        while True:
            key = rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
            if not (isinstance(part[key], dict | list) and part[key] and rng.random() < 0.9):
                break
            part = part[key]
        part[key] = rng.choice(VALUES)
        outcomes.add(is_read(read_text, tmp_path, json.dumps(document), "data.json"))
    assert outcomes == {True, False}


@pytest.mark.parametrize("name", ["data.parquet", "data.xlsx", "data.csv.gz"])
def test_damaged_bytes(tmp_path, name):
    rng, history = random.Random(1), read_text(tmp_path, TABLES[0])
    if name.endswith("xlsx"):
        history.incidences().to_excel(tmp_path / name, index=False)
    else:
        history.save(tmp_path / name)
    clean, outcomes = (tmp_path / name).read_bytes(), []
    for _ in range(ROUNDS):
        damaged = bytearray(clean)
        damaged[rng.randrange(len(clean))] = rng.randrange(256)
        outcomes.append(is_read(read_text, tmp_path, bytes(damaged), name))
    assert not all(outcomes)
