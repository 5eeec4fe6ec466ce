"""`linkwise evaluate`, and the commands that steer search."""

import json
import math
import os

import pytest

from linkwise.cli.evaluating.judgements import read_judgements
from linkwise.client.evaluation import Comparison, Judgement, Outcome
from linkwise.errors import InvalidInputError
from tests.support.processes import run_command, serving

PAGES = [
    {"id": "kiln", "title": "Kiln", "text": "Fire it.", "metadata": {"sku": "zentrix", "v": 1}},
    {"id": "shelf", "title": "Shelves", "text": "They stand in the kiln.", "metadata": {"v": 1}},
    {"id": "café 1", "title": "Glaze", "text": "Dip it."},
]
JUDGED = [Judgement("kiln", {"shelf": 2, "kiln": 1}), Judgement("glaze & dip", {"7": 1})]
QUERIES = (
    '{"_id": "1", "text": "kiln"}\n{"_id": "2", "text": "glaze & dip"}\n{"_id": "3", "text": "x"}'
)
BEIR = "query-id\tcorpus-id\tscore\n1\tshelf\t2\n1\tkiln\t1\n1\tno\t0\n2\t7\t1\n"
TREC = "1 0 shelf 2\n1  0  kiln 1\n\n2 Q0 7 1\n2 0 spam -2\n"
SGML = """<top>\n<num> Number: 001\n<title> Topic: kiln\n\n<desc> Description:\nOvens.\n</top>
<top><num>2</num><title>glaze\n & dip</title></top>"""
XML = """<topics><topic number="1"><query>kiln</query><question>Why?</question></topic>
<topic type="x" number='2'><query>glaze &amp; dip</query></topic></topics>"""
ROWS = [
    {"q": "kiln", "relevant": {"shelf": 2, "kiln": 1, "no": 0}},
    {"q": "glaze & dip", "relevant": [7]},
]


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def written(folder, files, encoding="utf-8", newline="\n"):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding, newline=newline)


@pytest.mark.parametrize("saved", [(), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"a": lines([*ROWS, {"q": "none", "relevant": []}])}, ["a"]),
        ({"a": json.dumps(ROWS, indent=1)}, ["a"]),
        *(
            ({"queries.jsonl": QUERIES, "qrels/test.tsv": BEIR}, [name])
            for name in (".", "queries.jsonl", "qrels/test.tsv")
        ),
        *(({"a": text, "b": TREC}, ["a", "b"]) for text in (SGML, XML, "1\tkiln\n2\tglaze & dip")),
    ],
)
def test_each_format_gives_the_same_judgements(tmp_path, files, arguments, saved):
    written(tmp_path, files, *saved)
    assert read_judgements(*(tmp_path / name for name in arguments)) == JUDGED


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "No such file"),
        ({"a": ""}, "names no relevant document"),
        ({"a": lines(ROWS) + "\n{"}, "line 3: not valid JSON"),
        ({"a": '{"query": "x"}'}, "line 1: needs `q`"),
        ({"a": '[{"q": "x"}]'}, "row 1: needs `relevant`"),
        ({"a": '{"q": "x", "relevant": [null]}'}, "line 1: an id must be"),
        ({"a": SGML}, "--qrels"),
        ({"a": SGML, "b": "1 0 a yes 1 2"}, "b, line 1: should be"),
        ({"a": SGML, "b": "1 0 a 1\n1 0 b nan"}, "line 2: the grade 'nan'"),
        ({"a": SGML, "b": "9 0 a 1"}, "has no query '9'"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, files, cause):
    written(tmp_path, files)
    with pytest.raises(InvalidInputError, match=cause):
        read_judgements(tmp_path / "a", tmp_path / "b" if "b" in files else None)


def test_the_sign_test_is_the_binomial_one():
    wrong, right = (Outcome(Judgement.of("q", ["a"]), [id]) for id in "ba")
    before, after = [wrong] * 9 + [right] * 4, [right] * 9 + [wrong, *[right] * 3]
    assert Comparison.of(before, after) == (9, 1, 22 / 1024)
    assert Comparison.of(before, before) == (0, 0, 1)


def test_it_scores_the_search_and_compares_settings_without_storing_them(
    linkwise, remote, tmp_path
):
    remote.upsert(PAGES)
    remote.patch_search_settings({"log_days": 1})
    rows = [{"q": "kiln", "relevant": ["shelf"]}, {"q": "zentrix", "relevant": ["kiln", "gone"]}]
    trial = {"searchable": ["sku"], "pins": [{"q": "kiln", "ids": ["shelf"]}]}
    rows.append({"q": "glaze", "relevant": "café 1"})
    written(tmp_path, {"q": lines(rows), "s": json.dumps(trial), "bad": '{"pin": 1}'})
    report = linkwise("evaluate", tmp_path / "q", "--settings", tmp_path / "s", "--json")
    second = 1 / math.log2(3)
    assert [report[name] for name in ("ndcg", "mrr", "first")] == pytest.approx(
        [(1 + second) / 3, 0.5, 1 / 3]
    )
    assert [(each["q"], each["rank"]) for each in report["worst"]] == [
        ("zentrix", None),
        ("kiln", 2),
    ]
    assert report["unknown_ids"] == ["gone"]
    compared = report["compared"]
    assert compared["ndcg"] == pytest.approx((2 + 1 / (1 + second)) / 3)
    assert (compared["first"], compared["better"], compared["worse"]) == (1, 2, 0)
    printed = linkwise("evaluate", tmp_path / "q", "--settings", tmp_path / "s")
    assert "Stored settings  0.544  0.500  0.333" in printed and "may be chance" in printed
    assert "pin: is not a known" in linkwise(
        "evaluate", tmp_path / "q", "--settings", tmp_path / "bad", code=1
    )
    assert remote.search_settings()["pins"] == [] and list(remote.queries()) == []


def test_clicks_are_judgements(linkwise, remote):
    remote.upsert(PAGES)
    assert "The log is off" in linkwise("queries")
    assert "no clicks" in linkwise("evaluate", "--clicks", code=1)
    assert "log_days: 2" in linkwise("search-settings", "-", stdin='{"log_days": 2}')
    linkwise("search", "kiln", "zebra")
    linkwise("click", "kiln zebra", "shelf")
    assert linkwise("queries", "--unanswered").split()[4:] == ["1", "1", "1", "kiln", "zebra"]
    assert linkwise("evaluate", "--clicks", "--json")["mrr"] == 0.5
    linkwise("evaluate", code=2)


def test_search_takes_the_options_that_steer_it(linkwise, remote):
    remote.upsert(PAGES)
    boosts = '[{"filter": {"$id": "shelf"}, "factor": 50}]'
    options = ["--boosts", boosts, "--distinct", "v", "--collections", remote.collection]
    printed = linkwise("search", "kiln", *options, "--explain")
    assert (
        f"{remote.collection}: shelf" in printed and "× 50" in printed and "(and 1 more)" in printed
    )
    for command in (
        ["search", "fire"],
        ["passages", "fire"],
        ["similar", "shelf"],
        ["suggest", "shelf"],
    ):
        reply = linkwise(*command, "--fields", "sku", "--json")
        assert reply["results"][0]["metadata"] == {"sku": "zentrix"}, command


def test_it_gives_no_score_for_a_collection_that_is_partly_indexed(
    sqlite_settings, linkwise, remote, monkeypatch, tmp_path
):
    written(tmp_path, {"a": lines(ROWS)})
    monkeypatch.setattr("linkwise.cli.evaluating.command._PATIENCE_SECONDS", 0)
    settings = sqlite_settings.model_copy(update={"backlog_documents": 1})
    with serving(settings, "--no-worker") as server:
        server.client.post("/documents", json=PAGES, params={"collection": remote.collection})
        refusal = linkwise("evaluate", tmp_path / "a", "--url", server.url, code=1)
    assert refusal.startswith("Still not indexed")


def test_a_terminal_that_cannot_spell_an_id_gets_it_escaped(sqlite_settings, remote):
    remote.upsert(PAGES)
    environment = {"PYTHONIOENCODING": "ascii", "LINKWISE_API_KEY": os.environ["LINKWISE_API_KEY"]}
    where = ["--url", os.environ["LINKWISE_URL"], "--collection", remote.collection]
    done = run_command(sqlite_settings, "search", "glaze", *where, environment=environment)
    assert r"caf\xe9 1" in done.stdout
