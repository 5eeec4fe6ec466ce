"""One search over several collections."""

import random

import pytest

from tests.support.api import assert_problem, store
from tests.support.wiki import get, ids, ok, post

WORDS = ["kiln", "glaze", "clay", "wheel", "slip", "cone", "bisque", "grog"]


def across(api, q, **options):
    return post(api, "/search", {"q": q, "collections": ["a", "b"], "limit": 100, **options})


def named(reply):
    return [(hit["collection"], hit["id"]) for hit in reply["results"]]


@pytest.fixture
def split(api):
    """Documents of one length, all in `default` and each in `a` or `b`. They differ in words."""
    draw = random.Random(0)
    documents = [
        {
            "id": f"{n:02}",
            "text": " ".join(draw.choices(WORDS[:5] if n < 10 else WORDS[2:], k=4)),
            "metadata": {"g": draw.choice([None, "x", "y", 1, True, ["w", "z"]]), "n": n % 3},
        }
        for n in range(16)
    ]
    store(api, *documents)
    store(api, *documents[:10], collection="a")
    store(api, *documents[10:], collection="b")
    return api


@pytest.mark.parametrize("q", ["kiln grog", "clay", "glaze bisque wheel", "bisqeu slip"])
def test_scores_are_those_of_one_collection_that_holds_them_all(split, q):
    whole, parts = get(split, "/search", q=q, limit=100), across(split, q)
    assert parts["total"] == whole["total"] > 0 and parts["corrected"] == whole["corrected"]
    for field in ("score", "missing"):
        expected = {hit["id"]: hit[field] for hit in whole["results"]}
        expected = pytest.approx(expected, abs=1e-5) if field == "score" else expected
        assert {hit["id"]: hit[field] for hit in parts["results"]} == expected
    scores = [hit["score"] for hit in parts["results"]]
    assert scores == sorted(scores, reverse=True)
    assert all((name == "a") == (id < "10") for name, id in named(parts))


@pytest.mark.parametrize("sort", ["g:asc,$id:desc", "g:desc", "n:desc,g:asc"])
@pytest.mark.parametrize("distinct", [None, "g"])
def test_sorting_folding_facets_and_paging_are_as_in_one_collection(split, sort, distinct):
    options = {"sort": sort, "distinct": distinct, "facets": ["g", "n"], "facet_limit": 4}
    whole = post(split, "/search", options | {"limit": 100})
    pages = [across(split, "", **options, limit=3, offset=n) for n in range(0, 18, 3)]
    assert [(hit["id"], hit.get("others")) for page in pages for hit in page["results"]] == [
        (hit["id"], hit.get("others")) for hit in whole["results"]
    ]
    assert (pages[0]["total"], pages[0]["facets"]) == (whole["total"], whole["facets"])


def test_a_word_that_one_collection_holds_is_respelt_in_no_other(api):
    store(api, {"id": "1", "text": "zentrix upgrade"}, collection="a")
    store(api, {"id": "1", "text": "zentrox"}, {"id": "2", "title": "Upgrade"}, collection="b")
    assert named(across(api, "zentrix upgrade"))[0] == ("a", "1")
    reply = across(api, "zentrix upgrade", match="all", typos=True)
    assert reply["corrected"] is None and named(reply) == [("a", "1")]


def test_each_collection_keeps_its_own_pins_and_log(split):
    settings = {"pins": [{"q": "kiln", "ids": ["12"]}], "log_days": 1}
    ok(split.patch("/search-settings?collection=b", json=settings))
    assert named(across(split, "kiln"))[0] == ("b", "12")
    assert get(split, "/queries", collection="a")["results"] == []
    assert get(split, "/queries", collection="b")["results"] == [
        {"q": "kiln", "searches": 1, "unanswered": 0, "clicks": 0}
    ]


def test_the_names_are_checked(split):
    assert ids(get(split, "/search", q="grog", collections=" b,b ")) == ids(across(split, "grog"))
    assert_problem(split.get("/search?q=a&collections=a,c"), 404, "collection_not_found", "'c'")
    response = split.get("/search?q=a&collections=a&collection=b")
    assert_problem(response, 422, "invalid_input", "only one")
