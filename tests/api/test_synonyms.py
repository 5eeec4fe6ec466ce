from contextlib import closing

import pytest
import sqlalchemy as sa

from linkwise.errors import ConflictError
from linkwise.services.documents.backup import back_up, restore_from
from linkwise.settings import Settings
from linkwise.store.database import Database
from tests.compatibility.test_migrations import write_as_released
from tests.support.api import assert_problem, open_client, store
from tests.support.jobs import run_jobs

GROUPS = [["k8s", "Kubernetes"], ["pto", "time off", "congé payé"]]
TERMS = {*GROUPS[0], *GROUPS[1]}


def put(client, groups, collection="default"):
    return client.put("/synonyms", params={"collection": collection}, json={"groups": groups})


def served(client, collection="default"):
    """The terms that have synonyms, as they were written."""
    return {" ".join(term) for others in read(client, collection).values() for term in others}


def read(client, collection="default"):
    return client.app.state.backend.views.current(collection).rules.synonyms


def test_every_replica_has_the_groups_in_its_next_read(settings, client):
    store(client, {"id": "a"})
    run_jobs(settings, fold=True, skip=["digest"])
    with open_client(settings) as replica:
        assert served(replica) == set()
        assert replica.get("/synonyms").json() == {"groups": []}
        assert put(client, GROUPS).json() == replica.get("/synonyms").json() == {"groups": GROUPS}
        first = read(replica)
        assert served(replica) == TERMS
        assert run_jobs(settings, fold=True, skip=["digest"]) == []

        put(client, GROUPS)
        store(client, {"id": "b"})
        run_jobs(settings, fold=True, skip=["digest"])
        assert read(replica) is first
        put(client, GROUPS[:1])
        assert served(replica) == {*GROUPS[0]}
        put(client, [])
        assert served(replica) == set()


def test_groups_belong_to_their_collection_and_go_with_it(client, database):
    assert_problem(client.get("/synonyms?collection=new"), 404, "collection_not_found")
    put(client, GROUPS, "new")
    assert (served(client, "new"), served(client)) == (TERMS, set())
    put(client, GROUPS)
    for name in ("new", "default"):
        client.delete(f"/collections/{name}")
        store(client, {"id": "a"}, collection=name)
        assert served(client, name) == set()
    with database.reading() as connection:
        assert connection.scalar(sa.text("SELECT count(*) FROM synonyms")) == 0


def test_bad_groups_are_refused_and_change_nothing(sqlite_client):
    largest = [[f"{group}x{term}".ljust(100, "y") for term in range(50)] for group in range(400)]
    assert put(sqlite_client, largest).status_code == 200
    for groups, code, mention in [
        ([["alone"]], "invalid_input", "groups[0]"),
        ([["a", "b"], ["a", " - "]], "invalid_input", "groups[1][1]: a synonym needs a letter"),
        ([["a", 1]], "invalid_input", "groups[0][1]"),
        (["a", "b"], "invalid_input", "groups[0]: should be an array"),
        ({"a": ["b"]}, "invalid_input", "groups: should be an array"),
        ([["a", "b" * 101]], "limit_exceeded", "groups[0][1]: has more than 100 characters"),
        ([["a"] * 51], "limit_exceeded", "groups[0]: has more than 50 terms"),
        ([*largest, ["a", "b"]], "limit_exceeded", "groups: has more than 20000 terms"),
    ]:
        assert_problem(put(sqlite_client, groups), 422, code, mention)
    assert sqlite_client.get("/synonyms").json() == {"groups": largest}


def test_a_released_database_takes_synonyms_and_a_backup_keeps_them(settings, tmp_path):
    old = Settings(data_dir=tmp_path / "old", auto_train=False)
    write_as_released(old)
    with closing(Database(old)) as database:
        database.migrate()
    with open_client(old) as client:
        put(client, GROUPS)
        put(client, GROUPS[:1], "no-documents")
    assert back_up(old, tmp_path / "backup").collections == 2
    restore_from(settings, tmp_path / "backup")
    with open_client(settings) as client:
        assert (served(client), served(client, "no-documents")) == (TERMS, {*GROUPS[0]})


def test_a_restore_does_not_overwrite_synonyms(sqlite_settings, sqlite_client, tmp_path):
    back_up(sqlite_settings, tmp_path / "backup")
    put(sqlite_client, GROUPS)
    with pytest.raises(ConflictError, match="settings"):
        restore_from(sqlite_settings, tmp_path / "backup")
