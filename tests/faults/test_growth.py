"""A real API process holds on to no more after many versions and collections than after a few."""

import sys
from pathlib import Path

import pytest

from linkwise.store.artefacts import ArtefactStore
from linkwise.store.changes import deleted_since
from linkwise.store.collections import read_collection
from tests.support import drill
from tests.support.jobs import run_jobs
from tests.support.processes import serving, wait_for

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Reads a process's memory map"),
    pytest.mark.parametrize("settings", ["sqlite"], indirect=True),
]


def mapped_artefacts(server, settings):
    (api,) = server.descendants("linkwise.cli.api_process")
    folders = {Path(region.path).parent for region in api.memory_maps()}
    return {folder.name for folder in folders if folder.parent == ArtefactStore(settings).folder}


def test_many_model_swaps(settings, database, gates):
    with serving(settings, "--no-worker") as server:
        client = server.client
        drill.write(client, drill.pages())
        drill.train_here(client, settings)
        assert client.patch("/models/1", json={"pinned": True}).is_success
        for version in range(2, 17):
            drill.write(client, [{"id": f"note-{version}", "text": "comet"}])
            client.delete(f"/documents/note-{version - 1}")
            drill.train_here(client, settings)
            assert drill.served_version(client) == version
            assert len(mapped_artefacts(server, settings)) <= 4
        collection = read_collection(database, "default")
        assert {collection.base_key, collection.version_key} <= mapped_artefacts(server, settings)
        assert [v["version"] for v in client.get("/models").json()["results"]] == [16, 15, 14, 1]

        with gates.worker(settings.model_copy(update={"lease_seconds": 2, "keep_deletions": 0})):
            folder = ArtefactStore(settings).folder
            wait_for(lambda: len(list(folder.iterdir())) == 5, "one base and four versions")
            wait_for(lambda: read_collection(database, "default").pruned_revision, "pruning")
        with database.reading() as connection:
            assert deleted_since(connection, collection.id, 0) == []
        assert drill.served_version(client) == 16


def test_many_collections_under_the_usual_limit_on_open_files(settings):
    limited = ["sh", "-c", 'ulimit -S -n 1024 && exec "$@"', "sh"]
    settings = settings.model_copy(update={"max_views": 12})
    with serving(settings, "--no-worker", prefix=limited) as server:
        names = [f"team-{number}" for number in range(50)]
        for name in names:
            drill.write(server.client, [{"id": name, "text": "handbook"}], name)
        run_jobs(settings, fold=True, skip=["digest"])
        for name in names:
            assert drill.search(server.client, "handbook", name) == {name}
        assert 1 <= len(mapped_artefacts(server, settings)) <= 12
