"""Through no route does a key with `fields` get back, or test, any other metadata."""

import json
import re
import shutil

import pytest

from linkwise.index.filters import FieldSubset
from linkwise.settings import Settings
from tests.keys.planted import MARK
from tests.keys.routes import HONOURED, PUBLIC, REFUSED
from tests.keys.test_every_route import ask
from tests.support.api import assert_problem, store
from tests.support.jobs import train
from tests.support.keys import new_key, open_as_owner
from tests.support.wiki import BOTH_MODELS, ids, ok, pages

OPENED = ["subject", "team", "open", "owner.team"]
SETTINGS = {
    "searchable": ["tags", "aliases", "subject", "owner.team", "owner.phone", MARK],
    "boosts": [{"filter": {MARK: {"$gt": 4}}, "factor": 9}, {"field": MARK, "half_life_days": 9e5}],
}
# Open to a key with no filter, beyond those of `HONOURED`.
OTHERS = {
    "GET /changes": ["/changes?include=graph"],
    "POST /lookup": [("/lookup", {"ids": ["sea/00"]})],
    "GET /words": ["/words?id=sea/00"],
    "GET /topics": ["/topics"],
    "GET /topics/{n}": ["/topics/0"],
    "GET /synonyms": ["/synonyms"],
    "GET /models": ["/models"],
    "GET /jobs": ["/jobs"],
    "GET /jobs/{id}": ["/jobs/1"],
    "GET /metrics": ["/metrics"],
    "POST /embed": [("/embed", [{"text": "tide"}])],
    "POST /v1/embeddings": [("/v1/embeddings", {"input": "tide", "model": "geld@1"})],
}
REQUESTS = [
    (route, request)
    for route, requests in (HONOURED | OTHERS).items()
    for request in requests
    if "annex" not in str(request)
]
REQUESTS += [("GET /documents", "/documents?brief=true&include=owners")]


def private(page):
    number = page["metadata"]["number"]
    owner = [{"team": "clay", "phone": MARK}, {"phone": MARK}]
    secrets = {MARK: number, "tags": [MARK], "aliases": [f"{MARK} mast"], "owner": owner}
    return page | {"metadata": page["metadata"] | secrets, "metadata_owners": "cms"}


@pytest.fixture(scope="module")
def _folder(tmp_path_factory, _sqlite_template):
    folder = shutil.copytree(_sqlite_template, tmp_path_factory.mktemp("fields") / "data")
    settings = Settings(data_dir=folder, auto_train=False)
    with open_as_owner(settings) as client:
        ok(client.patch("/search-settings", json=SETTINGS))
        store(client, *map(private, pages(10)))
        train(client, settings, BOTH_MODELS, skip=())
    return folder


@pytest.fixture
def owner(_folder, tmp_path):
    with open_as_owner(Settings(data_dir=shutil.copytree(_folder, tmp_path / "data"))) as client:
        yield client


@pytest.fixture
def key(owner):
    return new_key(owner, "review", fields=OPENED)


def test_no_hidden_field_comes_back_or_is_searched(owner, key):
    absent = {"hidden": "none", "word": "x" * len(MARK)}
    showing = set()
    for route, request in REQUESTS:
        reply = ask(owner, route, request, key, hidden="none")
        assert MARK not in reply[1].lower() and '"number"' not in reply[1].replace(
            '"type":"number"', ""
        ), request
        if "{word}" in str(request):
            assert reply == ask(owner, route, request, key, **absent), request
        if MARK in ask(owner, route, request, **absent)[1]:
            assert '"subject"' in reply[1] or '"results":[]' in reply[1], request
            showing.add(route.split()[1].split("/")[1])
    assert showing == {
        *("documents", "export", "changes", "lookup", "search", "passages", "fields", "similar"),
        *("suggest-links", "variance", "map", "audit", "topics"),
    }
    shown = owner.get("/documents/sea/00", headers=key).json()["metadata"]
    assert shown == {"subject": "sea", "owner": [{"team": "clay"}]}


def test_every_other_route_is_closed_to_it(owner, key):
    for route in REFUSED - OTHERS.keys() - PUBLIC:
        method, path = re.sub(r"{\w+}", "1", route).split()
        assert owner.request(method, path, headers=key).status_code == 403, route


def test_hidden_fields_change_no_search(owner, key):
    def replies(headers):
        bodies = [{"q": q, "explain": True} for q in ("tide", "sea mast", "clay", MARK[:-1] + "t")]
        bodies += [{"q": MARK[:4], "prefix": True}, {"q": f'"{MARK}"'}]
        return [owner.post("/search", json=body, headers=headers).json() for body in bodies]

    before, owners = replies(key), replies(None)
    assert [bool(reply["total"]) for reply in before] == [True] * 3 + [False] * 3
    for page in pages(10):
        patch = {MARK: None, "tags": ["tide"], "owner": [{"team": "clay", "phone": "mast"}]}
        ok(owner.patch(f"/documents/{page['id']}", json={"metadata": patch}))
    assert replies(key) == before
    assert all(new != old for new, old in zip(replies(None)[:3], owners, strict=False))


def test_a_name_in_hidden_aliases_gives_no_anchor(owner, key):
    store(
        owner,
        {"id": "pot", "title": "Pot", "text": "amphora", "metadata": {"aliases": ["amphora"]}},
    )

    def anchors(headers):
        draft = {"text": "Fill the amphora.", "explain": True, "limit": 1}
        (hit,) = owner.post("/suggest-links", json=draft, headers=headers).json()["results"]
        return hit["id"], hit["anchor"] and hit["anchor"]["text"]

    assert (anchors(None), anchors(key)) == (("pot", "amphora"), ("pot", None))


@pytest.mark.parametrize("field", [MARK, "owner", "owner.phone", "subjects", "unknown"])
def test_naming_a_hidden_field_is_refused(owner, key, field):
    tests = [{field: 1}, {"$or": [{"subject": "sea"}, {"$not": {field: {"$exists": True}}}]}]
    tests += [{field: {"$gt": 1, "$lt": 0}}, {field: {"$prefix": "a"}}, {field: {"$nin": [None]}}]
    options = [{"facets": field}, {"sort": f"{field}:asc"}, {"distinct": field}]
    options += [{"boosts": [{"field": field, "half_life_days": 1}]}]
    options += [{"boosts": [{"filter": test, "factor": 2}]} for test in tests]
    for option in options + [{"filter": test} for test in tests]:
        response = owner.post("/search", json={"q": "tide", **option}, headers=key)
        assert_problem(response, 403, "field_not_allowed", repr(field))
    for path, operations in owner.app.openapi()["paths"].items():
        if any(
            each["name"] == "filter" for each in operations.get("get", {}).get("parameters", ())
        ):
            url = path.replace("{id}", "sea/00").replace("{n}", "0")
            params = {"filter": json.dumps(tests[0])} | (
                {"q": "a"} if path in ("/search", "/passages") else {}
            )
            assert_problem(owner.get(url, params=params, headers=key), 403, "field_not_allowed")


def test_it_may_use_its_own_fields_under_a_filter_on_a_hidden_one(owner):
    key = new_key(owner, fields=["subject"], filter={"number": 3})
    body = {
        "filter": {"subject": {"$ne": "sky"}, "$id": {"$gt": ""}},
        "sort": "subject:desc,$id:asc",
    }
    reply = owner.post("/search", json=body | {"fields": "subject,number"}, headers=key).json()
    assert [hit["metadata"] for hit in reply["results"]] == [
        {"subject": "sea"},
        {"subject": "oven"},
    ]
    assert ids(reply) == ["sea/03", "oven/03"]
    assert owner.get("/whoami", headers=key).json()["fields"] == ["subject"]
    assert (
        owner.get("/documents/sea/03", headers=new_key(owner, fields=[])).json()["metadata"] == {}
    )


def test_only_a_key_that_may_write_reads_queries_or_tries_settings(owner):
    response = owner.post("/keys", json={"name": "a", "role": "write", "fields": []})
    assert_problem(response, 422, "invalid_input", "`fields` cannot limit writes")
    reader, writer = new_key(owner, "review"), new_key(owner, "write")
    for method, path, body in (
        ("GET", "/queries", None),
        ("POST", "/search", {"q": "a", "settings": {}}),
    ):
        assert_problem(owner.request(method, path, json=body, headers=reader), 403, "read_only_key")
        ok(owner.request(method, path, json=body, headers=writer))
    ok(owner.post("/clicks", json={"q": "a", "id": "sea/00"}, headers=new_key(owner, fields=[])))


def test_a_search_across_collections_needs_each_of_them(owner):
    store(owner, {"id": "a", "text": "tide"}, collection="other")
    key = new_key(owner, collections=["other"])
    assert ids(owner.get("/search?q=tide&collections=other", headers=key).json()) == ["a"]
    for names in ("other,default", "other,none"):
        response = owner.post("/search", json={"q": "tide", "collections": names}, headers=key)
        assert_problem(response, 403, "collection_not_allowed")


def test_a_subset_keeps_nested_fields_as_filters_name_them():
    metadata = {"a": {"b": 1, "c": 2}, "a.b": 3, "ab": 4, "d": {"e": [5]}, "f": [[{"g": 6}], 7]}
    assert FieldSubset(["a.b", "d", "f.g"]).of(metadata) == {
        "a": {"b": 1},
        "a.b": 3,
        "d": {"e": [5]},
        "f": [[{"g": 6}]],
    }
