"""Asking for training and rollback, and reading how they went."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from linkwise.errors import ConflictError
from linkwise.models.settings import TrainingSettings
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import validate
from linkwise.services.steering.inputs import SearchSettings
from linkwise.store import jobs, versions
from linkwise.store.collections import Collection, get_collection, lock_collection
from linkwise.store.database import Database
from linkwise.store.jobs import JobKind, JobRow, State
from linkwise.store.search_settings import (
    read_search_settings,
    with_language,
    write_search_settings,
)
from linkwise.store.upkeep import is_training_paused
from linkwise.store.versions import VersionRow
from linkwise.store.workers import LIVE_WORKERS
from linkwise.text.languages import DEFAULT_LANGUAGE


class History(NamedTuple):
    versions: Sequence[VersionRow]
    active: int | None
    training_paused: bool


def request_training(database: Database, name: str, changes: object) -> JobRow:
    """Queues a training with the last settings, as `changes` alter them.

    A request that equals the last one, which is still waiting, shares its job.
    """
    with database.writing() as connection:
        collection = lock_collection(connection, name)
        unfinished = jobs.unfinished_jobs(connection, collection.id)
        asked = [job for job in unfinished if not job.automatic]
        last = with_language(
            connection, collection.id, _last_settings(connection, collection, asked)
        )
        wanted = validate(TrainingSettings, _changed(last, changes)).as_stored()
        if collection.document_count == 0:
            raise ConflictError(
                f"Collection {name!r} has no documents to train on.", code="collection_empty"
            )
        _set_language(connection, collection, wanted.get("language"))
        if asked and (asked[-1].state, asked[-1].training) == (State.QUEUED, wanted):
            return asked[-1]
        job = jobs.queue_job(
            connection, collection, JobKind.TRAIN, automatic=False, training=wanted
        )
        unasked = [other for other in unfinished if other.automatic and other.kind == JobKind.TRAIN]
        jobs.cancel_jobs(connection, unasked, f"Superseded by job {job.id}.")
        return job


def _set_language(connection: sa.Connection, collection: Collection, language: str | None) -> None:
    stored = read_search_settings(connection, collection.id) | {
        "language": language or DEFAULT_LANGUAGE
    }
    write_search_settings(connection, collection, SearchSettings.model_validate(stored).as_stored())


def _last_settings(
    connection: sa.Connection, collection: Collection, asked: Sequence[JobRow]
) -> dict[str, Any]:
    """Those that will be in use once the unfinished jobs in `asked` have succeeded."""
    if asked and asked[-1].kind == JobKind.TRAIN:
        return dict(asked[-1].training)
    if asked:
        rolled_back_to = asked[-1].version
    else:
        rolled_back_to = is_training_paused(connection, collection.id) and collection.version
    if rolled_back_to:
        return dict(versions.get_version(connection, collection.id, rolled_back_to).training)
    return versions.remembered_training(connection, collection.id)


def _changed(last: dict[str, Any], changes: object) -> object:
    """`models` names all that are to be trained, so only each one's own settings are merged.

    What has the wrong shape is passed on, for validation to name.
    """
    if not isinstance(changes, dict):
        return changes
    if isinstance(models := changes.get("models"), dict):
        before = last.get("models", {})
        merged = {
            name: {} if given is None else _merged(before.get(name, {}), given)
            for name, given in models.items()
        }
        changes = changes | {"models": merged}
    return last | changes


def _merged(last: dict[str, Any], changes: object) -> object:
    return last | changes if isinstance(changes, dict) else changes


def request_activation(database: Database, name: str, number: int) -> JobRow:
    """Earlier trainings and rollbacks are cancelled, since they would undo this one."""
    with database.writing() as connection:
        collection = lock_collection(connection, name)
        key = versions.version_key(connection, collection.id, number)
        _roll_language_back(connection, collection, number)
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


def _roll_language_back(connection: sa.Connection, collection: Collection, number: int) -> None:
    """To that version's, unless the owner has chosen another since the active one was trained."""
    trained = {
        version.number: version.training.get("language", DEFAULT_LANGUAGE)
        for version in versions.list_versions(connection, collection.id)
    }
    chosen = read_search_settings(connection, collection.id).get("language", DEFAULT_LANGUAGE)
    if chosen == trained.get(collection.version):
        _set_language(connection, collection, trained[number])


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
