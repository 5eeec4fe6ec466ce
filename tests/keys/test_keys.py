import logging
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from linkwise.errors import ConflictError
from linkwise.services.documents.backup import back_up, restore_from
from linkwise.settings import Settings
from linkwise.store.database import Database
from linkwise.store.tables import access_keys
from tests.support.api import assert_problem, exported, fetch, open_client, store
from tests.support.keys import bearer, new_key, open_as_owner
from tests.support.processes import run_command
from tests.support.wiki import get, ids, post

VERDICT = {"source": "a", "target": "b", "verdict": "accept"}


@pytest.fixture
def owner(sqlite_settings):
    with open_as_owner(sqlite_settings, read_key="the-read-key") as client:
        yield client


def test_a_key_is_shown_once_and_revoked_on_every_replica(settings, database, caplog):
    caplog.set_level(logging.INFO, "linkwise")
    limits = {"name": "Site é", "role": "read", "collections": ["default"], "filter": {"n": 1}}
    with open_as_owner(settings) as owner, open_as_owner(settings) as replica:
        response = owner.post("/keys", json=limits | {"expires_at": "2999-01-01T01:00:00+01:00"})
        made = response.json()
        secret, id = made.pop("key"), made["id"]
        assert (response.status_code, response.headers["cache-control"]) == (201, "no-store")
        assert get(replica, "/keys")["results"] == [made]
        assert replica.get("/whoami", headers=bearer(secret)).json() == limits | {
            "fields": None,
            "id": id,
            "kind": "scoped",
            "manages_keys": False,
            "expires_at": "2999-01-01T00:00:00Z",
        }
        with database.reading() as connection:
            assert secret[3:] not in repr(connection.execute(sa.select(access_keys)).all())
        assert replica.get("/search?q=a", headers=bearer(secret)).status_code == 200

        assert owner.delete(f"/keys/{id}").status_code == 204
        for path in ("/search?q=a", "/whoami"):
            assert_problem(replica.get(path, headers=bearer(secret)), 401, "unauthorized")
        assert_problem(owner.delete(f"/keys/{id}"), 404, "key_not_found")
        assert get(owner, "/keys")["results"] == []
    logged = repr([vars(record) for record in caplog.records])
    assert f"'key_id': '{id}'" in logged and secret not in logged


def test_a_key_expires(settings):
    with open_as_owner(settings) as owner:
        end = datetime.now(UTC) + timedelta(seconds=1)
        key = new_key(owner, expires_at=end.isoformat())
        assert owner.get("/documents", headers=key).status_code == 200 or datetime.now(UTC) > end
        time.sleep(max((end - datetime.now(UTC)).total_seconds(), 0) + 0.01)
        for path in ("/search?q=a", "/documents"):
            assert_problem(owner.get(path, headers=key), 401, "unauthorized", "has expired")
        assert get(owner, "/keys")["results"][0]["expired"]


def test_each_role_opens_what_it_says(owner):
    store(owner, {"id": "a"}, {"id": "b"})
    requests = [
        ("POST", "/search", {"q": "page"}),
        ("POST", "/feedback", VERDICT),
        ("POST", "/documents", {"id": "c", "title": "C"}),
    ]
    for allowed, role in enumerate(("read", "review", "write"), 1):
        key = new_key(owner, role, collections=["*"])
        statuses = [owner.request(m, p, json=b, headers=key).status_code for m, p, b in requests]
        assert statuses == [200] * allowed + [403] * (3 - allowed)


def test_only_the_api_key_manages_keys(owner, sqlite_settings):
    writer = new_key(owner, "write")
    filtered = new_key(owner, filter={"open": True})
    store(owner, {"id": "a"})
    wanted = {"name": "mine", "role": "write"}
    for headers in (writer, bearer("the-read-key")):
        assert not owner.get("/whoami", headers=headers).json()["manages_keys"]
        for route in ("GET /keys", "POST /keys", "DELETE /keys/1", "POST /keys%0A", "GET /keys%0A"):
            response = owner.request(*route.split(), json=wanted, headers=headers)
            assert response.status_code in (403, 404), route
    assert len(get(owner, "/keys")["results"]) == 2
    assert get(owner, "/whoami")["manages_keys"]
    with open_client(sqlite_settings) as keyless:
        assert_problem(keyless.post("/keys", json=wanted), 403, "api_key_required")
        assert get(keyless, "/whoami")["kind"] == "anonymous"
        assert keyless.get("/documents/a", headers=filtered).status_code == 404


@pytest.mark.parametrize(
    ("fault", "code", "mention"),
    [
        ({"role": "write", "filter": {"a": 1}}, "invalid_input", "cannot limit writes"),
        ({"filter": {}}, "invalid_input", "is empty"),
        ({"filter": {"a": {"$like": 1}}}, "invalid_filter", "$like"),
        ({"filter": {"a": "x" * 70_000}}, "limit_exceeded", "filter"),
        ({"collections": []}, "invalid_input", "collections"),
        ({"collections": ["a b"]}, "invalid_input", "collections[0]"),
        ({"collection": "wiki"}, "invalid_input", "collection"),
        ({"role": "admin"}, "invalid_input", "role"),
        ({"name": " "}, "invalid_input", "name"),
        ({"name": "a\0"}, "invalid_input", "name"),
        ({"expires_at": "2001-01-01T00:00:00Z"}, "invalid_input", "has passed"),
        ({"expires_at": "2999-01-01T00:00:00"}, "invalid_input", "timezone"),
        ({"expires_at": "9999-12-31T23:59:59-12:00"}, "invalid_input", "too far"),
    ],
)
def test_a_key_that_would_not_mean_what_was_asked_is_refused(owner, fault, code, mention):
    response = owner.post("/keys", json={"name": "a", "role": "read"} | fault)
    assert_problem(response, 422, code, mention)


def test_a_filter_on_ids_covers_the_links_of_a_document(settings):
    names = [f"{folder}/{number}" for number in range(30) for folder in ("z", "secret", "a")]
    with open_as_owner(settings) as owner:
        for id in names:  # so that the table is not in order of id
            store(owner, {"id": id, "links": ["hub"]})
        store(owner, {"id": "hub", "links": names, "rejected": names})
        key = new_key(owner, filter={"$not": {"$id": {"$prefix": "secret/"}}})
        shown = [id for id in names if not id.startswith("secret/")]
        hub = owner.get("/documents/hub", headers=key).json()
        assert (hub["links"], hub["backlinks"]) == (shown, sorted(shown))
        verdicts = owner.get("/feedback", headers=key).json()["results"]
        assert [each["target"] for each in verdicts] == sorted(shown)
        own = owner.get('/documents?filter={"$id": {"$lt": "z"}}', headers=key).json()
        assert ids(own) == [*sorted(shown)[:30], "hub"]


def test_a_verdict_keeps_the_name_of_its_key(owner):
    def reviewers(collection="default"):
        verdicts = get(owner, "/feedback", collection=collection)["results"]
        return {each["target"]: each.get("by") for each in verdicts}

    store(owner, *({"id": id} for id in "abcde"))
    first, second = (new_key(owner, "review", name) for name in ("first", "second"))
    for target in "bcde":
        assert owner.post("/feedback", json=VERDICT | {"target": target}, headers=first).is_success
    owner.post("/feedback", json=VERDICT | {"target": "c", "verdict": "reject"}, headers=second)
    post(owner, "/feedback", VERDICT | {"target": "d"})
    given = {"b": "first", "c": "second", "d": None, "e": "first"}
    store(owner, {"id": "a", "text": "Rewritten"})
    store(owner, *exported(owner), collection="copy")
    assert reviewers() == reviewers("copy") == given

    store(owner, {"id": "renamed", "aliases": ["a"]})
    owner.delete("/documents/a")
    assert reviewers() == given
    owner.patch("/documents/a", json={"rejected": ["b", "c"]})
    assert reviewers() == given | {"b": None}
    store(owner, {"id": "renamed", "accepted": ["c", "e"]})
    assert reviewers() == {"b": None, "c": None, "e": "first"}
    assert "reviewers" not in fetch(owner, "renamed")


def test_restored_keys_are_suspended_until_enabled(settings, tmp_path):
    original = Settings(data_dir=tmp_path / "original")
    run_command(original, "migrate")
    with open_as_owner(original) as owner:
        revoked, kept = (new_key(owner, name=name) for name in ("revoked", "kept"))
        id_of = {key["name"]: key["id"] for key in get(owner, "/keys")["results"]}
        back_up(original, tmp_path / "backup")
        owner.delete(f"/keys/{id_of['revoked']}")
    assert "Suspended keys: 2." in run_command(settings, "restore", tmp_path / "backup").stdout
    with open_as_owner(settings) as owner:
        assert [key["suspended"] for key in get(owner, "/keys")["results"]] == [True, True]
        assert_problem(owner.get("/whoami", headers=kept), 401, "unauthorized", "suspended")
        enabled = owner.patch(f"/keys/{id_of['kept']}", json={"suspended": False}).json()
        assert (enabled["name"], enabled["suspended"]) == ("kept", False)
        assert owner.get("/search?q=a", headers=kept).status_code == 200
        assert_problem(owner.get("/search?q=a", headers=revoked), 401, "unauthorized", "suspended")
    with pytest.raises(ConflictError, match="keys"):
        restore_from(settings, tmp_path / "backup")

    back_up(settings, tmp_path / "second")
    moved = Settings(data_dir=tmp_path / "moved")
    run_command(moved, "restore", tmp_path / "second", "--enable-keys")
    with open_as_owner(moved) as owner:
        assert [owner.get("/whoami", headers=k).status_code for k in (kept, revoked)] == [200, 401]


def test_a_key_in_use_is_suspended_on_every_replica(settings):
    with open_as_owner(settings) as owner, open_as_owner(settings) as replica:
        key = new_key(owner, "write")
        path = f"/keys/{get(owner, '/keys')['results'][0]['id']}"
        assert replica.get("/search?q=a", headers=key).status_code == 200
        response = owner.patch(path, json={"suspended": True}, headers=key)
        assert_problem(response, 403, "api_key_required")
        assert owner.patch(path, json={"suspended": True}).json()["suspended"]
        for route in ("/search?q=a", "/documents"):
            assert_problem(replica.get(route, headers=key), 401, "unauthorized", "suspended")
        for body in ({}, {"suspended": "no"}, {"suspended": False, "role": "read"}):
            assert_problem(owner.patch(path, json=body), 422, "invalid_input")
        assert_problem(owner.patch("/keys/0", json={"suspended": False}), 404, "key_not_found")


def test_a_key_that_cannot_be_checked_is_not_let_in(owner, sqlite_settings):
    key = new_key(owner)
    assert owner.get("/whoami", headers=key).status_code == 200
    with closing(Database(sqlite_settings)) as database, database.writing() as connection:
        access_keys.drop(connection)
    assert_problem(owner.get("/whoami", headers=key), 503, "not_migrated")
