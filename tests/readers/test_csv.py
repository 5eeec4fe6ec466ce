import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwise.errors import InvalidInputError
from linkwise.readers.tables.csv import read_csv_documents, read_csv_links

CLEAN = 'id,title,text,links,due_year\n007,Café,"One, two\n“three”",b|c,2020\nb,NA,null,,1999\n'
DOCUMENTS = [
    {
        "id": "007",
        "title": "Café",
        "text": "One, two\n“three”",
        "links": ["b", "c"],
        "metadata": {"due_year": 2020},
    },
    {"id": "b", "title": "NA", "text": "null", "links": [], "metadata": {"due_year": 1999}},
]


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return [row.value for row in read_csv_documents(io.BytesIO(data), **options)]


def write(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def column(*cells, **options):
    content = write([["title", "n"], *(["t", cell] for cell in cells)], delimiter=";")
    return [document["metadata"]["n"] for document in read(content, **options)]


@given(
    delimiter=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["Title"]], [["Pages, all; by title"], []], [["sep=;"]]]),
    spell=st.sampled_from([str, str.upper, lambda name: f" {name.replace('_', ' ').title()} "]),
    gap=st.sampled_from([[], [[]], [[""] * 5]]),
)
def test_a_file_reads_the_same_however_it_was_saved(
    delimiter, ending, encoding, quoting, above, spell, gap
):
    header, first, second = csv.reader(io.StringIO(CLEAN))
    rows = [*above, map(spell, header), *gap, first, *gap, second, *gap]
    content = write(rows, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    assert read(content.replace("\n", ending).encode(encoding)) == DOCUMENTS


@given(
    st.lists(st.text(st.sampled_from('ab,;|\t"\n é字\0'), max_size=12), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_text_survives(texts, delimiter):
    texts = [f"<{text}>" for text in texts]
    content = write([["id", "text"], *enumerate(texts)], delimiter=delimiter)
    assert read(content) == [{"id": str(n), "text": text} for n, text in enumerate(texts)]


@given(st.binary(max_size=60), st.sampled_from([b"", b"id,title,links,n\n", b"\xff\xfe"]))
def test_any_bytes_give_documents_or_a_message(noise, start):
    try:
        documents = read(start + noise)
    except InvalidInputError as error:
        assert any(word in error.detail for word in ("row", "not valid", "workbook"))
    else:
        assert all(set(each) <= {"id", "title", "links", "metadata"} for each in documents)


@pytest.mark.parametrize(
    "title", ["£5", "It’s", "naïve señor", "Größe – €5", "Ångström", "„groß“", "«\xa0été\xa0»"]
)
def test_short_windows_files(title):
    assert read(f"title\n{title}".encode("cp1252")) == [{"title": title}]


def test_a_table_copied_with_its_fence():
    assert read("```csv\nid,title\na,Kiln\n```\n") == [{"id": "a", "title": "Kiln"}]


def test_an_old_workbook_is_named_whatever_its_bytes_resemble():
    with pytest.raises(InvalidInputError, match="workbook"):
        read(b"\xd0\xcf\x11\xe0" + "Перед обжигом проверьте полки".encode("cp1251"))


def test_a_repeated_column_is_a_list():
    table = (
        "Summary,Labels,Sprint,labels ,Sprint,Comment,Comment,Links,Links\n"
        "Crack,kiln,7,glaze,8,Seen,Mended,a|b,c\nChip,,,clay,,,,,\nDust"
    )
    assert read(table, columns={"title": "Summary", "text": "Comment"}) == [
        {
            "title": "Crack",
            "text": "Seen\nMended",
            "links": ["a", "b", "c"],
            "metadata": {"labels": ["kiln", "glaze"], "sprint": [7, 8]},
        },
        {"title": "Chip", "links": [], "metadata": {"labels": ["clay"]}},
        {"title": "Dust", "links": [], "metadata": {}},
    ]


def test_a_named_encoding_wins_and_is_checked():
    data = "title\nПривет".encode("cp1251")
    assert read(data, encoding="cp1251") == [{"title": "Привет"}]
    with pytest.raises(InvalidInputError, match="not valid utf-8 near"):
        read(data, encoding="utf-8")
    for name in ("klingon", "hex", "punycode"):
        with pytest.raises(InvalidInputError, match="unknown encoding"):
            read(data, encoding=name)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2.5", "1.5E+03"], [1, -2.5, 1500.0]),
        (["1", "NA", "2", "#DIV/0!"], [1, "NA", 2, "#DIV/0!"]),
        (["1,5", "1.200", "1 200,25"], [1.5, 1200, 1200.25]),
        (["1,200", "1,200.5"], [1200, 1200.5]),
        (["$1,250.50", "-$3"], [1250.5, -3]),
        (["$1", "€1"], ["$1", "€1"]),
        (["１２．５"], [12.5]),
        (["12345", "01234"], ["12345", "01234"]),
        (["1.10", "1.2.3"], ["1.10", "1.2.3"]),
        (["1234567890123456789"], ["1234567890123456789"]),
        (["7", "red", "blue"], ["7", "red", "blue"]),
        (["TRUE", "false"], [True, False]),
        (["2024-01-02"], ["2024-01-02"]),
    ],
)
def test_a_column_has_one_type(cells, values):
    assert repr(column(*cells)) == repr(values)


def test_an_ambiguous_comma_is_not_guessed():
    with pytest.raises(InvalidInputError, match=r"row 2: n: the comma in '1,234'.*--decimal"):
        column("1,234")
    assert column("1,234", decimal=",") == [1.234]
    assert column("1,234", decimal=".") == [1234]
    assert read("title;a;b\nt;1,234;0,5")[0]["metadata"] == {"a": 1.234, "b": 0.5}


@pytest.mark.parametrize(
    ("content", "document"),
    [
        ("text\na, b; c", {"text": "a, b; c"}),
        ('id\ttitle\n1\t"Hi" she said', {"id": "1", "title": '"Hi" she said'}),
        ('id,title\n="007",t\nID,Title', {"id": "007", "title": "t"}),
        ('title,links\nt,"[""a|b"", 7]"', {"title": "t", "links": ["a|b", 7]}),
        ("title;links\nt;['a', 'b']", {"title": "t", "links": ["a", "b"]}),
        ('title,metadata,b\nt,"{""a"": 1}",x', {"title": "t", "metadata": {"a": 1, "b": "x"}}),
        pytest.param("text,id\n" + "x" * 500_000, {"text": "x" * 500_000}, id="long cell"),
    ],
)
def test_odd_tables(content, document):
    assert read(content) == [document]


def test_columns_can_be_mapped():
    columns = {"id": "Page Name", "title": "page name", "text": "Body"}
    assert read("Page Name,Body,text\nA,b,c", columns=columns) == [
        {"id": "A", "title": "A", "text": "b", "metadata": {"text": "c"}}
    ]
    with pytest.raises(InvalidInputError, match="no header names 'slug'"):
        read("title\nt", columns={"id": "slug"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,body\na,b", "no header names 'title' or 'text'; row 1 has 'name', 'body'"),
        ("id,title,Title\n1,a,b", "row 1: 2 columns are named 'title'"),
        ("id,title\n1,a\n2,b,c", "row 3: 3 cells under a header of 2"),
        ('id,title\n1,"a\n2,b', "row 2: a quoted cell does not end"),
        ("title,links\nt,[a]", "row 2: links: .* is not valid JSON"),
        ("PK\x03\x04", "save the sheet as CSV"),
    ],
)
def test_faults_are_named(content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content)


def test_links():
    rows = read_csv_links(io.BytesIO(b"Edges\nTarget;Weight;Source\n007;1;b\n"))
    assert list(rows) == [(3, {"source": "b", "target": "007"})]
