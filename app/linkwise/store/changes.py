"""What has changed since a revision, and the documents themselves, for the index."""

from collections.abc import Iterator, Sequence
from sys import intern

import cython
import sqlalchemy as sa

from linkwise.records import Change, Record, Section, pack_offsets, stretches
from linkwise.store.bulk import batches, owned
from linkwise.store.documents import Document, load_documents, with_texts
from linkwise.store.tables import collections, deletions, documents

_NAME_BYTES = 100  # a link, alias or verdict takes about as long to index as this much text
_NAMES = documents.c.links + documents.c.accepted + documents.c.aliases + documents.c.rejected
_QUOTES = sa.func.length(_NAMES) - sa.func.length(sa.func.replace(_NAMES, '"', ""))
_OTHERS = documents.c.anchors + documents.c.metadata + documents.c.sections
_WEIGHT = _QUOTES * (_NAME_BYTES // 2) + sa.func.length(_OTHERS)


def _later(table: sa.Table, collection_id: int, revision: int) -> sa.ColumnElement[bool]:
    return sa.and_(owned(table, collection_id), table.c.revision > revision)


def changed_since(connection: sa.Connection, collection_id: int, revision: int) -> list[Change]:
    """Documents changed in any way after `revision`, oldest first, ties by id."""
    changed = (
        sa.select(
            documents.c.id, documents.c.text_hash, documents.c.size, _WEIGHT, documents.c.revision
        )
        .where(_later(documents, collection_id, revision))
        .order_by(documents.c.revision, documents.c.id)
    )
    return [*map(Change._make, connection.execute(changed).all())]


def deleted_since(connection: sa.Connection, collection_id: int, revision: int) -> list[str]:
    """Ids deleted after `revision` and not stored again. Complete from `pruned_revision` on."""
    deleted = sa.select(deletions.c.id).where(_later(deletions, collection_id, revision))
    return sorted(connection.scalars(deleted))


def count_changes(connection: sa.Connection, collection_id: int, revision: int) -> tuple[int, int]:
    """How many documents were changed or deleted after `revision`, and their sizes and weights."""
    changed, size = connection.execute(
        sa.select(sa.func.count(), sa.func.sum(documents.c.size + _WEIGHT)).where(
            _later(documents, collection_id, revision)
        )
    ).one()
    deleted = sa.select(sa.func.count()).where(_later(deletions, collection_id, revision))
    return changed + connection.execute(deleted).scalar_one(), int(size or 0)


def read_records(
    connection: sa.Connection, collection_id: int, ids: Sequence[str]
) -> Iterator[Record]:
    """The stored ones among `ids`, in that order."""
    return map(as_record, _read_in_order(connection, collection_id, ids))


_NO_ANCHORS: dict[str, str] = {}
_NO_FRAGMENTS: dict[str, list[str]] = {}


def as_record(document: Document) -> Record:
    """A job holds every one, so they share their ids and whatever is empty."""
    return Record(
        intern(document.id),
        document.title,
        document.text_hash,
        tuple([intern(name) for name in document.targets]),
        document.anchors or _NO_ANCHORS,
        document.aliases or (),
        document.rejected or (),
        document.metadata,
        [Section(s["id"], s["title"], s["level"], s["start"]) for s in document.sections] or (),
        document.accepted or (),
        document.fragments or _NO_FRAGMENTS,
        pack_offsets(_taken(document)),
    )


@cython.cfunc
def _taken(document: Document) -> list[int]:
    """Words that were accepted for one link are offered for no other."""
    edges = document.unlinkable
    accepted = [
        (each["start"], each["start"] + len(each.get("anchor", "")))
        for each in document.verdicts.values()
        if "start" in each
    ]
    return stretches([*zip(edges[::2], edges[1::2], strict=True), *accepted]) if accepted else edges


def read_texts(
    connection: sa.Connection, collection_id: int, ids: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """(id, title, text) of the stored ones among `ids`, in that order."""
    stored = _read_in_order(connection, collection_id, ids)
    for document, text in with_texts(connection, collection_id, stored):
        yield document.id, document.title, text


def prune_deletions(connection: sa.Connection, collection_id: int, revision: int) -> None:
    """Forget deletions up to `revision`. Needs a `writing()` connection."""
    # The collection's row first, as every writer locks it, or two could deadlock.
    advanced = connection.execute(
        collections.update()
        .where(collections.c.id == collection_id, collections.c.pruned_revision < revision)
        .values(pruned_revision=revision)
    )
    if advanced.rowcount:
        connection.execute(
            deletions.delete().where(
                owned(deletions, collection_id), deletions.c.revision <= revision
            )
        )


def _read_in_order(
    connection: sa.Connection, collection_id: int, ids: Sequence[str]
) -> Iterator[Document]:
    for batch in batches(ids):
        found = load_documents(connection, collection_id, batch)
        yield from (found[id] for id in batch if id in found)
