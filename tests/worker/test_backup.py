import shutil
from contextlib import closing

import pytest
import sqlalchemy as sa

from linkwise.errors import ConflictError, InvalidInputError, NewerFormatError
from linkwise.services.documents.backup import back_up, restore_from
from linkwise.settings import Settings
from linkwise.store import copying
from linkwise.store.collections import read_collection
from linkwise.store.database import Database
from tests.support import drill
from tests.support.api import open_client
from tests.support.jobs import run_jobs
from tests.support.processes import run_command


def everything(client):
    paths = ["/collections", "/export", "/export?collection=other", "/models", "/documents/sea-1"]
    paths += ["/similar/sea-0?model=geld", "/suggest-links?id=sea-0"]
    return [client.get(path).raise_for_status().text for path in paths]


def test_a_backup_moves_everything_to_postgresql_and_s3_and_back(
    sqlite_settings, postgres_settings, s3, tmp_path, monkeypatch
):
    monkeypatch.setattr(copying, "BATCH_ROWS", 7)
    with open_client(sqlite_settings) as client:
        drill.write(client, drill.pages())
        drill.write(client, [{"id": "é/1", "text": "x", "metadata": {"n": 1.0}}], "other")
        for target, verdict in (("sea-3", "accept"), ("sea-4", "reject")):
            feedback = {"source": "sea-0", "target": target, "verdict": verdict}
            client.post("/feedback", json=feedback).raise_for_status()
        drill.train_here(client, sqlite_settings)
        client.patch("/models/1", json={"pinned": True})
        before = everything(client)
    done = run_command(sqlite_settings, "backup", tmp_path / "first")
    assert done.stdout.startswith("Backed up 2 collections, 25 documents, 1 version to")
    shutil.rmtree(sqlite_settings.data_dir)

    remote = postgres_settings.model_copy(update={"artifact_url": s3.url})
    restore_from(remote, tmp_path / "first")
    shutil.rmtree(remote.data_dir)
    back_up(remote, tmp_path / "second")
    local = Settings(data_dir=tmp_path / "new", auto_train=False)
    assert run_command(local, "restore", tmp_path / "second").returncode == 0

    for settings in (remote, local):
        assert run_jobs(settings, skip=["digest"]) == ["fold"]
        with open_client(settings) as client:
            assert everything(client) == before
            drill.write(client, [{"text": "ids go on from where they were"}], "third")
            assert drill.ask_training(client, "third") > 1


def test_nothing_is_overwritten(queue, tmp_path):
    back_up(queue.settings, tmp_path / "backup")
    with pytest.raises(InvalidInputError, match="not empty"):
        back_up(queue.settings, tmp_path / "backup")
    with pytest.raises(ConflictError, match="already holds documents"):
        restore_from(queue.settings, tmp_path / "backup")
    with pytest.raises(InvalidInputError, match="not a backup"):
        restore_from(queue.settings, tmp_path)


def test_a_backup_is_one_moment_and_a_running_job_waits_in_it(queue, tmp_path, monkeypatch):
    def write_then_copy(*arguments, copy=copying.copy_rows):
        queue.write(range(100, 200))
        copy(*arguments)

    job = queue.ask()
    queue.claim()
    monkeypatch.setattr(copying, "copy_rows", write_then_copy)
    assert back_up(queue.settings, tmp_path / "backup").documents == 100
    with open_client(Settings(data_dir=tmp_path / "backup")) as client:
        assert len(client.get("/export").text.splitlines()) == 100
        assert client.get(f"/jobs/{job}").json()["state"] == "queued"


def test_a_restore_beside_the_original_shares_no_artefact_with_it(queue, tmp_path):
    queue.train()
    back_up(queue.settings, tmp_path / "backup")
    drill = Settings(data_dir=tmp_path / "drill", artifact_url=str(queue.artefacts.folder))
    restore_from(drill, tmp_path / "backup")
    with closing(Database(drill)) as database:
        restored = read_collection(database, "default").version_key
    assert queue.artefacts.fetch(restored) != queue.artefacts.fetch(queue.collection.version_key)


def test_a_damaged_version_is_named_and_the_rest_is_saved(queue, tmp_path):
    queue.train(2)
    key = queue.collection.version_key
    shutil.rmtree(queue.artefacts.folder / key)
    copied = back_up(queue.settings, tmp_path / "backup")
    assert (copied.documents, copied.versions, copied.damaged) == (100, 1, [key])
    with open_client(Settings(data_dir=tmp_path / "backup")) as client:
        assert client.get("/models").json()["active"] == 1


def test_data_from_a_later_release_is_refused(sqlite_settings, tmp_path):
    with closing(Database(sqlite_settings)) as database, database.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(NewerFormatError):
        restore_from(Settings(data_dir=tmp_path / "new"), sqlite_settings.data_dir)
    with pytest.raises(NewerFormatError):
        back_up(sqlite_settings, tmp_path / "backup")
    assert not list(tmp_path.glob("backup*"))
    for command in (["serve", "--port", 0], ["worker"]):
        done = run_command(sqlite_settings, *command)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "Upgrade Linkwise" in done.stderr
