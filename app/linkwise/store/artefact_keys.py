"""The register of artefacts that this database has written, and which of them nothing needs."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from linkwise.store.database import Database, now
from linkwise.store.job_tables import artefact_keys, jobs, versions
from linkwise.store.jobs import State
from linkwise.store.tables import collections

_RUNNING = jobs.c.state == State.RUNNING
_NEEDED = sa.union_all(
    sa.select(versions.c.key),
    *(
        sa.select(column).where(column.is_not(None))
        for column in (
            collections.c.base_key,
            collections.c.digest_key,
            collections.c.encodings_key,
        )
    ),
    *(
        sa.select(column).where(_RUNNING, column.is_not(None))
        for column in (jobs.c.version_key, jobs.c.base_key, jobs.c.encodings_key)
    ),
)
_UPLOADING = sa.exists().where(_RUNNING, jobs.c.lease == artefact_keys.c.lease)
_UNUSED = sa.select(artefact_keys.c.key).where(artefact_keys.c.key.not_in(_NEEDED), ~_UPLOADING)


def enter_keys(connection: sa.Connection, keys: Iterable[str], lease: str) -> None:
    """While the lease lasts, the keys count as needed."""
    for key in keys:
        forget_key(connection, key)
        connection.execute(artefact_keys.insert().values(key=key, lease=lease))


def forget_key(connection: sa.Connection, key: str) -> None:
    connection.execute(artefact_keys.delete().where(artefact_keys.c.key == key))


def expired_keys(database: Database, grace_seconds: float) -> Sequence[str]:
    """Keys that have been unused for so long that no process can still be about to load them."""
    since = artefact_keys.c.unused_since
    with database.reading() as connection:
        unmarked = connection.scalars(_UNUSED.where(since.is_(None)).limit(1000)).all()
        expired = connection.scalars(_UNUSED.where(since < now() - grace_seconds)).all()
    if unmarked:
        with database.writing() as connection:
            marking = artefact_keys.update().where(artefact_keys.c.key.in_(unmarked))
            connection.execute(marking.values(unused_since=now()))
    return expired
