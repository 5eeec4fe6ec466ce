"""Copying every row from one database to another, of either kind."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from linkwise.errors import ConflictError
from linkwise.store.artefacts import new_key
from linkwise.store.database import now
from linkwise.store.engines import not_migrated
from linkwise.store.job_tables import artefact_keys, jobs, upkeep, versions, workers
from linkwise.store.jobs import UNFINISHED, State
from linkwise.store.revisions import is_current
from linkwise.store.tables import access_keys, collections, query_counts, schema

BATCH_ROWS = 500  # of texts up to 2 MB each
_WRITTEN = collections.c.revision + collections.c.settings_revision > 0
_KEY_COLUMNS = (
    (versions.c.collection_id, versions.c.key),
    (collections.c.id, collections.c.version_key),
    (collections.c.id, collections.c.encodings_key),
    (jobs.c.collection_id, jobs.c.version_key),
)


class Kept(NamedTuple):
    """An artefact that a copy takes along."""

    collection_id: int
    kind: str
    key: str
    new_key: str
    """Were keys shared, a copy beside the original would prune the original's artefacts."""


def require_empty(connection: sa.Connection) -> None:
    written = sa.select(collections.c.id).where(_WRITTEN)
    if connection.scalar(written) or connection.scalar(sa.select(access_keys.c.id)):
        raise ConflictError(
            "The database already holds documents, settings or keys. Restore into a new one."
        )


def artefacts_to_keep(connection: sa.Connection) -> Sequence[Kept]:
    """Versions and encodings. Indexes and digests are left to the worker to make again."""
    if not is_current(connection):
        raise not_migrated()
    encodings = collections.c.encodings_key
    query = sa.union_all(
        sa.select(versions.c.collection_id, sa.literal("version"), versions.c.key),
        sa.select(collections.c.id, sa.literal("encodings"), encodings).where(
            encodings.is_not(None)
        ),
    )
    return [Kept(id, kind, key, new_key(id, kind)) for id, kind, key in connection.execute(query)]


def copy_rows(source: sa.Connection, target: sa.Connection, kept: Sequence[Kept]) -> None:
    target.execute(collections.delete().where(~_WRITTEN))
    require_empty(target)
    for table in schema.sorted_tables:
        # A backup would keep people's queries for longer than `log_days`.
        if table not in (artefact_keys, workers, query_counts):
            _copy_table(source, target, table)
    for item in kept:
        target.execute(artefact_keys.insert().values(key=item.new_key))
        for owner, column in _KEY_COLUMNS:
            update = column.table.update().where(owner == item.collection_id, column == item.key)
            target.execute(update.values({column: item.new_key}))
    target.execute(collections.update().values(base_key=None, digest_key=None, restored_at=now()))
    target.execute(upkeep.update().values(digest_at=None))
    waiting = {"state": State.QUEUED, "lease": None, "held_until": 0, "stage": None, "progress": 0}
    target.execute(jobs.update().where(UNFINISHED).values(waiting))
    _reserve_ids(target)


def _copy_table(source: sa.Connection, target: sa.Connection, table: sa.Table) -> None:
    """Page by primary key, which keeps memory flat on both databases."""
    key = list(table.primary_key)
    first = page = table.select().order_by(*key).limit(BATCH_ROWS)
    while rows := source.execute(page).mappings().all():
        target.execute(table.insert(), [dict(row) for row in rows])
        last = (sa.literal(rows[-1][column], column.type) for column in key)
        page = first.where(sa.tuple_(*key) > sa.tuple_(*last))


def _reserve_ids(connection: sa.Connection) -> None:
    """SQLite counts on from the highest id by itself."""
    if connection.dialect.name == "postgresql":
        for table in (collections, jobs):
            sequence = sa.func.pg_get_serial_sequence(table.name, "id")
            highest = sa.func.greatest(sa.func.max(table.c.id), sa.func.nextval(sequence))
            connection.execute(sa.select(sa.func.setval(sequence, highest)))
