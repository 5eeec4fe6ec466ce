"""Reading stored documents, and finding them by id, alias or link."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypedDict

import sqlalchemy as sa
from orjson import OPT_SORT_KEYS, dumps, loads

from linkwise.records import Metadata
from linkwise.store import tables
from linkwise.store.bulk import BATCH, among, batches, owned
from linkwise.store.tables import documents, texts

_TEXT_BYTES_AT_ONCE = 4 * 1024 * 1024


Owners = dict[str, Any]
"""By metadata key: the name of the writer that owns it, or the `Owners` of an object's keys."""


class StoredSection(TypedDict):
    id: str
    title: str
    level: int
    start: int


class LinkSpan(TypedDict):
    target: str
    fragment: str | None
    start: int
    end: int


class VerdictDetails(TypedDict, total=False):
    """As `GET /feedback` describes them."""

    id: str
    anchor: str
    """Empty for none. It is absent where `Document.anchors` says all."""
    start: int
    fragment: str
    see_also: bool
    lost: bool


class Document(NamedTuple):
    """A row of `tables.documents`. Every list holds names as they were written."""

    id: str
    text_hash: int
    size: int
    title: str
    links: list[str]
    """Those that came with the document. Kept apart from `accepted`, which upserts spare."""
    anchors: dict[str, str]
    """Of its own links, and the words to link for accepted ones."""
    aliases: list[str]
    accepted: list[str]
    rejected: list[str]
    metadata: Metadata
    sections: list[StoredSection]
    fragments: dict[str, list[str]]
    """For names in `links`, the ids of the sections that they point at."""
    reviewers: dict[str, str]
    """For names in `accepted` and `rejected`, the name of the key that gave the verdict."""
    verdicts: dict[str, VerdictDetails]
    """For those of the same names that have any."""
    link_spans: list[LinkSpan]
    """Each link as it was written, with its place in the text. Empty if that is not known."""
    unlinkable: list[int]
    """The stretches of the text that no link may touch, as `records.is_linkable` reads them."""
    metadata_owners: Owners

    @property
    def targets(self) -> list[str]:
        """Everything that this document links to."""
        return list(dict.fromkeys(self.links + self.accepted)) if self.accepted else self.links


def same_json(one: object, other: object) -> bool:
    # To Python, True == 1. To a filter they differ.
    return dumps(one, option=OPT_SORT_KEYS) == dumps(other, option=OPT_SORT_KEYS)


def same_content(old: Document, new: Document) -> bool:
    """Whether a reader sees no difference. The owners of metadata concern only writers."""
    return old[:-1] == new[:-1] and same_json(old.metadata, new.metadata)


# The JSON comes as one array, since each column of a row costs the driver as much as parsing it.
_JSON = "'[' || " + " || ',' || ".join(Document._fields[4:]) + " || ']'"
_COLUMNS = [*(documents.c[name] for name in Document._fields[:4]), sa.literal_column(_JSON)]


def _decode(row: Sequence[Any]) -> Document:
    id, text_hash, size, title, as_json = row
    return Document._make([id, text_hash, size, title, *loads(as_json)])


def _select(collection_id: int) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*_COLUMNS).where(owned(documents, collection_id))


def load_documents(
    connection: sa.Connection, collection_id: int, ids: Iterable[str]
) -> dict[str, Document]:
    """Those of `ids` that are stored. Aliases are not followed."""
    wanted = _select(collection_id).where(among(connection, documents.c.id, ids))
    return {row[0]: _decode(row) for row in connection.execute(wanted).all()}


def scan_changed(
    connection: sa.Connection, collection_id: int, revision: int
) -> Iterator[Document]:
    """Documents changed in any way after `revision`."""
    changed = _select(collection_id).where(documents.c.revision > revision)
    return map(_decode, connection.execute(changed).all())


def read_titles(
    connection: sa.Connection, collection_id: int, ids: Iterable[str]
) -> dict[str, str]:
    wanted = sa.select(documents.c.id, documents.c.title).where(
        owned(documents, collection_id), among(connection, documents.c.id, ids)
    )
    return dict(connection.execute(wanted).all())


def read_metadata(
    connection: sa.Connection, collection_id: int, ids: Iterable[str]
) -> dict[str, Metadata]:
    wanted = sa.select(documents.c.id, documents.c.metadata).where(
        owned(documents, collection_id), among(connection, documents.c.id, ids)
    )
    return {id: loads(metadata) for id, metadata in connection.execute(wanted)}


def read_anchors(
    connection: sa.Connection, collection_id: int, ids: Iterable[str]
) -> dict[str, dict[str, str]]:
    """Of those documents that have any."""
    wanted = sa.select(documents.c.id, documents.c.anchors).where(
        owned(documents, collection_id),
        among(connection, documents.c.id, ids),
        documents.c.anchors != "{}",
    )
    return {id: loads(anchors) for id, anchors in connection.execute(wanted)}


def scan_documents(
    connection: sa.Connection,
    collection_id: int,
    after: str = "",
    first: int = BATCH,
    *,
    judged: bool = False,
) -> Iterator[Document]:
    """Every document whose id sorts after `after`, in order. `first` sizes the first read.

    `judged` keeps to those that have accepted or rejected a link.
    No cursor stays open between reads, so the caller may write, or stop early.
    """
    size = first
    wanted = _select(collection_id).where(tables.JUDGED) if judged else _select(collection_id)
    while True:
        later = wanted.where(documents.c.id > after)
        rows = connection.execute(later.order_by(documents.c.id).limit(size)).all()
        yield from map(_decode, rows)
        if len(rows) < size:
            return
        after, size = rows[-1][0], BATCH


def batches_by_size(stored: Iterable[Document], limit: int) -> Iterator[list[Document]]:
    """Runs of documents that end once their texts reach `limit` bytes."""
    for candidates in batches(stored):
        batch: list[Document] = []
        size = 0
        for document in candidates:
            batch.append(document)
            size += document.size
            if size >= limit:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def with_texts(
    connection: sa.Connection, collection_id: int, stored: Iterable[Document]
) -> Iterator[tuple[Document, str]]:
    """Each document with its text, a few megabytes at a time."""
    for batch in batches_by_size(stored, _TEXT_BYTES_AT_ONCE):
        wanted = sa.select(texts.c.id, texts.c.text).where(
            owned(texts, collection_id),
            among(connection, texts.c.id, (document.id for document in batch)),
        )
        found = dict(connection.execute(wanted).all())
        yield from ((document, found[document.id]) for document in batch)


def resolve_names(
    connection: sa.Connection, collection_id: int, names: Iterable[str]
) -> dict[str, str]:
    """The stored id that each name stands for; names that stand for none are left out.

    A stored id stands for itself. Of the documents that claim an alias, the smallest id has it.
    """
    aliases = tables.aliases
    resolved: dict[str, str] = {}
    for batch in batches(set(names)):
        stored = sa.select(documents.c.id).where(
            owned(documents, collection_id), among(connection, documents.c.id, batch)
        )
        resolved |= {id: id for id in connection.scalars(stored).all()}
        if others := [name for name in batch if name not in resolved]:
            claims = sa.select(aliases.c.name, sa.func.min(aliases.c.id)).where(
                owned(aliases, collection_id), among(connection, aliases.c.name, others)
            )
            rows = connection.execute(claims.group_by(aliases.c.name)).all()
            resolved |= dict(rows)
    return resolved


def names_of(connection: sa.Connection, collection_id: int, document: Document) -> set[str]:
    """Its id, and those of its aliases that no other document has taken."""
    resolved = resolve_names(connection, collection_id, document.aliases)
    return {document.id} | {name for name, id in resolved.items() if id == document.id}


def read_backlinks(connection: sa.Connection, collection_id: int, document: Document) -> list[str]:
    """The ids of the documents that link to this one, by any of its names, in order."""
    backlinks = tables.backlinks
    sources = sa.select(backlinks.c.id).where(
        owned(backlinks, collection_id),
        among(connection, backlinks.c.name, names_of(connection, collection_id, document)),
    )
    return sorted(set(connection.scalars(sources).all()) - {document.id})
