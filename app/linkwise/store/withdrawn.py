"""Withdrawn documents, and the verdicts that have one at either end.

They lie in tables of their own, so no query of `documents` can show one by mistake.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import orjson
import sqlalchemy as sa

from linkwise.store.bulk import BATCH, among, delete_rows, insert_rows, owned
from linkwise.store.documents import Document
from linkwise.store.tables import withdrawn, withdrawn_verdicts


class KeptVerdict(NamedTuple):
    """A row of `tables.withdrawn_verdicts`."""

    source: str
    target: str
    verdict: Literal["accepted", "rejected"]
    anchor: str | None
    reviewer: str | None
    details: str
    """As JSON."""


def _select(collection_id: int, *columns: sa.Column[Any]) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).where(owned(withdrawn, collection_id))


def _decode(document: str) -> Document:
    since_0013: dict[str, Any] = {"verdicts": {}, "link_spans": [], "unlinkable": []}
    return Document(**since_0013 | orjson.loads(document))


def withdrawn_among(connection: sa.Connection, collection_id: int, ids: Iterable[str]) -> set[str]:
    wanted = _select(collection_id, withdrawn.c.id).where(among(connection, withdrawn.c.id, ids))
    return set(connection.scalars(wanted).all())


def read_withdrawn(connection: sa.Connection, collection_id: int, id: str) -> tuple[Document, str]:
    """A withdrawn document with its text."""
    wanted = _select(collection_id, withdrawn.c.document, withdrawn.c.text)
    document, text = connection.execute(wanted.where(withdrawn.c.id == id)).one()
    return _decode(document), text


def scan_withdrawn(
    connection: sa.Connection, collection_id: int, after: str = ""
) -> Iterator[Document]:
    """Those whose id sorts after `after`, in order. No cursor stays open between reads."""
    first = _select(collection_id, withdrawn.c.id, withdrawn.c.document)
    first = first.order_by(withdrawn.c.id).limit(BATCH)
    while rows := connection.execute(first.where(withdrawn.c.id > after)).all():
        yield from (_decode(document) for _, document in rows)
        after = rows[-1].id


def add_withdrawn(
    connection: sa.Connection, collection_id: int, documents: Iterable[tuple[Document, str]]
) -> None:
    rows = [
        (collection_id, document.id, orjson.dumps(document._asdict()).decode(), text)
        for document, text in documents
    ]
    insert_rows(connection, withdrawn, rows)


def remove_withdrawn(connection: sa.Connection, collection_id: int, ids: Iterable[str]) -> int:
    """Returns how many of them were withdrawn."""
    doomed = withdrawn.delete().where(
        owned(withdrawn, collection_id), among(connection, withdrawn.c.id, ids)
    )
    return connection.execute(doomed).rowcount


def read_kept_verdicts(connection: sa.Connection, collection_id: int) -> list[KeptVerdict]:
    table = withdrawn_verdicts
    wanted = sa.select(*(table.c[name] for name in KeptVerdict._fields))
    ordered = wanted.where(owned(table, collection_id)).order_by(table.c.source, table.c.target)
    return list(map(KeptVerdict._make, connection.execute(ordered)))


def replace_kept_verdicts(
    connection: sa.Connection,
    collection_id: int,
    old: Sequence[KeptVerdict],
    new: Sequence[KeptVerdict],
) -> None:
    """`old` has all that are stored. Of several in `new` for one pair, the last counts."""
    wanted = set({each[:2]: each for each in new}.values())
    gone = [(collection_id, *each[:2]) for each in old if each not in wanted]
    delete_rows(connection, withdrawn_verdicts, gone)
    added = [(collection_id, *each) for each in wanted.difference(old)]
    insert_rows(connection, withdrawn_verdicts, added)
