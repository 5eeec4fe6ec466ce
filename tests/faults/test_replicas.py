"""Several real servers on one database."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from linkwise.settings import Settings
from tests.support import drill
from tests.support.processes import serving, wait_for


@pytest.fixture(params=["sqlite", "postgres"])
def unmigrated(request, tmp_path):
    """The settings of two replicas and a worker. On PostgreSQL they share no disk."""
    common = {"auto_train": False, "backlog_documents": 1000, "log_level": "warning"}
    if request.param == "sqlite":
        yield [Settings(data_dir=tmp_path / "data", **common)] * 3
        return
    postgres, s3 = map(request.getfixturevalue, ("postgres", "s3"))
    name = postgres.create_database()
    common |= {"database_url": postgres.url(name), "artifact_url": s3.url}
    yield [Settings(data_dir=tmp_path / folder, **common) for folder in ("a", "b", "worker")]
    postgres.drop_database(name)


def test_32_clients_on_two_replicas_read_their_writes_across_retrains(unmigrated, gates):
    done = threading.Event()
    versions_seen = [set(), set()]

    def write_here_and_read_there(number):
        id = f"client-{number}"
        for turn in itertools.count(number):
            here, there = replicas[turn % 2].client, replicas[1 - turn % 2].client
            word = f"w{number}x{turn}"
            drill.write(here, [{"id": id, "text": f"flour {word}", "links": ["bread-0"]}])
            assert drill.search(there, word) == {id}
            if turn % 3 == 0:
                assert there.delete(f"/documents/{id}").status_code == 204
                assert drill.search(here, word) == set()
            reply = there.get("/similar/sea-0")
            assert reply.status_code == 200, reply.text
            versions_seen[1 - turn % 2].add(reply.json()["version"])
            if done.wait(1.5):  # a pause leaves the worker some CPU
                return

    with ExitStack() as stack:
        # All at once, so that they race to migrate.
        replicas = [
            stack.enter_context(serving(settings, "--no-worker", ready=False))
            for settings in unmigrated[:2]
        ]
        worker = stack.enter_context(gates.worker(unmigrated[2]))
        wait_for(lambda: all(replica.is_ready() for replica in replicas), "the replicas")
        drill.write(replicas[0].client, drill.pages())
        pool = stack.enter_context(ThreadPoolExecutor(32))
        stack.callback(done.set)
        clients = [pool.submit(write_here_and_read_there, number) for number in range(32)]
        for version, (asker, other) in enumerate([replicas, reversed(replicas)], start=1):
            job = asker.await_job(drill.ask_training(asker.client))
            assert (job["state"], job["attempts"]) == ("succeeded", 1), job
            assert drill.served_version(other.client) == version
        wait_for(
            lambda: all(2 in seen for seen in versions_seen) or any(c.done() for c in clients),
            "both replicas to answer from the last version",
        )
        done.set()
        for client in clients:
            client.result()
        assert [process.log() for process in (*replicas, worker)] == [""] * 3
