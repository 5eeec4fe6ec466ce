"""Readers of an SQLite database skip it until someone writes, and so must never miss a write."""

import os
import sqlite3
from contextlib import closing

import pytest

from linkwise.settings import Settings
from linkwise.store import write_mark
from linkwise.store.collections import read_collection
from linkwise.store.database import Database
from linkwise.store.tables import collections
from tests.support.processes import wait_for


@pytest.fixture
def pair(tmp_path):
    """As two processes have it."""
    writer, reader = (Database(Settings(data_dir=tmp_path, database_url=None)) for _ in range(2))
    writer.migrate()
    yield writer, reader
    writer.close()
    reader.close()


def revision(database):
    return read_collection(database, "default").revision


def write(database, number):
    with database.writing() as connection:
        connection.execute(collections.update().values(revision=number))


def test_every_write_is_seen_at_once_and_nothing_is_read_again_between(pair, monkeypatch):
    monkeypatch.setattr(write_mark, "_TRUSTED_SECONDS", 1e6)
    writer, reader = pair
    for number in range(1, 5):
        write(writer, number)
        assert revision(reader) == number
        assert read_collection(reader, "default") is read_collection(reader, "default")


def test_a_write_is_seen_though_its_writer_dies_after_the_commit(pair, monkeypatch):
    monkeypatch.setattr(write_mark, "_TRUSTED_SECONDS", 1e6)
    monkeypatch.setattr(write_mark.WriteMark, "end", lambda _: None)
    writer, reader = pair
    for number in range(3):
        write(writer, number)
        assert revision(reader) == number


def test_with_no_mark_the_database_is_asked(pair, tmp_path):
    writer, reader = pair
    (tmp_path / "linkwise.db-mark").unlink()
    assert revision(reader) == 0
    write(writer, 1)
    assert revision(reader) == 1


def test_another_programs_write_is_seen_soon(pair, tmp_path):
    _, reader = pair
    assert revision(reader) == 0
    with closing(sqlite3.connect(tmp_path / "linkwise.db")) as other, other:
        other.execute("UPDATE collections SET revision = 7")
    wait_for(lambda: revision(reader) == 7, "the other program's write")


def test_whoever_may_write_the_database_may_write_a_mark_that_another_made(pair, tmp_path):
    database, mark = tmp_path / "linkwise.db", tmp_path / "linkwise.db-mark"
    database.chmod(0o660)
    if os.geteuid() == 0:  # as under `sudo linkwise migrate`
        os.chown(database, 1234, 1234)
    mark.unlink()
    write(pair[0], 1)
    own, wanted = ((s.st_mode, s.st_uid, s.st_gid) for s in (mark.stat(), database.stat()))
    assert own == wanted
