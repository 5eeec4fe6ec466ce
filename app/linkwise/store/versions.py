"""Trained versions. Numbers count up from 1 in each collection, and the newest is never pruned."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from linkwise.errors import GoneError, NotFoundError
from linkwise.store.collections import Collection
from linkwise.store.database import now
from linkwise.store.job_tables import versions
from linkwise.store.jobs import unfinished_jobs
from linkwise.store.search_settings import with_language

VersionRow = sa.Row[*tuple[Any, ...]]


def list_versions(connection: sa.Connection, collection_id: int) -> Sequence[VersionRow]:
    return connection.execute(_newest_first(collection_id)).all()


def newest_version(connection: sa.Connection, collection_id: int) -> VersionRow | None:
    return connection.execute(_newest_first(collection_id).limit(1)).first()


def remembered_training(connection: sa.Connection, collection_id: int) -> dict[str, Any]:
    """The settings of the last training that succeeded; the defaults before that."""
    newest = newest_version(connection, collection_id)
    return with_language(connection, collection_id, newest.training if newest else {})


def add_version(connection: sa.Connection, collection_id: int, **columns: Any) -> None:
    flags = {"pinned": False, "damaged": False}
    row = {"collection_id": collection_id, "created_at": now(), **flags, **columns}
    connection.execute(versions.insert().values(row))


def get_version(connection: sa.Connection, collection_id: int, number: int) -> VersionRow:
    newest = newest_version(connection, collection_id)
    if newest is None or not 1 <= number <= newest.number:
        raise NotFoundError(f"This collection has no version {number}.", code="version_not_found")
    version = connection.execute(versions.select().where(_is(collection_id, number))).first()
    if version is None:
        raise GoneError(
            f"Version {number} has been pruned. Pin a version to keep it.", code="version_pruned"
        )
    return version


def version_key(connection: sa.Connection, collection_id: int, number: int) -> str:
    key: str = get_version(connection, collection_id, number).key
    return key


def mark_version(connection: sa.Connection, collection_id: int, number: int, **flags: bool) -> None:
    """Set `pinned` or `damaged`."""
    connection.execute(versions.update().where(_is(collection_id, number)).values(flags))


def prune_versions(connection: sa.Connection, collection: Collection, keep: int) -> None:
    """Keep the newest `keep`, the pinned, the active, and any that a job is about to activate."""
    stored = list_versions(connection, collection.id)
    spared = {
        collection.version,
        *(job.version for job in unfinished_jobs(connection, collection.id)),
    }
    for version in stored[keep:]:
        if not version.pinned and version.number not in spared:
            connection.execute(versions.delete().where(_is(collection.id, version.number)))


def _newest_first(collection_id: int) -> sa.Select[*tuple[Any, ...]]:
    own = versions.c.collection_id == collection_id
    return versions.select().where(own).order_by(versions.c.number.desc())


def _is(collection_id: int, number: int) -> sa.ColumnElement[bool]:
    return (versions.c.collection_id == collection_id) & (versions.c.number == number)
