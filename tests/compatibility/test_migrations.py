from contextlib import closing

import pytest
import sqlalchemy as sa

from linkwise.records import hash_text
from linkwise.services.documents.backup import back_up, restore_from
from linkwise.settings import Settings
from linkwise.store import revisions
from linkwise.store.database import Database
from linkwise.store.versions import add_version, remembered_training
from tests.support.api import exported, open_client, store

RELEASED = {
    "id": "a",
    "title": "A",
    "text": "Text",
    "links": ["b"],
    "anchors": {"b": "bee"},
    "aliases": [],
    "accepted": ["c"],
    "rejected": [],
    "metadata": {"n": 1},
}
OUTLINED = RELEASED | {
    "id": "b",
    "links": ["a"],
    "anchors": {},
    "accepted": [],
    "sections": [{"id": "t", "title": "Text", "level": 2, "start": 0}],
    "fragments": {"a": ["top"]},
}


def write_as_released(settings):
    settings.data_dir.mkdir()
    with closing(Database(settings)) as database, database.writing() as connection:
        revisions.upgrade(connection, "0002")
        for statement in (
            f"""INSERT INTO documents VALUES (1, 'a', 1, {hash_text("A", "Text")}, 5, 'A',
                '["b"]', '{{"b": "bee"}}', '[]', '["c"]', '[]', '{{"n": 1}}')""",
            "INSERT INTO texts VALUES (1, 'a', 'Text')",
            "INSERT INTO backlinks VALUES (1, 'b', 'a'), (1, 'c', 'a')",
            "UPDATE collections SET revision = 1, document_count = 1, link_count = 2",
        ):
            connection.execute(sa.text(statement))


def as_released(kind, tmp_path, request):
    """The settings of a database in the first released schema."""
    url = None
    if kind == "postgres":
        server = request.getfixturevalue("postgres")
        url = server.url(server.create_database())
    settings = Settings(data_dir=tmp_path / "old", database_url=url, auto_train=False)
    write_as_released(settings)
    return settings


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_released_schema_migrates_and_a_backup_keeps_what_is_new(kind, tmp_path, request):
    settings = as_released(kind, tmp_path, request)
    with closing(Database(settings)) as database:
        database.migrate()
    with open_client(settings) as client:
        assert exported(client) == [RELEASED]
        assert store(client, RELEASED, OUTLINED)["unchanged"] == 1
        assert [each["target"] for each in client.get("/feedback").json()["results"]] == ["c"]
    back_up(settings, tmp_path / "backup")
    restored = Settings(data_dir=tmp_path / "new", auto_train=False)
    restore_from(restored, tmp_path / "backup")
    with open_client(restored) as client:
        assert exported(client) == [RELEASED, OUTLINED]


def test_an_unchosen_language_is_forgotten_in_postgres_too(postgres, tmp_path):
    settings = Settings(data_dir=tmp_path, database_url=postgres.url(postgres.create_database()))
    with closing(Database(settings)) as database:
        with database.writing() as connection:
            revisions.upgrade(connection, "0008")
            stored = {"key": "k", "revision": 1, "documents": 1, "summary": {}}
            add_version(
                connection, 1, number=1, training={"language": "english", "seed": 7}, **stored
            )
        database.migrate()
        with database.reading() as connection:
            assert remembered_training(connection, 1) == {"seed": 7}


def test_a_released_backup_restores(settings, tmp_path):
    write_as_released(Settings(data_dir=tmp_path / "backup"))
    restore_from(settings, tmp_path / "backup")
    with open_client(settings) as client:
        assert exported(client) == [RELEASED]


def test_the_language_of_the_active_version_becomes_a_search_setting(tmp_path):
    settings = Settings(data_dir=tmp_path / "old", auto_train=False)
    write_as_released(settings)
    with closing(Database(settings)) as database:
        with database.writing() as connection:
            revisions.upgrade(connection, "0011")
            for number, language in enumerate(["french", "german", "dutch"], 1):
                facts = {"key": language, "revision": 1, "documents": 1, "summary": {}}
                add_version(connection, 1, number=number, training={"language": language}, **facts)
            connection.execute(sa.text("UPDATE collections SET version = 2"))
        database.migrate()
    with open_client(settings) as client:
        assert client.get("/search-settings").json()["language"] == "german"
