"""The database, S3 or the disk fails under a running service, which recovers with no restart."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from linkwise.settings import Settings
from tests.support import drill
from tests.support.api import open_client
from tests.support.postgres import running_postgres
from tests.support.processes import await_job, is_alive, serving, wait_for

NEW = [{"id": "new", "text": "albatross"}]


def test_postgresql_restarts_during_a_job(tmp_path, gates):
    with running_postgres() as postgres:
        settings = Settings(
            data_dir=tmp_path,
            database_url=postgres.url(postgres.create_database()),
            auto_train=False,
        )
        with serving(settings, "--no-worker") as server, gates.worker(settings) as worker:
            client, family = server.client, server.descendants()
            drill.write(client, drill.pages())
            with gates.closed("publishing") as reached:
                job_id = drill.ask_training(client)
                reached()
                postgres.stop("immediate")
            wait_for(lambda: "Publishing has to wait" in worker.log(), "publishing to be tried")
            drill.assert_unavailable(client.post("/documents", json=NEW), "database")
            drill.assert_unavailable(client.get("/search?q=tide"), "database")
            drill.assert_unavailable(client.get("/readyz"))
            assert client.get("/healthz").status_code == 200

            postgres.start()
            drill.write(client, NEW)
            assert drill.search(client, "albatross") == {"new"}
            job = server.await_job(job_id)
            assert (job["state"], job["attempts"]) == ("succeeded", 1)
            assert drill.served_version(client) == 1
            assert all(map(is_alive, [*family, worker.process]))


def test_s3_is_down(postgres_settings, s3, tmp_path, gates):
    settings = postgres_settings.model_copy(update={"artifact_url": s3.url})
    empty_disk = settings.model_copy(update={"data_dir": tmp_path / "replica"})
    with open_client(settings) as warm:
        drill.write(warm, drill.pages())
        drill.train_here(warm, settings)
        assert drill.served_version(warm) == 1
        s3.stop()
        impatient = settings.model_copy(update={"lease_seconds": 4})
        with serving(empty_disk, "--no-worker", ready=False) as cold, gates.worker(impatient):
            wait_for(cold.answers, "the replica")
            drill.assert_unavailable(cold.client.get("/readyz"), "S3")
            drill.assert_unavailable(cold.client.get("/similar/sea-0"), "S3")
            drill.write(cold.client, NEW)
            assert drill.search(warm, "albatross") == {"new"}
            job = await_job(warm, warm.post("/models/1/activate").json()["id"])
            assert (job["state"], job["error"][:9]) == ("failed", "S3 failed")

            s3.start()
            wait_for(cold.is_ready, "the replica to fetch the version")
            assert drill.served_version(cold.client) == 1
            assert await_job(warm, drill.ask_training(warm))["state"] == "succeeded"
            assert drill.served_version(cold.client) == 2
            assert not any(version["damaged"] for version in warm.get("/models").json()["results"])


def on_a_small_disk(folder):
    """A command prefix: what follows sees a 16 MB disk of its own, in memory, at `folder`."""
    mount = 'mount -t tmpfs -o size=16m none "$0" && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(folder)]
    with contextlib.suppress(OSError):
        if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    pytest.skip("This system lets no process mount a disk of its own")


def fill(file, leaving=0):
    with contextlib.suppress(OSError), file.open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    os.truncate(file, file.stat().st_size - leaving)


def seen_by(process, path):
    return Path(f"/proc/{process.pid}/root", path.relative_to("/"))


def test_the_disk_of_sqlite_is_full(tmp_path):
    settings = Settings(data_dir=tmp_path, auto_train=False)
    with serving(settings, "--no-worker", prefix=on_a_small_disk(tmp_path)) as server:
        drill.write(server.client, drill.pages())
        filler = seen_by(server.process, tmp_path / "filler")
        fill(filler)
        large = [{"id": number, "text": "albatross " * 10_000} for number in range(20)]
        drill.assert_unavailable(server.client.post("/documents", json=large), "full")
        assert drill.search(server.client, "albatross") == set()
        assert drill.search(server.client, "tide")
        filler.unlink()
        drill.write(server.client, large)
        assert len(drill.search(server.client, "albatross")) == 20


def test_the_disk_of_a_worker_is_full(postgres_settings, tmp_path, gates):
    settings = postgres_settings.model_copy(update={"artifact_url": str(tmp_path / "artefacts")})
    settings.data_dir.mkdir()
    with (
        open_client(settings) as client,
        gates.worker(settings, *on_a_small_disk(settings.data_dir)) as worker,
    ):
        wait_for(lambda: "The worker is ready" in worker.log())
        filler = seen_by(worker.process, settings.data_dir / "filler")
        fill(filler, leaving=8192)
        drill.write(client, drill.pages())
        job = await_job(client, drill.ask_training(client))
        assert (job["state"], job["error"]) == ("failed", "The worker's disk is full.")
        filler.unlink()
        assert await_job(client, drill.ask_training(client))["state"] == "succeeded"
        assert drill.served_version(client) == 1
