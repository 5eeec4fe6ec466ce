"""Asking for training and rollback, and reading how they went."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from linkwise.errors import ConflictError
from linkwise.models.settings import TrainingSettings
from linkwise.services.backend import Backend
from linkwise.store import jobs, versions
from linkwise.store.collections import get_collection, lock_collection
from linkwise.store.database import Database
from linkwise.store.jobs import JobKind, JobRow, State
from linkwise.store.upkeep import is_training_paused
from linkwise.store.versions import VersionRow
from linkwise.store.workers import LIVE_WORKERS


class History(NamedTuple):
    versions: Sequence[VersionRow]
    active: int | None
    training_paused: bool


def request_training(database: Database, name: str, training: TrainingSettings) -> JobRow:
    """A request that equals the last one, which is still waiting, shares its job."""
    wanted = training.model_dump(mode="json")
    with database.writing() as connection:
        collection = lock_collection(connection, name)
        if collection.document_count == 0:
            raise ConflictError(
                f"Collection {name!r} has no documents to train on.", code="collection_empty"
            )
        unfinished = jobs.unfinished_jobs(connection, collection.id)
        asked = [job for job in unfinished if not job.automatic]
        if asked and (asked[-1].state, asked[-1].training) == (State.QUEUED, wanted):
            return asked[-1]
        job = jobs.queue_job(
            connection, collection, JobKind.TRAIN, automatic=False, training=wanted
        )
        unasked = [other for other in unfinished if other.automatic and other.kind == JobKind.TRAIN]
        jobs.cancel_jobs(connection, unasked, f"Superseded by job {job.id}.")
        return job


def request_activation(database: Database, name: str, number: int) -> JobRow:
    """Earlier trainings and rollbacks are cancelled, since they would undo this one."""
    with database.writing() as connection:
        collection = lock_collection(connection, name)
        key = versions.version_key(connection, collection.id, number)
        unfinished = jobs.unfinished_jobs(connection, collection.id)
        job = jobs.queue_job(
            connection,
            collection,
            JobKind.ACTIVATE,
            automatic=False,
            version=number,
            version_key=key,
        )
        undoing = [other for other in unfinished if other.kind in (JobKind.TRAIN, JobKind.ACTIVATE)]
        jobs.cancel_jobs(connection, undoing, f"Superseded by job {job.id}.")
        return job


def list_jobs(
    database: Database, name: str, kinds: Iterable[JobKind], limit: int
) -> Sequence[JobRow]:
    with database.reading() as connection:
        return jobs.list_jobs(connection, get_collection(connection, name).id, kinds, limit)


def count_workers(database: Database) -> int:
    with database.reading() as connection:
        return connection.execute(LIVE_WORKERS).scalar_one()


def read_job(backend: Backend, name: str | None, job_id: int) -> JobRow:
    with backend.database.reading() as connection:
        return jobs.get_job(connection, job_id, name, backend.caller.collections)


def cancel_job(backend: Backend, name: str | None, job_id: int) -> JobRow:
    with backend.database.writing() as connection:
        job = jobs.get_job(connection, job_id, name, backend.caller.collections)
        jobs.cancel_jobs(connection, [job])
        job = jobs.get_job(connection, job_id)
    if job.state != State.CANCELLED:
        raise ConflictError(f"Job {job_id} has already {job.state}.", code="job_finished")
    return job


def read_history(database: Database, name: str) -> History:
    with database.reading() as connection:
        collection = get_collection(connection, name)
        return History(
            versions.list_versions(connection, collection.id),
            collection.version,
            is_training_paused(connection, collection.id),
        )


def pin_version(
    database: Database, name: str, number: int, *, pinned: bool
) -> tuple[VersionRow, bool]:
    """Returns the version, and whether it is the active one."""
    with database.writing() as connection:
        collection = lock_collection(connection, name)
        versions.mark_version(connection, collection.id, number, pinned=pinned)
        return versions.get_version(connection, collection.id, number), collection.version == number
