"""Collections: the row that every read checks first and every write locks first."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from linkwise.errors import NotFoundError, UnauthorisedError
from linkwise.store.database import Database, now
from linkwise.store.tables import CONTENTS, access_keys, collections

DEFAULT_COLLECTION = "default"


@dataclass(frozen=True, slots=True)
class Collection:
    """A row of `tables.collections`."""

    id: int
    name: str
    created_at: float
    revision: int
    written_at: float
    pruned_revision: int
    version: int | None
    version_key: str | None
    base_key: str | None
    base_revision: int
    digest_key: str | None
    encodings_key: str | None
    document_count: int
    link_count: int
    settings_revision: int
    indexing_revision: int


_ALL = sa.select(*(collections.c[field.name] for field in fields(Collection)))
_BY_NAME = _ALL.where(collections.c.name == sa.bindparam("name"))
_LOCKED_BY_NAME = _BY_NAME.with_for_update(key_share=True)
_BY_NAME_WITH_KEY = _BY_NAME.add_columns(
    sa.exists().where(
        access_keys.c.digest == sa.bindparam("digest"),
        access_keys.c.expires_at.is_(None) | (access_keys.c.expires_at > now()),
        ~access_keys.c.suspended,
    )
)


def _found(row: Sequence[Any] | None, name: str) -> Collection:
    if row is None:
        raise NotFoundError(f"There is no collection {name!r}", code="collection_not_found")
    return Collection(*row)


def get_collection(connection: sa.Connection, name: str) -> Collection:
    return _found(connection.execute(_BY_NAME, {"name": name}).first(), name)


def read_collection(database: Database, name: str, key_digest: str | None = None) -> Collection:
    """`get_collection` without a transaction: cheap enough to precede every query.

    The same round trip checks that the caller's key still holds.
    """
    return database.remembered((name, key_digest), partial(_read, database, name, key_digest))


def _read(database: Database, name: str, key_digest: str | None) -> Collection:
    if key_digest is not None:
        for *row, holds in database.fetch_rows(_BY_NAME_WITH_KEY, digest=key_digest, name=name):
            if not holds:
                raise UnauthorisedError("The key has expired, is suspended, or has been revoked")
            return Collection(*row)
        return _found(None, name)
    return _found(next(iter(database.fetch_rows(_BY_NAME, name=name)), None), name)


def find_collection(connection: sa.Connection, collection_id: int) -> Collection | None:
    row = connection.execute(_ALL.where(collections.c.id == collection_id)).first()
    return None if row is None else Collection(*row)


def list_collections(connection: sa.Connection) -> list[Collection]:
    found = [Collection(*row) for row in connection.execute(_ALL)]
    return sorted(found, key=lambda collection: collection.name)


def lock_collection(connection: sa.Connection, name: str, *, create: bool = False) -> Collection:
    """Wait for the collection's other writers, and hold them off until this transaction ends.

    A writer calls this first. Revisions then commit in order, so a reader that has seen one
    has seen every earlier one.
    """
    while True:
        row = connection.execute(_LOCKED_BY_NAME, {"name": name}).first()
        if row is not None or not (create or name == DEFAULT_COLLECTION):
            return _found(row, name)
        _create(connection, name)


def delete_collection(connection: sa.Connection, name: str) -> Collection:
    """Remove the collection and every row that it owns. `default` comes back, empty."""
    collection = lock_collection(connection, name)
    for table in CONTENTS:
        connection.execute(table.delete().where(table.c.collection_id == collection.id))
    connection.execute(collections.delete().where(collections.c.id == collection.id))
    if name == DEFAULT_COLLECTION:
        _create(connection, name)
    return collection


def _create(connection: sa.Connection, name: str) -> None:
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    connection.execute(
        insert(collections).values(name=name, created_at=now()).on_conflict_do_nothing()
    )
