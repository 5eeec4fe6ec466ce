"""How a worker takes a job, keeps it, and gives it up.

Each attempt gets a new random lease. Every later write is conditional on that lease, so a worker
that was paused, cancelled or cut off can change nothing when it comes back.
"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from linkwise.store.collections import find_collection
from linkwise.store.database import Database, now
from linkwise.store.job_tables import jobs
from linkwise.store.jobs import UNFINISHED, JobKind, JobRow, State

MAX_ATTEMPTS = 3
RETRY_SECONDS = 1.0

# A worker runs one job of each lane at a time, so that a long training delays no re-indexing.
LANES = {
    "training": (JobKind.TRAIN,),
    "indexing": (JobKind.ACTIVATE, JobKind.MERGE),
    "digesting": (JobKind.DIGEST,),
    "encoding": (JobKind.ENCODE,),
}


def claim_job(
    database: Database, kinds: Sequence[JobKind], lease: str, seconds: float
) -> JobRow | None:
    """Start the oldest job of a lane, unless an earlier one of its collection is unfinished."""
    earlier = jobs.alias("earlier")
    blocked = sa.exists().where(
        earlier.c.collection_id == jobs.c.collection_id,
        earlier.c.id < jobs.c.id,
        earlier.c.state.in_([State.QUEUED, State.RUNNING]),
        # Whatever was asked for after a rollback also takes effect after it.
        earlier.c.kind.in_([*kinds, JobKind.ACTIVATE]),
    )
    ready = (jobs.c.state == State.QUEUED) & jobs.c.kind.in_(kinds) & (jobs.c.held_until <= now())
    oldest = jobs.select().where(ready, ~blocked).order_by(jobs.c.automatic, jobs.c.id).limit(1)
    with database.reading() as connection:  # an idle worker takes no write lock
        if connection.execute(oldest).first() is None:
            return None
    with database.writing() as connection:
        job = connection.execute(oldest.with_for_update(skip_locked=True)).first()
        collection = find_collection(connection, job.collection_id) if job else None
        if job is None or collection is None:
            return None
        start = jobs.update().values(
            state=State.RUNNING,
            stage="starting",
            progress=0,
            attempts=job.attempts + 1,
            started_at=now(),
            reported_at=now(),
            lease=lease,
            held_until=now() + seconds,
            revision=collection.revision,
            base_revision=collection.base_revision,
            version_key=job.version_key if job.kind == JobKind.ACTIVATE else collection.version_key,
            base_key=collection.base_key,
            encodings_key=collection.encodings_key,
        )
        return connection.execute(start.where(jobs.c.id == job.id).returning(jobs)).one()


def leased_job(connection: sa.Connection, lease: str) -> JobRow | None:
    return connection.execute(jobs.select().where(_held(lease))).first()


def renew_lease(
    connection: sa.Connection, lease: str, seconds: float, stage: str, progress: float
) -> bool:
    """False once the lease is lost, or the job has ended."""
    report = {"stage": stage, "progress": progress, "reported_at": now()}
    return _update(connection, lease, held_until=now() + seconds, **report)


def finish_job(connection: sa.Connection, lease: str, version: int | None) -> bool:
    """The fence of a publishing transaction: if this is False, it must change nothing."""
    outcome = {"version": version, "stage": "done", "progress": 1, "error": None}
    return _end(connection, lease, State.SUCCEEDED, **outcome)


def drop_job(connection: sa.Connection, lease: str, reason: str) -> None:
    _end(connection, lease, State.CANCELLED, error=reason)


def fail_attempt(connection: sa.Connection, lease: str, error: str, *, retry: bool) -> None:
    job = leased_job(connection, lease)
    if job is None:
        return
    if retry and job.attempts < MAX_ATTEMPTS:
        _requeue(connection, lease, error=error, held_until=now() + RETRY_SECONDS * job.attempts**2)
    else:
        _end(connection, lease, State.FAILED, error=error)


def hand_back(connection: sa.Connection, lease: str) -> None:
    """Queue the job again, for a worker that is shutting down. The attempt does not count."""
    _requeue(connection, lease, attempts=jobs.c.attempts - 1, held_until=0)


def release_expired(database: Database) -> None:
    expired = sa.select(jobs.c.lease).where(
        jobs.c.state == State.RUNNING, jobs.c.held_until < now()
    )
    with database.reading() as connection:
        if connection.scalar(expired) is None:
            return
    with database.writing() as connection:
        for lease in connection.scalars(expired.with_for_update(skip_locked=True)).all():
            fail_attempt(connection, lease, "The worker stopped answering.", retry=True)


def _requeue(connection: sa.Connection, lease: str, **columns: Any) -> None:
    _update(connection, lease, state=State.QUEUED, lease=None, stage=None, progress=0, **columns)


def _end(connection: sa.Connection, lease: str, state: State, **columns: Any) -> bool:
    return _update(connection, lease, state=state, lease=None, finished_at=now(), **columns)


def _update(connection: sa.Connection, lease: str, /, **columns: Any) -> bool:
    return connection.execute(jobs.update().where(_held(lease)).values(columns)).rowcount == 1


def _held(lease: str) -> sa.ColumnElement[bool]:
    return UNFINISHED & (jobs.c.lease == lease)
