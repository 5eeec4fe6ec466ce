from collections import Counter
from random import Random

import orjson
import pytest

from tests.support.api import assert_problem, store
from tests.support.facets import FIELDS, as_counted, counted, in_order, leaves, random_metadata
from tests.support.filters import matches
from tests.support.jobs import run_jobs, train

FILTERS = [{}, {"team": "infra"}, {"day": {"$lt": 40}}, {"$not": {"tags": "t1"}}]
WORDS = {"common": 0.9, "usual": 0.3, "scarce": 0.02}
TYPES = {bool: "boolean", int: "number", float: "number", str: "string", dict: "object"}


def history(api, settings):
    """The stored documents by id, after each of some writes. Two of them are folded."""
    random, stored = Random(0), {}
    for age, size in enumerate([450, 0, 90, 9, 1, 3, 0]):
        written = [
            {
                "id": f"p{number}",
                "text": " ".join(["page", *(w for w, p in WORDS.items() if random.random() < p)]),
                "metadata": random_metadata(random, age),
            }
            for number in random.sample(range(500), size)
        ]
        if written:
            store(api, *written)
            stored |= {document["id"]: document for document in written}
            gone = random.sample(sorted(stored), 3)
            api.post("/delete-documents", json={"ids": gone}).raise_for_status()
            stored = {id: document for id, document in stored.items() if id not in gone}
        else:
            run_jobs(settings, fold=True, skip=["digest"])
        yield stored


def list_fields(api, filter, **options):
    reply = api.get("/fields", params={"filter": orjson.dumps(filter).decode(), **options})
    return reply.raise_for_status().json()


@pytest.mark.usefixtures("unmerged")
def test_fields_agree_with_a_literal_reading_after_every_write(api, sqlite_settings):
    for age, stored in enumerate(history(api, sqlite_settings)):
        for filter in (FILTERS[2], FILTERS[age % 4]):
            shown = [d["metadata"] for d in stored.values() if matches(filter, d["metadata"])]
            held = [[*leaves(metadata)][1:] for metadata in shown]
            counts = Counter(name for pairs in held for name in dict(pairs))
            found = list_fields(api, filter)["results"]
            assert [(f["name"], f["count"]) for f in found] == sorted(
                counts.items(), key=lambda entry: (-entry[1], entry[0])
            )
            for field in found:
                expected = counted(shown, field["name"])
                assert as_counted(field["values"]) == expected[:10]
                assert field["distinct"] == len(expected)
                types = {type(v) for pairs in held for name, v in pairs if name == field["name"]}
                names = {TYPES[kind] for kind in types & TYPES.keys()} or {"null"}
                assert field["type"] == (names.pop() if len(names) == 1 else "mixed")
                assert field["is_list"] == (list in types)


def test_fields_come_in_pages_and_a_filter_hides_their_very_names(api):
    assert list_fields(api, {}) == {"results": [], "total": 0, "pending": 0}
    store(
        api,
        {"id": "a", "metadata": {"open": True, "year": 2020.0, "note": None}},
        {"id": "b", "metadata": {"open": False, "year": "n/a", "merger": "secret"}},
    )
    assert list_fields(api, {"open": True}, offset=2) == {
        "results": [
            {
                "name": "year",
                "type": "number",
                "is_list": False,
                "count": 1,
                "distinct": 1,
                "values": [{"value": 2020, "count": 1}],
            }
        ],
        "total": 3,
        "pending": 0,
    }
    [first] = list_fields(api, {}, limit=1, facet_limit=1)["results"]
    assert (first["name"], first["values"]) == ("open", [{"value": False, "count": 1}])
    assert_problem(api.get("/fields?filter=[]"), 422, "invalid_filter")


def search(api, q="", **options):
    return api.post("/search", json={"q": q, **options}).raise_for_status().json()


def ids(reply):
    return [result["id"] for result in reply["results"]]


@pytest.mark.usefixtures("unmerged")
def test_facets_and_orders_agree_with_a_literal_reading_after_every_write(api, sqlite_settings):
    random = Random(1)
    for stored in history(api, sqlite_settings):
        metadata_by_id = {id: document["metadata"] for id, document in stored.items()}
        for q in ("", "common usual", "scarce"):
            filter = random.choice(FILTERS)
            found = sorted(
                id
                for id, document in stored.items()
                if matches(filter, document["metadata"])
                and (not q or {*q.split()} & {*document["text"].split()})
            )
            reply = search(api, q, filter=filter, facets=FIELDS, facet_limit=30, limit=1000)
            assert (reply["total"], sorted(ids(reply))) == (len(found), found)
            assert q or ids(reply) == found
            for field in FIELDS:
                expected = counted([metadata_by_id[id] for id in found], field)
                assert as_counted(reply["facets"][field]) == expected[:30]
            for _ in range(4):
                fields = random.sample([*FIELDS, "$id"], random.randint(1, 3))
                sort = [f"{field}:{random.choice(['asc', 'desc'])}" for field in fields]
                offset = random.choice([0, 3, max(len(found) - 5, 0)])
                page = search(api, q, filter=filter, sort=sort, offset=offset)
                assert ids(page) == in_order(ids(reply), metadata_by_id, sort)[offset:][:10]


@pytest.fixture
def shelf(api):
    store(
        api,
        {"id": "a", "text": "Tea, tea and cake.", "metadata": {"year": 2020, "a,b": 1}},
        {"id": "b", "text": "A note on tea, among many other words.", "metadata": {"year": 2024}},
        {"id": "c", "text": "Green tea.", "metadata": {"secret": "x"}},
        {"id": "d", "text": "Coffee and cake.", "metadata": {"year": 2024}},
    )
    return api


def test_the_query_string_browses_counts_and_sorts(shelf):
    reply = shelf.get("/search?sort=year:desc,$id:desc&facets=year,+absent&limit=2").json()
    assert (ids(reply), reply["total"], reply["total_exact"]) == (["d", "b"], 4, True)
    years = [{"value": 2024, "count": 2}, {"value": 2020, "count": 1}]
    assert reply["facets"] == {"year": years, "absent": []}
    assert reply["results"][0] == {
        "id": "d",
        "title": "",
        "score": 0,
        "metadata": {"year": 2024},
        "snippet": "Coffee and cake.",
        "section": None,
        "highlights": {"title": [], "snippet": []},
        "matched": "words",
        "missing": [],
    }
    assert search(shelf, "tea")["facets"] == {}
    assert search(shelf, " ", facets=["a,b"])["facets"] == {"a,b": [{"value": 1, "count": 1}]}
    hidden = search(shelf, "tea", facets="secret", filter={"year": {"$gt": 0}})
    assert hidden["facets"] == {"secret": []}


def test_phrases_exclusion_and_a_least_score_narrow_what_is_counted_and_sorted(shelf):
    assert search(shelf, '"on tea"', facets="year")["facets"] == {
        "year": [{"value": 2024, "count": 1}]
    }
    for exclude in ("cake", ["cake", "tea green"]):
        reply = search(shelf, exclude=exclude, facets="year")
        assert (ids(reply), reply["total"]) == (["b", "c"], 2)
        assert reply["facets"] == {"year": [{"value": 2024, "count": 1}]}
    assert search(shelf, facets="year")["facets"]["year"][0]["count"] == 2
    scores = {result["id"]: result["score"] for result in search(shelf, "tea")["results"]}
    assert scores["b"] < min(scores["a"], scores["c"])
    least = min(scores["a"], scores["c"])
    assert ids(search(shelf, "tea", sort="year:desc", min_score=least, limit=1)) == ["a"]


def test_a_sorted_search_has_the_scores_of_the_trained_ranking(api, sqlite_settings):
    random, words = Random(0), [f"{a}{b}" for a in ("mar", "ten", "sol") for b in "abcdefgh"]
    pages = [
        {"id": n, "text": " ".join(random.choices(words, k=8)), "links": [n // 2]}
        for n in range(40)
    ]
    store(api, *(page | {"metadata": {"same": 1}} for page in pages))
    train(api, sqlite_settings)
    ranked = search(api, "mara", typos=False, alpha=0.2, limit=40)["results"]
    matching = {hit["id"]: hit["score"] for hit in ranked if hit["matched"] == "words"}
    assert len(ranked) > len(matching) > 5
    in_turn = search(api, "mara", typos=False, alpha=0.2, sort="same:asc", limit=40)["results"]
    assert {hit["id"]: hit["score"] for hit in in_turn} == pytest.approx(matching, abs=1e-5)
    assert [hit["id"] for hit in in_turn] == list(matching)


@pytest.mark.parametrize(
    ("query", "code", "named"),
    [
        ("", "invalid_input", "q:"),
        ("q=+&facets=&sort=,", "invalid_input", "q:"),
        ("sort=year", "invalid_input", "field:asc"),
        ("q=tea&sort=year:up", "invalid_input", "year:up"),
        ("q=tea&facets=" + ",".join("abcdefghijklmnopqrstu"), "limit_exceeded", "20 fields"),
        pytest.param("facets=" + "a" * 4001, "limit_exceeded", "4000 characters", id="long"),
    ],
)
def test_a_wrong_option_is_named(shelf, query, code, named):
    reply = shelf.get(f"/search?{query}")
    assert_problem(reply, 422, code)
    assert named in reply.json()["detail"]


def test_metrics_count_searches_and_those_with_no_match(shelf):
    store(shelf, {"id": "x", "text": "tea"}, collection="other")
    for q in ("tea", "zzzz", "tea"):
        shelf.get("/search", params={"q": q})
    search(shelf, "coffee", filter={"year": 2020})
    shelf.get("/search?q=tea&collection=other")
    shelf.get("/search?q=tea&collection=absent")
    lines = shelf.get("/metrics").text.splitlines()
    assert {
        line for line in lines if line.startswith("linkwise_searches") and "_total" in line
    } == {
        'linkwise_searches_total{collection="default"} 4.0',
        'linkwise_searches_total{collection="other"} 1.0',
        'linkwise_searches_without_match_total{collection="default"} 2.0',
        'linkwise_searches_without_match_total{collection="other"} 0.0',
    }
