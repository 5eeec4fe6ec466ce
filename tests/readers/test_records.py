import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwise.errors import InvalidInputError
from linkwise.readers.tables import json as json_reader
from linkwise.readers.tables.json import read_json, read_ndjson
from linkwise.readers.tables.records import RecordFile
from linkwise.readers.tables.rows import refuse

values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)
records = st.lists(st.dictionaries(st.text(max_size=4), values, max_size=3), max_size=4)


@given(
    records,
    st.integers(1, 40),
    st.sampled_from([None, 2]),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_json_reads_as_the_standard_library_does(
    monkeypatch, records, chunk, indent, escaped, encoding
):
    monkeypatch.setattr(json_reader, "_CHUNK", chunk)
    array = json.dumps(records, indent=indent, ensure_ascii=escaped).replace("\n", "\r\n")
    lines = "".join(json.dumps(record, ensure_ascii=escaped) + "\r\n\r\n" for record in records)
    for read, text in [(read_json, array), (read_json, lines), (read_ndjson, lines)]:
        assert [row.value for row in read(io.BytesIO(text.encode(encoding)))] == records


@pytest.mark.parametrize(
    "bad",
    [
        b'{"a":NaN}',
        b'{"a":1e999}',
        b'{"a":"\\ud800"}',
        b'{"a":"\xff"}',
        b"7",
        b'{"a":',
        b"[" * 9999,
    ],
    ids=lambda bad: repr(bad[:12]),
)
def test_a_bad_row_is_named(bad):
    with pytest.raises(InvalidInputError, match=r"^row 2: "):
        list(read_json(io.BytesIO(b"[{}," + bad + b"]")))
    errors = []
    rows = read_ndjson(io.BytesIO(b"{}\n\n" + bad + b'\n{"b":1}'), on_error=errors.append)
    assert list(rows) == [(1, {}), (4, {"b": 1})]
    assert [error.detail[:6] for error in errors] == ["row 3:"]


def test_an_array_that_is_cut_short_is_an_error():
    with pytest.raises(InvalidInputError, match="expected , or ]"):
        list(read_json(io.BytesIO(b"[{},{}")))


@pytest.fixture
def file(tmp_path):
    def make(name, content, **options):
        data = content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return RecordFile(tmp_path / name, **options)

    return make


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", "id,title,team\n7,1917,x"),
        ("a.JSONL.gz", '{"id": "7", "title": "1917", "text": null, "team": "x"}'),
        ("a.jsonl", '[\n{"ID": "7", "Title": 1917, "metadata": {"team": "x"}}]'),
        ("a.json", '{"count": 1, "results": [{"id": "7", "title": "1917", "team": "x"}]}'),
    ],
)
def test_formats_agree(file, name, content):
    found = file(name, content)
    assert not found.holds_links()
    assert [row.value for row in found.documents(refuse)] == [
        {"id": "7", "title": "1917", "metadata": {"team": "x"}}
    ]


def test_json_fields_can_be_mapped(file):
    columns = {"id": "slug", "title": "slug", "text": "fields.body"}
    found = file("a.ndjson", '{"slug": "s", "fields": {"body": "b", "n": 1}}\n{}', columns=columns)
    errors = []
    assert [row.value for row in found.documents(errors.append)] == [
        {"id": "s", "title": "s", "text": "b", "metadata": {"fields": {"n": 1}}}
    ]
    assert [error.detail for error in errors] == ["row 2: there is no 'slug'"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("e.txt.gz", "# nodes: 3\n007  b\nb c 0.5\n"),
        ("e.csv", '007,"b"\n,\nb,c\n'),
        ("e.tsv", "target\tsource\nb\t007\nc\tb\n"),
        ("e.json", '[{"source": "007", "target": "b"}, {"source": "b", "target": "c", "w": 1}]'),
    ],
)
def test_edge_lists(file, name, content):
    edges = [
        (row.value["source"], row.value["target"]) for row in file(name, content).links(refuse)
    ]
    assert edges == [("007", "b"), ("b", "c")]


def test_a_gzip_file_that_is_cut_short_is_an_error(file):
    found = file("a.ndjson.gz", '{"title": "t"}\n' * 100)
    found.path.write_bytes(found.path.read_bytes()[:-10])
    with pytest.raises(InvalidInputError, match="cut short"):
        list(found.documents(refuse))
