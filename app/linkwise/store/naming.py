"""What documents are called, and which links still wait for a name."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sqlalchemy as sa
from orjson import loads

from linkwise.store.bulk import BATCH, among, owned
from linkwise.store.tables import backlinks, documents


class Named(NamedTuple):
    id: str
    title: str
    aliases: list[str]


def named_since(connection: sa.Connection, collection_id: int, revision: int) -> Iterator[Named]:
    """The documents written after `revision`. No cursor stays open between reads."""
    key = (documents.c.revision, documents.c.id)
    columns = sa.select(*key, documents.c.title, documents.c.aliases)
    first = columns.where(owned(documents, collection_id)).order_by(*key).limit(BATCH)
    page = first.where(documents.c.revision > revision)
    while rows := connection.execute(page).all():
        yield from (Named(id, title, loads(aliases)) for _, id, title, aliases in rows)
        page = first.where(sa.tuple_(*key) > tuple(rows[-1][:2]))


def read_named(connection: sa.Connection, collection_id: int, ids: Iterable[str]) -> list[Named]:
    wanted = sa.select(documents.c.id, documents.c.title, documents.c.aliases).where(
        owned(documents, collection_id), among(connection, documents.c.id, ids)
    )
    return [Named(id, title, loads(aliases)) for id, title, aliases in connection.execute(wanted)]


_ANY_BETWEEN = (
    sa.select(backlinks.c.id)
    .where(
        owned(backlinks, sa.bindparam("collection_id", type_=sa.Integer)),
        backlinks.c.name >= sa.bindparam("first"),
        backlinks.c.name < sa.bindparam("end"),
    )
    .limit(1)
)


def any_link_starts_with(connection: sa.Connection, collection_id: int, prefix: str) -> bool:
    end = prefix[:-1] + chr(ord(prefix[-1]) + 1)
    values = {"collection_id": collection_id, "first": prefix, "end": end}
    return connection.scalar(_ANY_BETWEEN, values) is not None


def links_to(
    connection: sa.Connection, collection_id: int, names: Iterable[str]
) -> list[tuple[str, str]]:
    """(name, source) of each link to one of these names, as written."""
    wanted = sa.select(backlinks.c.name, backlinks.c.id).where(
        owned(backlinks, collection_id), among(connection, backlinks.c.name, names)
    )
    return [(name, source) for name, source in connection.execute(wanted)]
