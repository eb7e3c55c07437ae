"""What has one reading is read, and what has two is refused with the options for each."""

import pandas as pd
import pytest
from support.data_files import groups, offered, read_text, story

import hyperagents as ha

pytestmark = pytest.mark.filterwarnings("ignore::hyperagents.ReadWarning")


def lists(*cells):
    return "authors,year\n" + "".join(f'"{cell}",{2000 + n}\n' for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["Ann, Bo", "Bo, Cy", "Cy, Ann"], ["Cy", "Ann"]),
        (["Roy, A., Oak, B., & Fox, D."], ["Roy, A.", "Oak, B.", "Fox, D."]),
        (["Ann Lee, Bo Wu, and Cy Li"], ["Ann Lee", "Bo Wu", "Cy Li"]),
        (["Roy, A", "Oak, BC, Roy, A"], ["Oak, BC", "Roy, A"]),
        (["A. Roy, B. Oak", "B. Oak"], ["B. Oak"]),
        (["Roy, Ana; Oak, Ben", "Roy, Amir", "Oak, Ben"], ["Oak, Ben"]),
        (["Martin King, Jr.; Ann Lee", "Martin King, Jr."], ["Martin King, Jr."]),
        (["Ann Lee\nBo Wu", "Wu, Bo\nAnn Lee"], ["Wu, Bo", "Ann Lee"]),
        (["10.1/a; 10.1/b", "10.1/b 2"], ["10.1/b 2"]),
        (["Roy A; Oak B.", "Oak B; Roy A et al."], ["Oak B", "Roy A"]),
        (["Ann_x000D_\nBo", "Bo_x000D_\nAnn_x000D_"], ["Bo", "Ann"]),
        (["a;b", "a;#N/A;[No author name available];..."], ["a"]),
    ],
)
def test_a_separator_that_fits_the_whole_column(tmp_path, cells, last):
    assert groups(read_text(tmp_path, lists(*cells)))[-1] == last


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["Ann Lee; Bo Wu"] * 99 + ["Ann Lee, Bo Wu"], ["Ann Lee", "Bo Wu"]),
        ([f"A{n} K, B{n} L" for n in range(99)] + ["A1 K, B L; Group"], ["A1 K", "B L", "Group"]),
        (["a;b", "b|c"], ["b", "c"]),
        (["Ann Lee, Bo Wu and Cy Li"], ["Ann Lee", "Bo Wu", "Cy Li"]),
        (["Roy, Ana and Oak, Ben"], ["Roy, Ana", "Oak, Ben"]),
        (["Lee, Ann", "Wu, Bo", "van Berg, Jan Willem"], ["van Berg, Jan Willem"]),
        (["Ann Lee / Bo Wu"], ["Ann Lee", "Bo Wu"]),
        (["Li, Yang, Yang, Li"] * 10 + ["Yang, Li"], ["Yang, Li"]),
        (["[Ann Lee]", "[Bo Wu]"], ["Bo Wu"]),
        (["a::b"], ["a", "b"]),
        (["a;b", "a\nb"], ["a", "b"]),
    ],
)
def test_a_separator_that_does_not_is_refused_with_one_that_does(tmp_path, cells, last):
    (path := tmp_path / "data.csv").write_text(lists(*cells))
    assert last in [groups(ha.read(path, **options))[-1] for options in offered(path)]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("i,j,time,created\na,b,1,2\n", {"time": "time"}),
        ("i,j,date,year\na,b,2024-01-05,2001\n", {"time": "date"}),
        ("paper,team,author\na,b,c\n", {"hyperedge": "paper"}),
        ("paper,author,i,j\na,b,c,d\n", {"layout": "members"}),
        ("i,j,date\na,b,01/02/2024\nb,c,02/03/2024 10:00\n", {"date_format": "%d/%m/%Y"}),
        ("i;j;time\na;b;1.234\n", {"decimal": "."}),
        ("from,to\na,b;c\n", {"members": ["from", "to"], "member_separator": ";"}),
        ("publication,author\nx,a;b\nx,c;d\n", {"members": "author", "member_separator": ";"}),
        ("paper,authors\n1,a\n1,b\n", {"hyperedge": "paper", "node": "authors"}),
        ("paper,id\na,1\nb,2\nc,3\nd,4\n", {"node": "id"}),
        ("members\na\nb\nc\nd\n", {"members": ["members"]}),
        ("authors,date,PY\na;b,2024-05-01,2001\nb;c,2024-05-01,2005\n", {"time": "PY"}),
        ("paper,author\n1,Roy\n1,A.\n2,Oak\n2,A.\n", {"node": "author"}),
    ],
)
def test_every_reading_that_is_offered_works(tmp_path, text, first):
    (path := tmp_path / "data.csv").write_text(text)
    readings = offered(path)
    assert readings[0] == first
    assert all(ha.read(path, **options).n_incidences for options in readings)


@pytest.mark.parametrize(
    ("header", "row", "time"),
    [
        ("Times Cited,Year", "7,2001", "Year"),
        ("CitesPerYear,PubYear", "7,2001", "PubYear"),
        ("created_by,created_at", "ann,2001-01-05", "created_at"),
        ("year,month,date", "2001,1,2001-01-05", "date"),
        ("tid,t", "7,2", "t"),
    ],
)
def test_what_is_no_rival_for_the_time(tmp_path, header, row, time):
    assert read_text(tmp_path, f"i,j,{header}\na,b,{row}\n").metadata["columns"]["time"] == time


@pytest.mark.parametrize(
    ("header", "ids"), [("doi", ["x", ""]), ("paper", ["x", "x"]), ("id,doi", ["1,x", "1,"])]
)
def test_an_id_that_nobody_asked_for_merges_and_blocks_nothing(tmp_path, header, ids):
    text = f"{header},authors,year\n{ids[0]},a;b,2001\n{ids[1]},b;c,2001\n"
    assert groups(read_text(tmp_path, text)) == [["a", "b"], ["b", "c"]]


def test_an_id_that_is_asked_for_merges(tmp_path):
    text = "paper,authors\nx,a;b\nx,c;d\n"
    with pytest.warns(ha.ReadWarning, match='repeats.*hyperedge="paper"'):
        read_text(tmp_path, text)
    assert groups(read_text(tmp_path, text, hyperedge="paper")) == [list("abcd")]


def test_two_spare_ids_make_no_layout(tmp_path):
    with pytest.raises(ValueError, match="Name the columns"):
        read_text(tmp_path, "id,doi,date\nW1,10.1/a,2001-01-01\n")


def test_an_id_tells_people_apart_and_a_name_shows_them(tmp_path):
    history = read_text(tmp_path, "paper,author_name,author_id\nx,Li Y,1\nx,Li Y,2\ny,Li Yan,1\n")
    assert history.nodes()[["node", "name"]].to_numpy().tolist() == [["1", "Li Yan"], ["2", "Li Y"]]


def test_a_missing_end_of_a_pair_is_refused(tmp_path):
    with pytest.raises(ValueError, match="row 3: 'j' = '#REF!' stands for a missing value"):
        read_text(tmp_path, "i,j\na,b\na,#REF!\n")


@pytest.mark.parametrize("gap", ["", "NA", "n.d.", "#DIV/0!"])
def test_rows_without_a_time_are_refused_or_skipped(tmp_path, gap):
    text = f"case,parent,time\na,,1\nb,a,{gap}\nc,b,3\nd,a,4\n"
    with pytest.raises(ValueError, match=r"row 3.*skip_undated"):
        read_text(tmp_path, text)
    with pytest.warns(ha.ReadWarning, match=r"without a time \(1\)"):
        history = read_text(tmp_path, text, skip_undated=True)
    assert story(history)[1:] == [(1, ["a"], {}), (3, ["c"], {}), (4, ["d"], {0: ["d", "a"]})]


def test_a_node_without_a_time_is_skipped_with_its_links():
    nodes = pd.DataFrame({"id": list("bac"), "year": [None, 1990, 1995]})
    links = pd.DataFrame({"i": list("bcc"), "j": list("aab")})
    history = ha.read(links, nodes=nodes, skip_undated=True)
    assert story(history)[1:] == [(1990, ["a"], {}), (1995, ["c"], {0: ["c", "a"]})]


@pytest.mark.parametrize("text", ["time\n1\n\n2\n", 'time\n1\n2\n""\n'])
def test_an_empty_cell_among_times_is_announced(tmp_path, text):
    with pytest.warns(ha.ReadWarning, match=r"Empty cells \(1\) are skipped"):
        assert read_text(tmp_path, text).n_events == 2


def test_counts(tmp_path):
    text = "day,cases\n1,0\n2,2\n3,1\n4,0\n"
    with pytest.raises(ValueError, match='count="cases"'):
        read_text(tmp_path, text)
    with pytest.warns(ha.ReadWarning, match='count="cases"'):
        read_text(tmp_path, text, layout="times")
    history = read_text(tmp_path, text, count="cases")
    assert (history.start, history.times.tolist(), history.end) == (1, [2, 2, 3], 4)
    for wrong in ("-1", "1.5", ""):
        with pytest.raises(ValueError, match=r"row 6.*not a whole number of events"):
            read_text(tmp_path, f"{text}5,{wrong}\n", count="cases")
