"""What a search's options and its collection's pins and boosts do to its results."""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.api import assert_problem, store
from tests.support.wiki import found, get, ids, ok, post

MANUAL = [
    {
        "id": f"v{version}/{name}",
        "title": name.title(),
        "text": text,
        "metadata": {"version": version, "page": name, "owner": {"team": "clay", "phone": "1"}},
    }
    for name, text in (("firing", "Fire the kiln slowly."), ("glazes", "Glaze it for the kiln."))
    for version in (1, 2, 3)
]
LOOSE = {"id": "loose", "title": "Shelves", "text": "Kiln shelves need a wash of glaze."}


def steer(api, **settings):
    return ok(api.patch("/search-settings", json=settings))


def search(api, q, **options):
    return post(api, "/search", {"q": q, "limit": 100, **options})


def by_id(reply, field):
    return {hit["id"]: hit.get(field) for hit in reply["results"]}


def test_missing_names_the_words_that_a_result_lacks_as_they_were_typed(api, put):
    put(*MANUAL[::3], LOOSE, {"id": "ticket", "text": "OPS-12 is about the kiln"})
    assert by_id(search(api, "the Glazes of KILN zebra"), "missing") == {
        "v1/firing": ["Glazes", "zebra"],
        "v1/glazes": ["zebra"],
        "loose": ["zebra"],
        "ticket": ["Glazes", "zebra"],
    }
    assert by_id(search(api, "slowyl OPS-12"), "missing") == {
        "v1/firing": ["OPS-12"],
        "ticket": ["slowyl"],
    }
    assert by_id(search(api, "wash she", prefix=True), "missing") == {"loose": []}


def test_match_all_keeps_the_results_that_miss_nothing(api):
    draw, words = random.Random(0), ["kiln", "glaze", "the", "clay", "OPS-12", "wheel", "Zebra"]
    store(api, *({"id": n, "text": " ".join(draw.sample(words[:6], 3))} for n in range(30)))
    for _ in range(25):
        q = " ".join(draw.sample(words, draw.randint(1, 3)))
        whole = {id for id, missing in by_id(search(api, q), "missing").items() if not missing}
        assert set(ids(search(api, q, match="all"))) == whole, q


def test_a_boost_multiplies_the_scores_of_those_that_pass(api, put):
    put(*MANUAL, LOOSE)
    plain = by_id(search(api, "kiln"), "score")
    boosts = [
        {"filter": {"version": 3}, "factor": 4},
        {"filter": {"page": "firing"}, "factor": 0.5},
    ]
    expected = {id: s * 4 ** ("v3" in id) / 2 ** ("firing" in id) for id, s in plain.items()}
    reply = get(api, "/search", q="kiln", boosts=json.dumps(boosts))
    assert by_id(reply, "score") == pytest.approx(expected)
    assert ids(reply)[:2] == ["v3/glazes", "v3/firing"]

    steer(api, boosts=boosts)
    assert by_id(search(api, "kiln"), "score") == pytest.approx(expected)
    assert by_id(search(api, "kiln", boosts=[]), "score") == plain
    assert ids(get(api, "/passages", q="kiln"))[0] == "v3/glazes"
    api.patch("/documents/loose", json={"metadata": {"version": 3}})
    assert by_id(search(api, "kiln"), "score")["loose"] == pytest.approx(4 * plain["loose"])


def test_a_boost_lifts_a_match_from_far_down_a_long_list(api):
    store(
        api,
        *({"id": n, "text": "kiln " + "pad " * (n // 9), "metadata": {"n": n}} for n in range(900)),
    )
    assert ids(search(api, "kiln", limit=1, boosts=[{"filter": {"n": 899}, "factor": 99}])) == [
        "899"
    ]


def test_a_date_of_today_doubles_a_score_and_its_gain_halves_with_each_half_life(api, put):
    def ago(days):
        return datetime.now(UTC) - timedelta(days=days)

    dates = {
        "now": (ago(0).isoformat(), 2),
        "to come": (ago(-900).date().isoformat(), 2),
        "a date": (ago(1000).date().isoformat(), 1.5),
        "seconds": (ago(2000).timestamp(), 1.25),
        "milliseconds": (int(ago(2000).timestamp() * 1000), 1.25),
        "the latest": (["1900-01", ago(1000).strftime("%Y-%m-%d %H:%M:%SZ")], 1.5),
        "a year": (1900, 1),
        "no date": ("soon", 1),
        "none": (None, 1),
    }
    put(*({"id": id, "text": "kiln", "metadata": {"at": at}} for id, (at, _) in dates.items()))
    reply = search(api, "kiln", explain=True, boosts=[{"field": "at", "half_life_days": 1000}])
    boosts = {id: signals["boost"] for id, signals in by_id(reply, "signals").items()}
    assert boosts == pytest.approx({id: boost for id, (_, boost) in dates.items()}, abs=0.002)


@pytest.mark.parametrize("options", [{}, {"alpha": 0.5}, {"sort": "number:desc"}])
def test_signals_add_up_to_the_score(trained, options):
    boosts = [{"filter": {"number": {"$lt": 5}}, "factor": 3}]
    for q in ("sea 03", "tide comet sail mast rudder ferry"):
        reply = search(trained, q, explain=True, boosts=boosts, **options)
        for hit in reply["results"]:
            *parts, boost = hit["signals"].values()
            assert sum(parts) * boost == pytest.approx(hit["score"], abs=1e-5)
        used = {name for hit in reply["results"] for name, v in hit["signals"].items() if v}
        assert {"words", "passage", "links"} <= used and ("meaning" in used) == ("alpha" in options)
    assert "signals" not in search(trained, "tide")["results"][0]


def test_distinct_keeps_the_best_of_each_value_and_counts_the_others(api, put):
    put(*MANUAL, LOOSE, LOOSE | {"id": "loose too"})
    boosts = [{"filter": {"version": 2}, "factor": 2}]
    reply = search(api, "kiln", distinct="page", boosts=boosts, facets="version,owner.team")
    assert by_id(reply, "others") == {"v2/firing": 2, "v2/glazes": 2, "loose": 0, "loose too": 0}
    assert reply["total"] == 4
    assert reply["facets"]["version"] == [{"value": n, "count": 2} for n in (1, 2, 3)]
    assert reply["facets"]["owner.team"] == [{"value": "clay", "count": 2}]
    older = search(
        api, "kiln", distinct="page", filter={"version": {"$lt": 3}}, sort="version:desc"
    )
    assert by_id(older, "others") == {"v2/firing": 1, "v2/glazes": 1}


@pytest.mark.parametrize("options", [{}, {"sort": "n:desc"}, {"q": "", "filter": {}}])
def test_pages_of_distinct_results_are_the_whole_ranking_folded(api, options):
    draw = random.Random(1)
    groups = [draw.choice([None, 0, 0, 0, 0, 0, 0, draw.randrange(30)]) for _ in range(300)]
    store(
        api,
        *(
            {
                "id": n,
                "text": "kiln " + "pad " * draw.randrange(40),
                "metadata": {"g": g, "n": n % 7},
            }
            for n, g in enumerate(groups)
        ),
    )
    asked, seen, expected = {"q": "kiln"} | options, Counter(groups), {}
    for id in ids(search(api, **asked, limit=300)):
        if (group := groups[int(id)]) is None or group in seen:
            expected[id] = 0 if group is None else seen.pop(group) - 1
    pages = [search(api, **asked, distinct="g", limit=7, offset=n) for n in range(0, 105, 7)]
    assert [pair for page in pages for pair in by_id(page, "others").items()] == [*expected.items()]
    assert {page["total"] for page in pages} == {len(expected)}


def test_results_that_only_meaning_brought_are_folded_too(trained):
    reply = search(trained, "tide", distinct="subject", alpha=0.9)
    matches = search(trained, "tide")["total"]
    assert [(hit["matched"], hit["others"]) for hit in reply["results"]] == [
        ("words", matches - 1),
        *[("meaning", 0)] * 2,
    ]


def test_fields_chooses_the_metadata_that_each_ranked_route_returns(api):
    store(api, *MANUAL)
    routes = {"/search": {"q": "kiln"}, "/passages": {"q": "kiln"}}
    routes |= {"/similar": {"id": "v1/firing"}, "/suggest-links": {"id": "v1/firing"}}
    for path, asked in routes.items():
        hit = post(api, path, asked | {"fields": ["page", "owner.team", "none"]})["results"][0]
        assert hit["metadata"] == {"page": hit["id"][3:], "owner": {"team": "clay"}}, path
        assert post(api, path, asked, fields="")["results"][0]["metadata"] == {}, path


def test_pins_come_first_for_their_words_in_any_case_or_order(api, put):
    put(*MANUAL, LOOSE | {"aliases": ["old"]}, {"id": "safety", "text": "Wear gloves."})
    plain = ids(search(api, "fire kiln"))
    steer(api, pins=[{"q": "Fire kiln", "ids": ["safety", "gone", "old", "loose"]}])
    expected = ["safety", "loose", *(id for id in plain if id != "loose")]
    for q in ("KILN, fire", "fire kiln", "fire klin"):
        assert ids(search(api, q))[:2] == expected[:2], q
    reply = search(api, "fire kiln", facets="page")
    assert (ids(reply), reply["total"]) == (expected, len(expected))
    assert [hit.get("pinned") for hit in reply["results"][:3]] == [True, True, None]
    first = reply["results"][0]
    assert (first["matched"], first["missing"], first["snippet"]) == (
        "pin",
        ["fire", "kiln"],
        "Wear gloves.",
    )
    assert [found(api, "fire kiln", limit=1, offset=n)[0] for n in range(len(expected))] == expected
    assert ids(search(api, "fire kiln", sort="version:desc", min_score=0.1))[:2] == expected[:2]
    assert "safety" not in ids(search(api, "fire kiln slowly"))
    assert "safety" not in ids(search(api, "fire kiln", exclude="gloves"))
    assert ids(search(api, "fire kiln", filter={"$id": "loose"})) == ["loose"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"boosts": {}}, "boosts: should be an array"),
        ({"boosts": "["}, "boosts: not valid JSON"),
        ({"boosts": [{"filter": {}}]}, "boosts[0]: give either"),
        ({"boosts": [{"filter": {}, "factor": 0}]}, "boosts[0].factor"),
        ({"boosts": [{"filter": {}, "factor": True}]}, "boosts[0].factor"),
        ({"boosts": [{"field": "$id", "half_life_days": 1}]}, "boosts[0].field"),
        ({"boosts": [{"field": "a", "half_life_days": 1}] * 21}, "20 items"),
        ({"distinct": "$id"}, "distinct: should name a field"),
        ({"collections": []}, "collections: a name"),
        ({"collections": "a,b/c"}, "collections: a name"),
        ({"settings": []}, "should be an object"),
        ({"settings": {"pin": []}}, "pin: is not a known field"),
    ],
)
def test_bad_options_name_their_cause(api, options, cause):
    assert_problem(api.post("/search", json={"q": "a", **options}), 422, "invalid_input", cause)
