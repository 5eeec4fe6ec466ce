from linkwise.store import jobs
from linkwise.store.changes import deleted_since
from linkwise_worker.loop.pruning import prune
from tests.support.api import assert_problem
from tests.support.stand_ins import sealed


def deletions(queue):
    with queue.database.reading() as connection:
        return deleted_since(connection, queue.collection.id, 0)


def test_pinned_active_and_newest_versions_stay(queue):
    queue.configure(keep_versions=1)
    queue.train()
    assert queue.client.patch("/models/1", json={"pinned": True}).json()["pinned"]
    queue.train(3)
    assert queue.versions() == [4, 1]
    assert_problem(queue.client.post("/models/2/activate"), 410, "version_pruned")
    assert_problem(queue.client.patch("/models/2", json={"pinned": True}), 410, "version_pruned")

    queue.ask("/models/1/activate")
    queue.client.patch("/models/1", json={"pinned": False})
    queue.prune()
    queue.run()
    queue.prune()
    assert (queue.versions(), queue.models()["active"]) == ([4, 1], 1)
    queue.train()
    assert queue.versions() == [5]


def test_unpinning_prunes_without_another_training(queue):
    queue.train()
    queue.client.patch("/models/1", json={"pinned": True})
    queue.train(3)
    queue.client.patch("/models/1", json={"pinned": False})
    queue.prune()
    assert queue.versions() == [4, 3, 2]
    assert queue.stored_kinds() == ["base", "digest", "version", "version", "version"]


def test_what_was_just_replaced_stays_for_a_while(queue):
    queue.run(fold=True)
    queue.client.delete("/documents/1")
    queue.run(fold=True)
    for _ in range(2):
        prune(queue.settings, queue.database, queue.artefacts)
    assert (queue.stored_kinds(), deletions(queue)) == (["base", "base", "digest"], ["1"])
    queue.prune()
    assert (queue.stored_kinds(), deletions(queue)) == (["base", "digest"], [])


def test_a_running_job_keeps_what_it_started_from(queue):
    queue.run(fold=True, skip=["digest"])
    queue.ask()
    training = queue.claim()
    queue.client.delete("/documents/1")
    queue.run(fold=True)
    queue.prune()
    assert (queue.stored_kinds(), deletions(queue)) == (["base", "base"], ["1"])
    queue.finish(training)
    queue.prune()
    assert (queue.stored_kinds(), deletions(queue)) == (["base", "version"], [])


def test_a_deleted_collection_takes_its_artefacts_and_no_others(queue):
    queue.train()
    sealed(queue.artefacts.folder / "1-foreign-0")
    queue.client.delete("/collections/default")
    queue.prune()
    assert queue.stored_kinds() == ["foreign"]


def test_old_jobs_are_forgotten(queue, monkeypatch):
    monkeypatch.setattr(jobs, "KEPT_OF_EACH_KIND", 2)
    queue.train(4)
    assert [job["version"] for job in queue.client.get("/jobs").json()["results"]] == [4, 3]
