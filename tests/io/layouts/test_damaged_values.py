"""Files that a spreadsheet, another language or a careless join has changed."""

import pandas as pd
import pytest
from support.data_files import groups, offered, read_text

import hyperagents as ha
from hyperagents.core.dates import iso_dates

pytestmark = pytest.mark.filterwarnings("ignore::hyperagents.ReadWarning")


def lists(*cells):
    return pd.DataFrame({"authors": cells})


@pytest.mark.parametrize(
    "text",
    [
        "thread,user\n1,7\n1,1.23E+17\n",
        "thread;user\n1;7\n1,23E+17;8\n",
        "i,j\n1,2\n1,1.2345678901235052e+18\n",
        "members\n1;2\n1;1E+17\n",
        "Authors,Author(s) ID,Year\nRoy A.,1,2001\nOak B.,5.72E+10,2002\n",
    ],
)
def test_rounded_ids_are_refused(tmp_path, text):
    with pytest.raises(ValueError, match=r"row 3.* is rounded"):
        read_text(tmp_path, text)


def test_floats_are_ids_only_while_they_are_exact(tmp_path):
    frame = pd.DataFrame({"i": [1.0], "j": [2.0**53]})
    frame.to_excel(tmp_path / "exact.xlsx", index=False)
    assert groups(ha.read(frame)) == [[1, 2**53]]
    assert groups(ha.read(tmp_path / "exact.xlsx")) == [["1", str(2**53)]]
    (frame * 100).to_excel(tmp_path / "rounded.xlsx", index=False)
    for data in (frame * 100, tmp_path / "rounded.xlsx"):
        with pytest.raises(ValueError, match="is rounded"):
            ha.read(data)


def test_rounded_ids_that_nobody_asked_for_block_nothing(tmp_path):
    history = read_text(tmp_path, "paper,authors\n1.23E+17,a;b\n1.24E+17,b;c\n")
    assert (groups(history), history.hyperedge_ids) == ([["a", "b"], ["b", "c"]], None)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("time\n1.57E+12\n1.58E+12\n", "looks rounded"),
        ("doi,author\nNA,a\nNA,b\n", "2 places, 'NA' is read as a name"),
        ("paper,author\n1,a\n1,\\N\n", "may mean that one is missing"),
        ("authors,year\na;b,2001\n,2002\n", r"no member \(1\)"),
        ("message,from,to\n1,a,b\n1,a,c\n", "--hyperedge message --members from --members to"),
    ],
)
def test_what_may_be_misread_is_announced(tmp_path, text, note):
    with pytest.warns(ha.ReadWarning, match=note):
        read_text(tmp_path, text)


def test_rows_of_one_message_merge_as_the_warning_says(tmp_path):
    text = "message,from,to\n1,a,b\n1,a,c\n"
    history = read_text(tmp_path, text, hyperedge="message", members=["from", "to"])
    assert groups(history) == [["a", "b", "c"]]


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_the_header_of_a_joined_file_is_no_data(tmp_path, start):
    part = start + '"paper","author"\n{0},a\n{0},b\n'
    with pytest.warns(ha.ReadWarning, match="header is there again in row 4"):
        assert groups(read_text(tmp_path, part.format(1) + part.format(2))) == [["a", "b"]] * 2
    assert groups(read_text(tmp_path, "i,j\ni,j\n")) == [["i", "j"]]


@pytest.mark.parametrize("code", ["0", "9999", "-99"])
def test_a_code_among_years_is_no_year(tmp_path, code):
    text = f"i,j,year\na,b,2001\nb,c,{code}\n"
    with pytest.raises(ValueError, match=r"row 3.*missing year.*skip_undated"):
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, skip_undated=True).times.tolist() == [2001]
    assert read_text(tmp_path, "i,j,year\na,b,0\nb,c,3\n").times.tolist() == [0, 3]


@pytest.mark.parametrize("cells", ["2019.01 2019.10", "01.2019 10.2019"])
def test_months_with_a_point_may_be_dates(tmp_path, cells):
    (path := tmp_path / "data.csv").write_text("\n".join(["date", *cells.split()]))
    dates, numbers = (ha.read(path, **options).times for options in offered(path))
    assert iso_dates(dates).tolist() == ["2019-01-01", "2019-10-01"]
    assert numbers.tolist() == list(map(float, cells.split()))


def test_one_wrong_day_does_not_make_numbers_of_compact_dates():
    with pytest.raises(ValueError, match=r"20240100.* is not a date"):
        ha.read(pd.DataFrame({"date": range(20240100, 20240120)}))


@pytest.mark.parametrize(
    ("cell", "date_format", "date"),
    [
        ("2024-W10", "%G-W%V", "2024-03-04"),
        ("2024-10", "%Y-%W", "2024-03-04"),
        ("2024-10", "%Y-%U", "2024-03-10"),
        ("Thu, 27 May 2004 10:00:09 EST", None, "2004-05-27T15:00:09Z"),
        ("27 May 2004 10:00 PDT", None, "2004-05-27T17:00:00Z"),
    ],
)
def test_weeks_and_the_named_zones_of_mail(cell, date_format, date):
    history = ha.read(pd.DataFrame({"date": [cell]}), date_format=date_format)
    assert iso_dates(history.times).tolist() == [date]


@pytest.mark.parametrize("name", ["birth year", "running time"])
def test_a_time_of_another_meaning_yields_to_years(tmp_path, name):
    text = f"film,actor,{name},released\nx,a,95,2001\nx,b,95,2001\ny,a,80,2005\n"
    (path := tmp_path / "data.csv").write_text(text)
    assert ha.read(path, **offered(path)[0]).times.tolist() == [2001, 2005]


@pytest.mark.parametrize(
    "cells",
    [
        ('c("Ann Lee", "Wu, Bo")', "Ann Lee"),
        ("['Ann Lee', 'Wu, Bo']", "Ann Lee"),
        ("frozenset({'Ann Lee', 'Wu, Bo'})", "frozenset({'Ann Lee'})"),
    ],
)
def test_lists_as_r_and_python_print_them(cells):
    assert groups(ha.read(lists(*cells))) == [["Ann Lee", "Wu, Bo"], ["Ann Lee"]]


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["['a', 'b']", "['a', 'b', 'c"], "is not a list like the others"),
        (["Ann Lee (MIT, USA), Bo Wu (ETH, CH)"], "is cut at a comma"),
        (['"Lee, Ann", "Wu, Bo"'], "is cut at a comma"),
        (['[{"id": 1, "name": "Ann"}]'], "is cut at a comma"),
    ],
)
def test_brackets_and_quotes_never_end_up_in_ids(cells, problem):
    with pytest.raises(ValueError, match=problem):
        ha.read(lists(*cells))


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ('From,To\na@x (Ann Lee),"b@x (Wu, Bo), c@x"\n', "c@x"),
        ("From,To\na@x,'b@x'; 'C@x'\n", "c@x"),
        ('From,To\na@x,"b@x; Li, Cy"\n', "Li, Cy"),
        ("From,To,Cc Recipients\na@x,b@x,c@x\n", "c@x"),
    ],
)
def test_recipients_as_mail_programs_write_them(tmp_path, text, last):
    assert groups(read_text(tmp_path, text)) == [["a@x", "b@x", last]]


@pytest.mark.parametrize(
    "entry",
    [
        "@article{a, author = {Roy, Ana and Oak, Ben}, year = {2002}}",
        '@article{b, author = ana # " and " # {Ben Oak}, year = 2002}',
        "@article{b,\n% checked\nauthor = {Roy, Ana and Oak, Ben},\n% so is\nyear = 2002}",
    ],
)
def test_bibtex_with_a_repeated_key_joined_strings_or_comments(tmp_path, entry):
    text = f"@string{{Ana = {{Roy, Ana}}}}\n@article{{a, author = ana, year = 2001}}\n{entry}\n"
    history = read_text(tmp_path, text, "data.bib")
    assert groups(history) == [["Roy, Ana"], ["Roy, Ana", "Oak, Ben"]]
    assert history.times.tolist() == [2001, 2002]


def test_ris_with_all_authors_on_one_line(tmp_path):
    text = "TY  - JOUR\nAU  - Roy, Ana; Oak, Ben;\nPY  - 2001\nER  - \n"
    assert groups(read_text(tmp_path, text, "data.ris")) == [["Roy, Ana", "Oak, Ben"]]


def test_scopus_without_its_column_of_ids_has_them_in_the_full_names(tmp_path):
    text = "Authors,Author full names,Year,Source title,EID\nLi Y.; Li Y.,Li (1); Li (2),2001,,e\n"
    assert groups(read_text(tmp_path, text)) == [["Li (1)", "Li (2)"]]


def test_an_exports_short_dates_are_not_replaced_by_its_years(tmp_path):
    text = "authorships.author.display_name,publication_year,publication_date\nAna,2002,3/11/02\n"
    with pytest.raises(ValueError, match="date_format"):
        read_text(tmp_path, text)
    history = read_text(tmp_path, text, date_format="%m/%d/%y")
    assert iso_dates(history.times).tolist() == ["2002-03-11"]
