"""Scoped keys. Only a key's digest is stored, and its limits never change."""

from typing import Any, Literal, NamedTuple

import orjson
import sqlalchemy as sa

from linkwise.store.database import Database, now
from linkwise.store.tables import access_keys


class StoredKey(NamedTuple):
    id: str
    name: str
    role: str
    collections: list[str] | None
    filter: dict[str, Any] | None
    fields: list[str] | None
    expires_at: float | None
    created_at: float
    suspended: bool = False
    expired: bool = False


_ALL = sa.select(*(access_keys.c[name] for name in StoredKey._fields[:-1]), now())
_STANDING = sa.select(access_keys.c.expires_at - now(), access_keys.c.suspended).where(
    access_keys.c.digest == sa.bindparam("digest")
)


def key_state(database: Database, digest: str) -> Literal["valid", "expired", "suspended"] | None:
    """A key's state, or None if there is no such key. Cheap enough to precede every request."""
    for seconds_left, suspended in database.fetch_rows(_STANDING, digest=digest):
        if seconds_left is not None and seconds_left <= 0:
            return "expired"
        return "suspended" if suspended else "valid"
    return None


def find_key(connection: sa.Connection, digest: str) -> StoredKey | None:
    row = connection.execute(_ALL.where(access_keys.c.digest == digest)).first()
    return None if row is None else _decode(row)


def list_keys(connection: sa.Connection) -> list[StoredKey]:
    newest_first = _ALL.order_by(access_keys.c.created_at.desc(), access_keys.c.id)
    return list(map(_decode, connection.execute(newest_first)))


def insert_key(connection: sa.Connection, digest: str, key: StoredKey) -> None:
    columns = key._asdict() | {"digest": digest}
    del columns["expired"]
    for name in ("collections", "filter", "fields"):
        columns[name] = orjson.dumps(columns[name]).decode()
    connection.execute(access_keys.insert().values(columns))


def set_suspended(connection: sa.Connection, id: str, *, suspended: bool) -> StoredKey | None:
    """Suspends or enables a key, and returns it. None if there is no such key."""
    connection.execute(
        access_keys.update().where(access_keys.c.id == id).values(suspended=suspended)
    )
    row = connection.execute(_ALL.where(access_keys.c.id == id)).first()
    return None if row is None else _decode(row)


def suspend_all(connection: sa.Connection) -> None:
    connection.execute(access_keys.update().values(suspended=True))


def delete_key(connection: sa.Connection, id: str) -> bool:
    return bool(connection.execute(access_keys.delete().where(access_keys.c.id == id)).rowcount)


def _decode(row: sa.Row[*tuple[Any, ...]]) -> StoredKey:
    id, name, role, *limits, expires_at, created_at, suspended, time = row
    expired = expires_at is not None and expires_at <= time
    collections, filter, fields = map(orjson.loads, limits)
    return StoredKey(
        id, name, role, collections, filter, fields, expires_at, created_at, suspended, expired
    )
