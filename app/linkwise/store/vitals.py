"""The figures that tell an operator whether each collection is being kept up."""

from dataclasses import dataclass

import sqlalchemy as sa

from linkwise.store.changes import count_changes
from linkwise.store.collections import Collection, list_collections
from linkwise.store.database import now
from linkwise.store.job_tables import jobs, versions
from linkwise.store.jobs import JobKind, State


@dataclass(frozen=True)
class Vitals:
    name: str
    documents: int
    links: int
    pending_documents: int
    untrained_documents: int
    model_version: int | None
    model_age_seconds: float | None
    last_training_failed: int
    oldest_queued_job_seconds: float
    jobs: dict[tuple[str, str], int]
    """By kind and state."""


def read_vitals(connection: sa.Connection) -> list[Vitals]:
    return [_vitals_of(connection, collection) for collection in list_collections(connection)]


def _vitals_of(connection: sa.Connection, collection: Collection) -> Vitals:
    model = connection.execute(
        sa.select(versions.c.revision, (now() - versions.c.created_at).label("age")).where(
            versions.c.collection_id == collection.id, versions.c.number == collection.version
        )
    ).first()
    own = jobs.c.collection_id == collection.id
    groups = connection.execute(
        sa.select(
            jobs.c.kind, jobs.c.state, sa.func.count(), now() - sa.func.min(jobs.c.created_at)
        )
        .where(own)
        .group_by(jobs.c.kind, jobs.c.state)
    ).all()
    last_training = connection.scalar(
        sa.select(jobs.c.state)
        .where(own, jobs.c.kind == JobKind.TRAIN, jobs.c.state.in_([State.SUCCEEDED, State.FAILED]))
        .order_by(jobs.c.id.desc())
        .limit(1)
    )
    return Vitals(
        name=collection.name,
        documents=collection.document_count,
        links=collection.link_count,
        pending_documents=count_changes(connection, collection.id, collection.base_revision)[0],
        untrained_documents=(
            count_changes(connection, collection.id, model.revision)[0]
            if model
            else collection.document_count
        ),
        model_version=collection.version,
        model_age_seconds=model.age if model else None,
        last_training_failed=int(last_training == State.FAILED),
        oldest_queued_job_seconds=max(
            (waited for _, state, _, waited in groups if state == State.QUEUED), default=0
        ),
        jobs={(kind, state): count for kind, state, count, _ in groups},
    )
