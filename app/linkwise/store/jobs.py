"""The queue of jobs, as those who ask for work see it. `leases` is the workers' side."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from linkwise.errors import NotFoundError
from linkwise.store.collections import Collection
from linkwise.store.database import now
from linkwise.store.job_tables import jobs, versions
from linkwise.store.tables import collections
from linkwise.store.workers import LIVE_WORKERS

JobRow = sa.Row[*tuple[Any, ...]]

KEPT_OF_EACH_KIND = 100
STALLED_SECONDS = 10


class JobKind(StrEnum):
    TRAIN = "train"
    ACTIVATE = "activate"
    MERGE = "fold"  # as the API and the stored jobs name it
    DIGEST = "digest"
    ENCODE = "encode"


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = jobs.c.state.in_([State.QUEUED, State.RUNNING])
_NOTES = sa.select(versions.c.summary["notes"]).where(
    jobs.c.kind == JobKind.TRAIN,
    versions.c.collection_id == jobs.c.collection_id,
    versions.c.number == jobs.c.version,
)
_WAITING_FOR = sa.case(
    (jobs.c.state != State.QUEUED, None),
    (LIVE_WORKERS.scalar_subquery() == 0, "worker"),
    (jobs.c.held_until > now(), "retry"),
    else_="turn",
)
_IS_SILENT = sa.func.coalesce(jobs.c.reported_at, 0) < now() - STALLED_SECONDS
_JOBS = sa.select(
    jobs,
    collections.c.name.label("collection"),
    _NOTES.label("notes"),
    _WAITING_FOR.label("waiting_for"),
    ((jobs.c.state == State.RUNNING) & _IS_SILENT).label("stalled"),
).join(collections)


def queue_job(
    connection: sa.Connection,
    collection: Collection,
    kind: JobKind,
    *,
    automatic: bool,
    **details: Any,
) -> JobRow:
    """The caller holds the collection's lock, so its jobs commit in the order of their ids."""
    insert = jobs.insert().values(
        collection_id=collection.id,
        kind=kind,
        automatic=automatic,
        state=State.QUEUED,
        created_at=now(),
        revision=collection.revision,
        **details,
    )
    job_id = connection.execute(insert.returning(jobs.c.id)).scalar_one()
    alike = sa.select(jobs.c.id).where(jobs.c.collection_id == collection.id, jobs.c.kind == kind)
    old = alike.order_by(jobs.c.id.desc()).offset(KEPT_OF_EACH_KIND)
    connection.execute(jobs.delete().where(jobs.c.id.in_(old), ~UNFINISHED))
    return get_job(connection, job_id)


def get_job(
    connection: sa.Connection,
    job_id: int,
    collection: str | None = None,
    allowed: Sequence[str] | None = None,
) -> JobRow:
    """The job, if it belongs to `collection` and to one of `allowed`, where those are given."""
    job = connection.execute(_JOBS.where(jobs.c.id == job_id)).first()
    is_allowed = job is not None and (allowed is None or job.collection in allowed)
    if job is None or not is_allowed or collection not in (None, job.collection):
        where = f" in collection {collection!r}" if collection else ""
        raise NotFoundError(f"There is no job {job_id}{where}.", code="job_not_found")
    return job


def list_jobs(
    connection: sa.Connection, collection_id: int, kinds: Iterable[JobKind], limit: int
) -> Sequence[JobRow]:
    """Newest first."""
    query = _JOBS.where(jobs.c.collection_id == collection_id, jobs.c.kind.in_(kinds))
    return connection.execute(query.order_by(jobs.c.id.desc()).limit(limit)).all()


def unfinished_jobs(connection: sa.Connection, collection_id: int) -> Sequence[JobRow]:
    query = _JOBS.where(jobs.c.collection_id == collection_id, UNFINISHED)
    return connection.execute(query.order_by(jobs.c.id)).all()


def cancel_jobs(
    connection: sa.Connection, doomed: Iterable[JobRow], reason: str | None = None
) -> None:
    """A running job loses its lease: it cannot publish, and its next heartbeat stops it."""
    update = jobs.update().where(jobs.c.id.in_([job.id for job in doomed]), UNFINISHED)
    connection.execute(
        update.values(state=State.CANCELLED, error=reason, lease=None, finished_at=now())
    )
