"""Let a training wait for the pretrained encoder, whose signals the ranker can only learn then."""

import time

from linkwise.arrays import Ints
from linkwise.index.vectors import Encodings
from linkwise.store.jobs import JobKind, State, get_job, queue_job, unfinished_jobs
from linkwise.store.upkeep import hold_collection
from linkwise_worker.jobs.encode import INSTALMENT_SECONDS, current_encodings
from linkwise_worker.jobs.task import Task

_ENOUGH = 0.9
_POLL_SECONDS = 0.2
# A job that is running already may have started before most of the documents arrived.
_MOST_JOBS = 2


def await_encodings(task: Task, text_hashes: Ints) -> Encodings | None:
    """Encodings of nearly all these texts; None if the encoder is off, fails, or takes long."""
    if task.settings.encoder is None:
        return None
    deadline = time.monotonic() + INSTALMENT_SECONDS
    for _ in range(_MOST_JOBS):
        if encodings := _enough(task, text_hashes):
            return encodings
        task.report("encoding", 0.02)
        if not _see_encode_through(task, deadline):
            return None
    return _enough(task, text_hashes)


def _enough(task: Task, text_hashes: Ints) -> Encodings | None:
    encodings = current_encodings(task)
    if encodings is None or encodings.name != task.settings.encoder:
        return None
    return encodings if encodings.holds(text_hashes).mean() >= _ENOUGH else None


def _see_encode_through(task: Task, deadline: float) -> bool:
    """Whether the collection's encode job, queued here if need be, succeeded in time."""
    with task.database.writing() as connection:
        collection = hold_collection(connection, task.collection_id)
        if collection is None:
            return False
        unfinished = [
            j for j in unfinished_jobs(connection, collection.id) if j.kind == JobKind.ENCODE
        ]
        job = (
            unfinished[0]
            if unfinished
            else queue_job(connection, collection, JobKind.ENCODE, automatic=True)
        )
    # Its lane may be taken by another collection for hours.
    start_by = min(deadline, time.monotonic() + task.settings.lease_seconds)
    limits = {State.QUEUED: start_by, State.RUNNING: deadline}
    while time.monotonic() < limits.get(job.state, 0):
        time.sleep(_POLL_SECONDS)
        with task.database.reading() as connection:
            job = get_job(connection, job.id)
    return bool(job.state == State.SUCCEEDED)
