"""A training beside a fold of the same collection."""

from types import SimpleNamespace

import pytest

from linkwise.store.jobs import JobKind
from linkwise_worker.jobs import training_input
from linkwise_worker.jobs.fold import fold
from linkwise_worker.jobs.train import train
from linkwise_worker.loop.triggers import Triggers

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture
def running_fold(queue, monkeypatch):
    monkeypatch.setattr(training_input, "FEWEST_TO_AWAIT", 100)
    queue.configure(quiet_seconds=0)
    queue.ask(body={"models": {"geld": {"dimensions": 8}}})
    Triggers(queue.settings, queue.database).queue_due_jobs()
    job = queue.claim("indexing")
    assert job.kind == JobKind.FOLD
    return job


def train_while(queue, monkeypatch, meanwhile):
    """Each pause in the wait lets one step happen. Returns the documents that were trained on."""
    monkeypatch.setattr(training_input, "time", SimpleNamespace(sleep=lambda _: meanwhile.pop(0)()))
    job = queue.claim()
    queue.finish(job, train)
    assert (queue.job(job.id, "state", "error"), meanwhile) == (("succeeded", None), [])
    return queue.models()["results"][0]["documents"]


def test_it_takes_the_folds_base_and_builds_none(queue, running_fold, monkeypatch):
    monkeypatch.delattr(training_input, "searchable_base")
    steps = [lambda: None, lambda: queue.finish(running_fold, fold)]
    assert train_while(queue, monkeypatch, steps) == 100
    assert queue.client.get("/search?q=text").json()["total"] == 100


def test_a_write_ends_the_wait(queue, running_fold, monkeypatch):
    assert train_while(queue, monkeypatch, [lambda: queue.write([100])]) == 101


def test_a_failed_fold_ends_the_wait(queue, running_fold, monkeypatch):
    steps = [lambda: queue.finish(running_fold, lambda task: 1 / 0)]
    assert train_while(queue, monkeypatch, steps) == 100
