import pytest

from linkwise.errors import TrainingError
from linkwise.store.damage import report_damage
from linkwise.store.job_tables import jobs, upkeep, versions
from linkwise.store.tables import collections
from linkwise_worker.jobs.task import Products
from linkwise_worker.loop.triggers import PATIENCE_SECONDS, Triggers

# The rules are the same on both databases, and every other test of jobs runs their queries.
pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def age(queue, column, seconds):
    with queue.database.writing() as connection:
        connection.execute(column.table.update().values({column: column - seconds}))


def trigger(queue, **changes):
    settings = queue.settings.model_copy(update={"quiet_seconds": 0, **changes})
    Triggers(settings, queue.database).queue_due_jobs()
    return queue.client.get("/jobs?kind=all").json()["results"]


@pytest.mark.parametrize("backlog", [{"backlog_documents": 505}, {"backlog_bytes": 5050}])
def test_a_load_is_folded_at_a_fifth_of_the_backlog(queue, backlog):
    queue.configure(**backlog)
    assert queue.run() == []
    queue.write([100])
    assert queue.run() == ["fold", "digest"]
    assert queue.collection.base_revision == queue.collection.revision


def test_a_few_edits_wait_for_more_or_for_time_to_pass(queue):
    assert queue.run(quiet=True) == ["fold", "digest"]
    queue.write([0], text="edited")
    assert queue.run(quiet=True) == []
    queue.write([1], text="edited")
    assert queue.run() == []
    assert queue.run(quiet=True) == ["fold"]
    queue.write([2, 3, 4], text="edited")
    assert queue.run(quiet=True) == ["fold", "digest"]
    queue.write([5], text="edited")
    age(queue, upkeep.c.base_at, PATIENCE_SECONDS)
    assert queue.run() == ["fold"]


def test_training_waits_for_a_pause_and_for_enough_change_and_keeps_its_settings(queue):
    queue.configure(auto_train=True)
    assert queue.run() == []
    assert queue.run(quiet=True) == ["train", "digest"]
    queue.ask(body={"language": "french"})
    queue.run()
    queue.write(range(19), text="edited")
    assert "train" not in queue.run(quiet=True)
    queue.write([19], text="edited")
    assert "train" not in queue.run()
    assert "train" in queue.run(quiet=True)
    newest = queue.models()["results"][0]
    assert (newest["version"], newest["settings"]["language"]) == (3, "french")


def test_a_first_load_that_never_pauses_is_trained_in_the_end(queue):
    queue.configure(auto_train=True)
    age(queue, collections.c.created_at, PATIENCE_SECONDS)
    assert queue.run() == ["fold", "digest"]
    age(queue, jobs.c.created_at, PATIENCE_SECONDS)
    assert queue.run() == ["train", "digest"]


def test_an_old_model_is_retrained_after_any_change_even_if_writes_never_pause(queue):
    queue.configure(auto_train=True)
    queue.train()
    age(queue, versions.c.created_at, queue.settings.max_model_age_seconds)
    assert queue.run() == []
    queue.write([0], text="edited")
    assert queue.run() == ["train", "digest"]


def test_deletions_count_after_their_records_are_pruned(queue):
    queue.train()
    queue.client.post("/delete-documents", json={"ids": list(range(30))}).raise_for_status()
    queue.run(quiet=True)
    queue.prune()
    assert queue.collection.pruned_revision == 2
    queue.configure(auto_train=True)
    assert "train" in queue.run(quiet=True)


def test_a_rollback_pauses_training_but_not_indexing(queue):
    queue.configure(auto_train=True)
    queue.train(2)
    queue.ask("/models/1/activate")
    queue.write(range(100), text="edited")
    assert queue.run(quiet=True) == ["activate", "digest"]
    queue.write(range(100), text="again")
    assert queue.run(quiet=True) == ["fold", "digest"]
    queue.client.delete(f"/jobs/{queue.ask()}")
    queue.write(range(100), text="after a cancelled training")
    assert queue.run(quiet=True) == ["fold", "digest"]
    assert queue.models()["training_paused"]
    queue.train()
    queue.write(range(100), text="once more")
    assert "train" in queue.run(quiet=True)


def test_an_automatic_training_gives_way_to_a_request_and_stays_cancelled(queue):
    queue.configure(auto_train=True)
    trigger(queue)
    automatic = queue.claim()
    requested = queue.ask()
    assert queue.job(automatic.id, "state", "automatic") == ("cancelled", True)
    queue.client.delete(f"/jobs/{requested}")
    assert "train" not in queue.run(quiet=True)
    queue.write([100])
    assert "train" in queue.run(quiet=True)


def test_failures_are_tried_again_ever_later(queue):
    def fail(_):
        raise TrainingError("No.")

    queue.configure(auto_train=True)
    trainings = []
    for _ in range(4):
        trainings.append(queue.run({"train": fail}, quiet=True, check=False).count("train"))
        age(queue, jobs.c.finished_at, 1.05 * queue.settings.lease_seconds)
    assert trainings == [1, 1, 0, 1]
    assert (
        'linkwise_last_training_failed{collection="default"} 1' in queue.client.get("/metrics").text
    )


def test_several_workers_queue_a_job_once(queue):
    for _ in range(2):
        listed = trigger(queue, auto_train=True)
    assert sorted(job["kind"] for job in listed) == ["fold", "train"]


def test_encodings_follow_writes_and_the_setting_and_a_fold_picks_them_up(queue):
    queue.train()
    queue.configure(encoder="one")
    assert queue.run() == ["encode", "fold"]
    queue.write([0], text="edited")
    assert queue.run() == []
    assert queue.run({"encode": lambda _: Products()}, quiet=True) == ["encode"]
    queue.configure(encoder="two")
    assert queue.run() == ["encode", "fold"]
    queue.configure(encoder=None)
    queue.write([1], text="edited")
    assert queue.run(fold=True) == ["fold"]
    queue.configure(encoder="two")
    assert queue.run() == ["fold"]


def test_encoding_goes_on_until_its_last_instalment(queue):
    instalments = iter([True, True, False])
    queue.configure(encoder="one")
    done = queue.run({"encode": lambda _: Products(has_more=next(instalments))})
    assert done == ["encode"] * 3


@pytest.mark.parametrize(
    ("part", "kind"), [("base", "fold"), ("digest", "digest"), ("encodings", "encode")]
)
def test_a_lost_artefact_is_made_again(queue, part, kind):
    queue.configure(encoder="one")
    queue.train()
    lost = getattr(queue.collection, f"{part}_key")
    report_damage(queue.database, queue.collection.id, lost)
    assert kind in queue.run()
    assert getattr(queue.collection, f"{part}_key") not in (None, lost)
    assert queue.models()["active"] == 1
