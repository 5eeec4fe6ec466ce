"""Through no route does a filtered key learn of a hidden id, title, word, count or field value."""

import json
import re
import shutil

import pytest

from linkwise.settings import Settings
from tests.keys.planted import HIDDEN, MARK, RULE, hidden_page, planted
from tests.keys.routes import HONOURED, PUBLIC, REFUSED
from tests.support.api import assert_problem, store
from tests.support.jobs import train
from tests.support.keys import new_key, open_as_owner
from tests.support.wiki import BOTH_MODELS, get, ids, ok

SHOWN, SECRET = planted()
SETTINGS = {
    "pins": [{"q": "harbour", "ids": [HIDDEN, f"{HIDDEN}-formerly", "sky/01"]}],
    "boosts": [{"filter": {"open": False}, "factor": 5}],
    "searchable": ["subject", MARK],
    "log_days": 1,
}
REQUESTS = [(route, request) for route, requests in HONOURED.items() for request in requests]


@pytest.fixture(scope="module")
def _folder(tmp_path_factory, _sqlite_template):
    folder = tmp_path_factory.mktemp("planted") / "data"
    shutil.copytree(_sqlite_template, folder)
    settings = Settings(data_dir=folder, auto_train=False)
    with open_as_owner(settings) as client:
        store(client, *SHOWN, *SECRET)
        store(client, {"id": "a"}, collection=MARK)
        store(client, *SHOWN[4:8], *SECRET[:4], collection="annex")
        ok(client.patch("/search-settings", json=SETTINGS))
        train(client, settings, BOTH_MODELS, skip=())
    return folder


@pytest.fixture
def owner(_folder, tmp_path):
    shutil.copytree(_folder, tmp_path / "data")
    with open_as_owner(Settings(data_dir=tmp_path / "data", backlog_documents=4)) as client:
        yield client


@pytest.fixture
def key(owner):
    return new_key(owner, "review", collections=["default", "annex"], filter=RULE)


def operations(client):
    paths = client.app.openapi()["paths"]
    return {f"{verb.upper()} {path}": paths[path][verb] for path in paths for verb in paths[path]}


def ask(client, route, request, headers=None, *, hidden=HIDDEN, word=MARK):
    """The status, and the reply with any echo of the request taken out."""
    filled = json.dumps(request).replace("{hidden}", hidden).replace("{word}", word)
    url, body = (json.loads(filled), None) if isinstance(request, str) else json.loads(filled)
    response = client.request(route.split()[0], url, json=body, headers=headers)
    assert response.status_code in (200, 204, 404), (request, response.text)
    text = response.text.replace(hidden, "") if response.is_error else response.text
    text = re.sub(rf'("missing":\[[^]]*"){word}"', r'\1"', text)
    if route == "POST /suggest-links":  # it quotes the draft
        text = re.sub(r'"(context|text)":"[^"]*"', '"":0', text)
    if route == "POST /write-links" and response.is_success:
        text = text.replace(hidden, "")
    return response.status_code, text


def assert_nothing_hidden(owner, key, hidden):
    for route, request in REQUESTS:
        reply = ask(owner, route, request, key, hidden=hidden)
        assert MARK not in reply[1].lower(), request
        if re.search("{hidden}|{word}", str(request)):
            # As long as the hidden names, so that offsets into a draft stay the same.
            absent = {"hidden": hidden.replace(MARK, "x" * len(MARK)), "word": "x" * len(MARK)}
            assert reply == ask(owner, route, request, key, **absent), request


def counts(value, path=""):
    """Every whole number and length, less those of results that are ranked by score."""
    if isinstance(value, dict) and not {"score", "vector"} & value.keys():
        return [found for name in value for found in counts(value[name], f"{path}.{name}")]
    if isinstance(value, list):
        return [(path, len(value)), *(found for each in value for found in counts(each, path))]
    return [(path, value)] if type(value) is int else []


def test_every_route_is_accounted_for(owner):
    known = operations(owner)
    assert known.keys() == {*PUBLIC, *HONOURED, *REFUSED}, "Add the new route to routes.py"
    assert {route for route in known if known[route].get("x-filtered-keys")} == HONOURED.keys()
    for route, request in REQUESTS:
        url = request if isinstance(request, str) else request[0]
        assert re.match(re.sub(r"{\w+}", ".+", route.split()[1]) + r"($|\?)", url)


def test_the_other_routes_refuse_a_filtered_key(owner, key):
    for route in REFUSED:
        method, path = re.sub(r"{\w+}", "1", route).split()
        assert owner.request(method, path, headers=key).status_code == 403, route
    response = owner.get("/documents/sea/00?include=topics", headers=key)
    assert_problem(response, 403, "filtered_key")


def test_the_requests_would_bring_the_secrets_out(owner):
    for route, requests in HONOURED.items():
        replies = [ask(owner, route, request)[1] for request in requests]
        assert MARK in "".join(replies) or route in ("GET /whoami", "POST /clicks"), route


def test_nothing_hidden_comes_back(owner, key):
    assert_nothing_hidden(owner, key, HIDDEN)
    assert ids(owner.get("/documents", headers=key).json()) == sorted(page["id"] for page in SHOWN)
    assert owner.get("/documents/sea/01", headers=key).json()["accepted"] == ["sky/01"]
    assert "alone" in ids(owner.get("/audit?limit=100", headers=key).json())
    assert "alone" not in ids(get(owner, "/audit", limit=100))


def test_hidden_writes_change_no_count(owner, key):
    def all_counts():
        replies = (ask(owner, route, request, key)[1] for route, request in REQUESTS)
        return [sorted(counts([*map(json.loads, reply.splitlines())])) for reply in replies]

    before, variance = all_counts(), owner.get("/variance/sea/00", headers=key).json()
    later = [hidden_page(number, page) for number, page in enumerate(SHOWN[1::2])]
    store(owner, *later)
    assert get(owner, "/search", q="tide")["pending"] == len(later) - 4
    for request, old, new in zip(REQUESTS, before, all_counts(), strict=True):
        assert old == new, request
    assert owner.get("/variance/sea/00", headers=key).json() == variance
    for page in (later[0], later[-1]):  # one that is indexed, and one that waits
        assert_nothing_hidden(owner, key, page["id"])

    store(owner, {"id": "late", "text": "tide", "metadata": RULE})
    assert owner.get("/search?q=tide", headers=key).json()["pending"] == 1
    assert owner.get("/similar/late", headers=key).json()["results"]


def test_a_page_is_hidden_by_the_very_next_read(owner, key):
    assert "sea/02" in owner.get("/similar/sea/00?limit=100", headers=key).text
    owner.patch("/documents/sea/02", json={"metadata": {"open": False}})
    for route, request in REQUESTS:
        assert '"sea/02"' not in ask(owner, route, request, key)[1], request


def test_a_key_that_was_just_in_use_fails_on_every_route_once_revoked(owner):
    requests = [(route, route.split()[1]) for route in operations(owner).keys() - PUBLIC]
    for route, request in requests + [pair for pair in REQUESTS if "{word}" not in str(pair)]:
        url, body = (request, None) if isinstance(request, str) else request
        key = new_key(owner, "write")
        owner.delete(f"/keys/{owner.get('/whoami', headers=key).json()['id']}")
        response = owner.request(route.split()[0], url, json=body, headers=key)
        assert_problem(response, 401, "unauthorized")


def test_an_alias_that_a_hidden_page_has_taken_is_hidden(owner, key):
    owner.patch("/documents/sea/01", json={"aliases": [HIDDEN, "own"]})
    for url in ("/documents/sea/01", "/documents?brief=true", "/documents", "/export"):
        text = owner.get(url, headers=key).text
        assert '"aliases":["own"]' in text and MARK not in text


def test_a_key_for_another_collection_opens_nothing(owner):
    key = new_key(owner, "write", collections=["other"])
    store(owner, {"id": "a"}, collection="other")
    for route in operations(owner).keys() - PUBLIC - {"GET /whoami", "GET /collections"}:
        method, path = re.sub(r"{\w+}", "1", route.replace("{name}", "default")).split()
        for query in ("", "?collection=default"):
            status = owner.request(method, path + query, headers=key).status_code
            assert status == (404 if "/jobs/" in path else 403), route
    assert owner.get("/jobs/1").status_code == 200
    for route in ("DELETE /collections/default", "GET /metrics"):
        response = owner.request(*f"{route}?collection=other".split(), headers=key)
        assert_problem(response, 403, "collection_not_allowed")
    listed = owner.get("/collections", headers=key).json()["results"]
    assert [each["name"] for each in listed] == ["other"]
    job = owner.post("/train?collection=other", headers=key).headers["location"]
    assert owner.delete(job, headers=key).json()["state"] == "cancelled"
