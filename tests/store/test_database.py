import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import linkwise.store.job_tables  # noqa: F401 (adds its tables to the schema)
from linkwise.errors import InvalidInputError, NewerFormatError, UnavailableError
from linkwise.processes import settings_environment
from linkwise.settings import Settings
from linkwise.store import revisions
from linkwise.store.collections import (
    delete_collection,
    get_collection,
    list_collections,
    lock_collection,
    read_collection,
)
from linkwise.store.database import Database, now
from linkwise.store.tables import collections, schema
from tests.support.postgres import running_postgres


def raise_revision(database, name="default"):
    with database.writing() as connection:
        collection = lock_collection(connection, name, create=True)
        own = collections.update().where(collections.c.id == collection.id)
        connection.execute(own.values(revision=collection.revision + 1))


def test_migrations_equal_the_schema(database):
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, schema) == []
        inspector = sa.inspect(connection)
        for table in schema.tables.values():
            stored = inspector.get_pk_constraint(table.name)["constrained_columns"]
            assert stored == table.primary_key.columns.keys()


def test_migration_files_are_named_after_their_revisions():
    config = Config()
    config.set_main_option("script_location", "linkwise_migrations:.")
    newest_first = [each.revision for each in ScriptDirectory.from_config(config).walk_revisions()]
    assert newest_first[::-1] == revisions.known_revisions()


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_simultaneous_starts_migrate_once(kind, tmp_path, request):
    url = None
    if kind == "postgres":
        server = request.getfixturevalue("postgres")
        url = server.url(server.create_database())
    settings = Settings(data_dir=tmp_path / "new" / "folder?", database_url=url)
    script = (
        "import alembic.command, linkwise.settings as s, linkwise.store.database as d\n"
        "print(flush=True); input(); d.Database(s.Settings()).migrate()"
    )
    options = {"env": settings_environment(settings), "stdin": -1, "stdout": -1}
    starts = [subprocess.Popen([sys.executable, "-c", script], **options) for _ in range(3)]
    for start in starts:
        start.stdout.readline()
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda start: start.communicate(b"\n"), starts))
    assert [start.returncode for start in starts] == [0, 0, 0]
    with closing(Database(settings)) as database, database.reading() as connection:
        assert [collection.name for collection in list_collections(connection)] == ["default"]


def test_a_newer_schema_is_refused(database):
    with database.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    for check in (database.migrate, database.require_current_schema):
        with pytest.raises(NewerFormatError, match=r"9999.*Upgrade"):
            check()


def test_a_database_that_cannot_hold_every_script_is_refused(postgres):
    settings = Settings(database_url=postgres.url(postgres.create_database(encoding="LATIN1")))
    with closing(Database(settings)) as database, pytest.raises(InvalidInputError, match="LATIN1"):
        database.migrate()


def test_a_reader_keeps_its_snapshot_and_cannot_write(database):
    with database.reading() as connection:
        assert get_collection(connection, "default").revision == 0
        raise_revision(database)
        assert read_collection(database, "default").revision == 1
        assert get_collection(connection, "default").revision == 0
    with pytest.raises(UnavailableError, match="read-only"), database.reading() as connection:
        connection.execute(collections.delete())


def test_a_failed_write_leaves_nothing(database):
    with pytest.raises(KeyError), database.writing() as connection:
        lock_collection(connection, "half", create=True)
        raise KeyError
    with database.reading() as connection:
        assert len(list_collections(connection)) == 1


def test_no_update_is_lost(settings, database):
    def write(_):
        with closing(Database(settings)) as own:
            for _ in range(15):
                raise_revision(own, "contested")

    with ThreadPoolExecutor(6) as writers:
        list(writers.map(write, range(6)))
    assert read_collection(database, "contested").revision == 90


def test_default_comes_back_under_a_new_id_whoever_is_writing(settings, database):
    def delete():
        with closing(Database(settings)) as own, own.writing() as connection:
            return delete_collection(connection, "default").id

    with ThreadPoolExecutor(4) as threads:
        deletions = []
        for _ in range(10):
            deletions.append(threads.submit(delete))
            raise_revision(database)
    ids = {deletion.result() for deletion in deletions}
    assert len(ids | {read_collection(database, "default").id}) == 11


def test_the_clock_is_in_epoch_seconds(database):
    before = time.time()
    with database.reading() as connection:
        assert before - 0.01 <= connection.scalar(sa.select(now())) <= time.time() + 0.01


def test_postgres_restarts():
    with (
        running_postgres() as server,
        closing(Database(Settings(database_url=server.url("postgres")))) as database,
    ):
        database.migrate()
        raise_revision(database)
        read_collection(database, "default")
        server.stop()
        server.start()
        raise_revision(database)  # on a pooled connection that has died unnoticed
        assert read_collection(database, "default").revision == 2

        server.stop()
        for use in (raise_revision, lambda database: read_collection(database, "default")):
            with pytest.raises(UnavailableError, match="The database is unavailable"):
                use(database)
        server.start()
        assert read_collection(database, "default").revision == 2


def test_a_full_sqlite_file_recovers(sqlite_settings):
    def grow(database, pages):
        with database.writing() as connection:
            connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")
            lock_collection(connection, "x" * 100_000, create=True)

    with closing(Database(sqlite_settings)) as database:
        with pytest.raises(UnavailableError, match="full disk"):
            grow(database, 1)
        grow(database, 1_000_000)
        assert read_collection(database, "x" * 100_000).revision == 0


def test_a_wrong_place_for_the_database_is_named(tmp_path):
    (tmp_path / "linkwise.db").write_text("Not a database. " * 100)
    with pytest.raises(UnavailableError, match="not an SQLite file"):
        Database(Settings(data_dir=tmp_path)).migrate()
    with pytest.raises(UnavailableError, match="cannot be made"):
        Database(Settings(data_dir=tmp_path / "linkwise.db")).migrate()
    for url in ("mysql://me:hunter2@db/x", "hunter2", "sqlite://", "postgresql://db:hunter2/x"):
        with pytest.raises(InvalidInputError, match="LINKWISE_DATABASE_URL") as refusal:
            Database(Settings(database_url=url))
        assert "hunter2" not in str(refusal.value)
