"""Exports with the flaws that real ones have. The people and papers are made up."""

import pandas as pd
import pytest
from support.data_files import CASES, groups, read_text

import hyperagents as ha

pytestmark = pytest.mark.filterwarnings("ignore::hyperagents.ReadWarning")
EXPORTS = {
    "Scopus with full names": (
        "Authors,Author full names,Author(s) ID,Title,Year\n"
        '"Li, Y.; Li, Y.","Li, Yan (1); Li, Yan (2)",1; 2,A,2001\n'
        "[No author name available],,[No author id available],B,2002\n",
        [["1", "2"], []],
    ),
    "Scopus with a name too many": (
        "Authors,Author(s) ID,Year\n"
        '"King M., Jr., Li Y.",1;2;,2001\n"Li Y., The Moss, Fern and Reed Group",2;,2002\n'
        '"Oak B., Fox D.",,2003\n',
        [["1", "2"], ["2"], ["Oak B.", "Fox D."]],
    ),
    "Scopus without ids": (
        "Authors,Year,Source title,EID\n"
        '"van der Berg, J.-W., King, M.L., Jr., Ivanov, Yu.A.",2001,,e1\n',
        [["van der Berg, J.-W.", "King, M.L., Jr.", "Ivanov, Yu.A."]],
    ),
    "PubMed": (
        "PMID,Authors,First Author,Journal/Book,Publication Year,Create Date\n"
        '1,"Abel K, Cole P Jr; Fever Group.",,,2001,2003/01/01\n2,,,,2002,2002/01/01\n'
        '3,"Cole P Jr, Abel K, et al.",,,2003,2001/01/01\n4,Fever Group.,,,2004,2001/01/01\n',
        [["Abel K", "Cole P Jr", "Fever Group"], [], ["Cole P Jr", "Abel K"], ["Fever Group"]],
    ),
    "OpenAlex with authors that have no id": (
        "id,authorships.author.display_name,authorships.author.id,publication_date\n"
        "W1,Ana|Bo|Cy,A1||None,2001-01-01\nW2,Di|Ana,A9999999999|A1,2002-01-01\nW3,,,2003-01-01\n",
        [["A1", "Bo", "Cy"], ["Di", "A1"], []],
    ),
    "Web of Science with quotes and early access": (
        "PT\tAU\tAF\tTI\tDT\tPY\tEA\tUT\n"
        'J\tLi, Y\tLi, Yan\t"Big" data\tArticle\t\tJAN 2003\tW1\t\n'
        'J\tLi, Y; Wu, B\tLi, Yu; Wu, Bo\t"Unclosed, title\tArticle\t2001\t\tW2\t\n'
        'J\t[Anonymous]\t[Anonymous]\tA "b" c\tArticle\t2002\t\tW3\t\n',
        [["Li, Yu", "Wu, Bo"], [], ["Li, Yan"]],
    ),
    "Web of Science for Excel": (
        "Publication Type,Authors,Author Full Names,Publication Date,Publication Year,"
        'UT (Unique WOS ID)\nJ,"Li, Y; Li, Y","Li, Yan; Li, Yu",MAR 3,2001,W1\n',
        [["Li, Yan", "Li, Yu"]],
    ),
    "IEEE Xplore under a title": (
        '"https://example.org/search","2016/05/03 05:42:06",moss\n'
        '"Document Title",Authors,Date Added To Xplore,"Year"\n'
        '"On "Small, Tools"","A. Roy; B. Oak","","2007"\n""Big" tools","B. Oak","","2008"\n',
        [["A. Roy", "B. Oak"], ["B. Oak"]],
    ),
    "Publish or Perish": (
        'Cites,Authors,Year,GSRank,QueryDate\n1,"A Roy, …, B Oak…",2001,1,2024-01-01 10:00:00\n',
        [["A Roy", "B Oak"]],
    ),
    "a lone author's library": (
        "Key,Item Type,Publication Year,Author,Date\n"
        + "".join(f'K{n},book,200{n},"Roy, Ana",\n' for n in range(5)),
        [["Roy, Ana"]] * 5,
    ),
}


@pytest.mark.parametrize(("text", "expected"), EXPORTS.values(), ids=EXPORTS)
def test_exports_need_no_option(tmp_path, text, expected):
    assert groups(read_text(tmp_path, text)) == expected


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.glob("exports/*.csv")))
def test_an_export_reads_the_same_from_pandas_and_from_a_workbook(tmp_path, name):
    history, frame = ha.read(CASES / "exports" / name), pd.read_csv(CASES / "exports" / name)
    frame.to_excel(tmp_path / "copy.xlsx", index=False)
    for copy in map(ha.read, (frame, tmp_path / "copy.xlsx")):
        assert (copy, groups(copy)) == (history, groups(history))


def test_authors_keep_their_names_for_display():
    history = ha.read(CASES / "exports/scopus.csv")
    names = history.nodes().set_index("node")["name"]
    assert (names["101"], names["105"]) == ("Roy, Ana", "Roy, Amir")
    assert history.at(event=1).node_names.tolist() == ["Roy, Ana", "Oak, Ben"]


def test_an_option_overrides_one_role_of_an_export():
    history = ha.read(CASES / "exports/pubmed.csv", time="Create Date")
    assert (history.metadata["dated"], history.n_nodes) == (True, 4)
    assert ha.read(CASES / "exports/scopus.csv", members="Authors").n_nodes == 4


def test_a_year_of_0_is_no_year(tmp_path):
    text = "Cites,Authors,Year,GSRank\n1,A Roy,0,1\n1,B Oak,2001,2\n"
    with pytest.raises(ValueError, match=r"row 2.*skip_undated"):
        read_text(tmp_path, text)
    assert groups(read_text(tmp_path, text, skip_undated=True)) == [["B Oak"]]


def test_bibtex(tmp_path):
    text = r"""% Made by hand
    @string{ana = "Ana R{\"o}y"}
    @Article{a, AUTHOR = ana, Year = 2001}
    @article{a, author = "R\"{o}y, Ana and {Moss and Fern Ltd} and others", date = {2002-03}}
    @book{b, author = {Jan van Berg and
        van Berg, Jo and King, Jr, Martin}, year = {{2003}}}
    @comment{b is a book}
    """
    assert groups(read_text(tmp_path, text, "data.bib")) == [
        ["Röy, Ana"],
        ["Röy, Ana", "Moss and Fern Ltd"],
        ["van Berg, Jan", "van Berg, Jo", "King, Jr, Martin"],
    ]


def test_ris(tmp_path):
    text = (
        "Provider: a library\r\n\r\nTY  - JOUR\r\nA1  - Roy, Ana\r\nA1 - Oak, Ben\r\n"
        "Y1  - 2001/05/01/\r\nER  -\r\n"
        "\ufeffTY  - BOOK\r\nAU  - Roy, Ana\r\nPY  - 1999///\r\nER  - "
    )
    history = read_text(tmp_path, text, "data.txt")
    assert groups(history) == [["Roy, Ana"], ["Roy, Ana", "Oak, Ben"]]
    assert history.times.tolist() == [1999, 2001]


@pytest.mark.parametrize("name", ["references.bib", "references.ris", "web_of_science_plain.txt"])
def test_references_that_are_cut_short_are_refused(tmp_path, name):
    text = (CASES / "exports" / name).read_text("utf-8")
    with pytest.raises(ValueError, match=r"is not whole|cut short"):
        read_text(tmp_path, text[: text.index("2019")], name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("From,To,Cc,Bcc\na@x,b@x,c@x; d@x,\nb@x,,,A@X\n", ["abcd", "ba"]),
        ('sender,recipients\nAnn <a@x>,"""Wu, Bo"" <B@x>, Lee, Cy <c@x>, d@x"\n', ["abcd"]),
        ("from,to\na@x,b@x c@x\nb@x,undisclosed-recipients:;\n", ["abc", "b"]),
        ("from,to\na@x,\"['b@x', 'c@x']\"\n", ["abc"]),
    ],
)
def test_a_message_is_one_hyperedge(tmp_path, text, expected):
    assert groups(read_text(tmp_path, text)) == [[f"{n}@x" for n in each] for each in expected]


def test_several_columns_of_members(tmp_path):
    text = 'By,For,Also\n"Lee, Ann","Wu, Bo; Li, Cy",\n"Wu, Bo","Lee, Ann","Li, Cy"\n'
    history = read_text(tmp_path, text, members=["by", "For", "Also"])
    assert groups(history) == [["Lee, Ann", "Wu, Bo", "Li, Cy"], ["Wu, Bo", "Lee, Ann", "Li, Cy"]]
    assert read_text(tmp_path, text, members="by, For,Also") == history
