"""Let one job wait for another of its collection."""

import time
from collections.abc import Callable

from linkwise.store.jobs import JobKind, State, get_job, queue_job, unfinished_jobs
from linkwise.store.upkeep import hold_collection
from linkwise_worker.jobs.task import Task

_POLL_SECONDS = 0.2


def await_job(task: Task, kind: JobKind, is_wanted: Callable[[], bool]) -> bool:
    """Whether the job of that kind, queued here if need be, succeeded while it was wanted."""
    with task.database.writing() as connection:
        collection = hold_collection(connection, task.collection_id)
        if collection is None:
            return False
        unfinished = [job for job in unfinished_jobs(connection, collection.id) if job.kind == kind]
        job = (
            unfinished[0] if unfinished else queue_job(connection, collection, kind, automatic=True)
        )
    # Its lane may be taken by another collection for hours.
    start_by = time.monotonic() + task.settings.lease_seconds
    while is_wanted() and (
        job.state == State.RUNNING or (job.state == State.QUEUED and time.monotonic() < start_by)
    ):
        time.sleep(_POLL_SECONDS)
        with task.database.reading() as connection:
            job = get_job(connection, job.id)
    return bool(job.state == State.SUCCEEDED)
