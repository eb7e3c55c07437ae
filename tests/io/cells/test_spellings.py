"""A file as people really save it gives the clean file's result, or an error with the cause."""

import datetime
import gzip
import json

import openpyxl
import pandas as pd
import pytest
from support.data_files import read_text, story

import hyperagents as ha

CLEAN = 'paper,author,time\na,007,1.5\na,"Zoë, A",1.5\nb,NA,1200.25\n'
STORY = [
    (1.5, [], {}),
    (1.5, ["007", "Zoë, A"], {"a": ["007", "Zoë, A"]}),
    (1200.25, ["NA"], {"b": ["NA"]}),
]
SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "letter case": CLEAN.replace("paper,author,time", "Paper ID,AUTHOR ,Time (s)"),
    "blank rows": "\n" + CLEAN.replace("\nb", "\n\n  \n,,\nb") + ",,\n\n",
    "title": "Our papers, by date, with all authors, in full\nDate,today\n\n" + CLEAN,
    "trailing separator": CLEAN.replace("5\n", "5,\n"),
    "spaces": 'paper, author, time\na, 007 , 1.5\na, "Zoë, A", 1.5\nb, NA, 1200.25',
    "tabs": "paper\tauthor\ttime\na\t007\t1.5\na\tZoë, A\t1.5\nb\tNA\t1,200.25\n",
    "semicolons": "sep=;\npaper;author;time\na;007;1,5\na;Zoë, A;1,5\nb;NA;1.200,25\n",
    "R's row names": '"","paper",author,time\n"1",a,007,1.5\n"2",a,"Zoë, A",1.5\n"3",b,NA,1200.25',
    "short rows": CLEAN.replace("time", "time,note").replace('A",1.5', 'A",1.5,"x\ny"'),
}


def days(*date):
    return (datetime.datetime(*date) - datetime.datetime(1970, 1, 1)) / datetime.timedelta(1)


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_text_files(tmp_path, text):
    assert story(read_text(tmp_path, text)) == STORY


def test_other_containers(tmp_path):
    frame = pd.DataFrame({"paper": list("aab"), "author": ["007", "Zoë, A", "NA"]})
    frame["time"] = [1.5, 1.5, 1200.25]
    frame.astype({"paper": "category"}).set_index("author").to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.XLSX", startrow=2, engine="openpyxl")
    for data in (frame, frame.set_index("time"), tmp_path / "a.parquet", tmp_path / "a.XLSX"):
        assert story(ha.read(data)) == STORY
    assert story(read_text(tmp_path, gzip.compress(CLEAN.encode()), "a.csv.gz")) == STORY
    assert story(read_text(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16")) == STORY


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_encodings(tmp_path, encoding):
    frame = pd.DataFrame({"paper": ["a", "b"], "authors": [["007", "Zoë, A"], ["NA"]]})
    encodings = dict.fromkeys(["paper", "authors.list.element"], encoding)
    frame.assign(time=[1.5, 1200.25]).to_parquet(
        tmp_path / "a.parquet", use_dictionary=False, column_encoding=encodings
    )
    assert story(ha.read(tmp_path / "a.parquet")) == STORY


@pytest.mark.parametrize("write", [repr, json.dumps, lambda ids: repr(tuple(ids))])
def test_quoted_lists_keep_any_id(write):
    lists = [["a, b", "c"], ["O'Neil", "d"], ['"', "\\", "é😀"], ["x"], []]
    history = ha.read(pd.DataFrame({"members": map(write, lists)}))
    assert story(history)[0][2] == dict(enumerate(lists))


EDGE_LISTS = {
    "spaces": "1 02 5\n02 3 6\n",
    "SNAP": '# Directed graph, "mail; 2 edges\n#\n# From\tTo\tTime\n1\t02\t5\n02\t3\t6\n',
    "KONECT": '% sym "unweighted\r\n% 2 3 3\r\n1 02 5 \r\n02 3 6 \r\n',
    "aligned": "  1  02\t5\n 02   3\t6\n",
    "quoted": '"1" "02" 5\n"02" "3" 6\n',
    "commas": "1,02,5\n\n02,3,6",
}
EDGES = [(5, [], {}), (5, ["1", "02"], {0: ["1", "02"]}), (6, ["3"], {1: ["02", "3"]})]


@pytest.mark.parametrize("text", EDGE_LISTS.values(), ids=EDGE_LISTS)
def test_a_table_with_no_header_needs_its_columns_named(tmp_path, text):
    assert story(read_text(tmp_path, text, columns="i, j, time")) == EDGES


@pytest.mark.parametrize(
    "text", ["1 2 5\n2 3 6\n", "# Nodes: 3\n1 2\n", "1\t2\n", "1,2\n3,4\n", "100 200\n101 300\n"]
)
def test_the_order_of_nameless_columns_is_never_guessed(tmp_path, text):
    with pytest.raises(ValueError, match="no header, name all the columns"):
        read_text(tmp_path, text)


def test_spaces_part_a_header_only_of_pairs(tmp_path):
    assert story(read_text(tmp_path, "time u v\n5 1 02\n6 02 3\n")) == EDGES
    assert read_text(tmp_path, "days from onset to death\n5\n").times.tolist() == [5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# a\n1 2 1 5\n", "row 2: There are 4 values, but columns=.* names 3"),
        ("1,2\n", "row 1: There are 2 values"),
        ("# a\n1 2 5\n1 2 1 5\n", "row 3: There are more cells"),
        ("src dst time\n1 2 5\n", "row 1: This may be a header"),
        ("#ai #ml 5\n", "row 1: This may be a header, a comment or data"),
        ("# a\n", "is empty"),
    ],
)
def test_columns_that_do_not_fit_are_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_text(tmp_path, text, columns=["i", "j", "time"])


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Cases")
    sheet.append(["i", "j", "date", "time"])
    sheet.append([7, 12, datetime.date(1861, 2, 3), datetime.time(6)])
    sheet["A2"].number_format, sheet["C2"] = "000", datetime.date(2020, 2, 3)
    book.save(path := tmp_path / "cases.xlsx")
    assert story(ha.read(path))[1] == (days(2020, 2, 3, 6), ["007", "12"], {0: ["007", "12"]})
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(ValueError, match="sheets 'Sheet', 'Cases', 'Cases Copy'"):
        ha.read(path)
    assert ha.read(path, sheet="cases").n_events == 1


def test_dates_in_a_nameless_index_are_not_overlooked():
    frame = pd.DataFrame({"i": [1], "j": [2]}, pd.to_datetime(["2020-01-31"]))
    with pytest.raises(ValueError, match="If 'index' or another column holds the times"):
        ha.read(frame)
    assert ha.read(frame, time="index").times.tolist() == [days(2020, 1, 31)]


def test_spellings_that_look_alike_are_one_id(tmp_path):
    history = read_text(tmp_path, "edge,node\na,Zoe\u0308 A\nb,Zoë\xa0A\n")
    assert (history.node_ids.tolist(), history.degrees().tolist()) == (["Zoe\u0308 A"], [2])


@pytest.mark.parametrize(
    "dates",
    [
        ("1861-02-03", "2020-05-31"),
        ("1861/02/03", "2020/05/31"),
        ("18610203", "20200531"),
        ("03/02/1861", "31/05/2020"),
        ("2/3/1861", "5/31/2020"),
        ("03.02.1861", "31.05.2020"),
        ("3 Feb 1861", "31 May 2020"),
        ("February 3, 1861", "May 31, 2020"),
        ("1861-02-03T00:00:00Z", "2020-05-31T02:00:00+02:00"),
        ("1861-02-03", "2020-05-31 00:00"),
        ("2/3/1861 12:00 AM", "5/31/2020 12:00 AM"),
        pd.PeriodIndex(["1861-02-03", "2020-05-31"], freq="D"),
        (datetime.date(1861, 2, 3), datetime.date(2020, 5, 31)),
        pd.to_datetime(["1861-02-03", "2020-05-31"], utc=True).tz_convert("Asia/Tokyo"),
    ],
    ids=lambda dates: str(dates[1]),
)
def test_dates(dates):
    history = ha.read(pd.DataFrame({"date": dates[::-1]}))
    assert history.times.tolist() == [days(1861, 2, 3), days(2020, 5, 31)]
    assert history.metadata["dated"]


@pytest.mark.parametrize(
    ("text", "options", "time"),
    [
        ("date\n1/31/2024 3:04:05 PM\n", {}, days(2024, 1, 31, 15, 4, 5)),
        ("date\n1973-06\n", {}, days(1973, 6, 1)),
        ("date\n01/02/2024\n", {"date_format": "%d/%m/%Y"}, days(2024, 2, 1)),
        ("date,time\n2024-01-02,12:30\n", {}, days(2024, 1, 2, 12, 30)),
        ("time\n1,234\n", {"decimal": ","}, 1.234),
        ("time\n1,234\n", {"decimal": "."}, 1234),
        ("i;j;time\na;b;1,234\n", {}, 1.234),
        ("time\n0.1234567890123456789\n", {}, 0.1234567890123456789),
    ],
)
def test_one_time(tmp_path, text, options, time):
    assert read_text(tmp_path, text, **options).times.tolist() == [time]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date\n01/01/2024\n01/02/2024\n", "row 3.*'01/02/2024' can be read two ways.*date_format"),
        ("date\n2024-01-31\n2024-02-31\n", "row 3.*not a date"),
        ("date\n2024-01-31\ntoday\n", "row 3.*neither a number nor a date"),
        ("date\n2024-01-31 10:00+02:00\n2024-01-31 11:00\n", "row 3.*no time zone"),
        ("time\n1,234\n", "row 2.*decimals or thousands"),
        ("i;j;time\na;b;998\na;c;1.002\n", "row 3.*decimals or thousands"),
        ("time\n1\nsoon\n", "row 3.*not a number"),
        ("time\n1\n1e999\n", "row 3.*not a finite number"),
        ("i,j,time\na,b,1\n\na,c,\n", "row 4: 'time' is empty"),
        ("i,j,time\na,Li, X,1\n", "row 2.*more cells"),
        ("i,j,time\n" + "a,b,1\n" * 60 + "a,Li, X,1\n", "row 62.*more cells"),
        ('i,j\na,"b\nc,d\ne,"f\n', "line 2.*quotation mark"),
        ("id,members,time\na,x,1\nTotal,,1\n", "row 3.*totals"),
        ("members,time\na;b,1\nb;c,2.5\nTotal,3.5\n", "row 4.*totals"),
        (CLEAN.encode("cp1252"), "not utf-8 text.*encoding="),
        ("", "is empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_text(tmp_path, text)
