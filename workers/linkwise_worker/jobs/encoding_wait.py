"""Let a training wait for the pretrained encoder, whose signals the ranker can only learn then."""

import time

from linkwise.arrays import Ints
from linkwise.index.vectors import Encodings
from linkwise.store.jobs import JobKind
from linkwise_worker.jobs.encode import INSTALMENT_SECONDS, current_encodings
from linkwise_worker.jobs.task import Task
from linkwise_worker.jobs.waiting import await_job

_ENOUGH = 0.9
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
        if not await_job(task, JobKind.ENCODE, lambda: time.monotonic() < deadline):
            return None
    return _enough(task, text_hashes)


def _enough(task: Task, text_hashes: Ints) -> Encodings | None:
    encodings = current_encodings(task)
    if encodings is None or encodings.name != task.settings.encoder:
        return None
    return encodings if encodings.holds(text_hashes).mean() >= _ENOUGH else None
