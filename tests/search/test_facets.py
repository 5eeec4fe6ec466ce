from collections import Counter
from random import Random

import orjson

from tests.support.api import assert_problem, store
from tests.support.facets import as_counted, counted, leaves, random_metadata
from tests.support.filters import matches
from tests.support.jobs import run_jobs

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
