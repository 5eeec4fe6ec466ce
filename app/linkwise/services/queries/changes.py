"""The change feed: each document's latest state, with what another engine needs to rank it."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, NotRequired

import sqlalchemy as sa
from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.errors import GoneError, InvalidInputError
from linkwise.ids import check_id
from linkwise.ranking.query import DraftQuery, Query, StoredQuery
from linkwise.ranking.similar.blend import by_blend
from linkwise.services.backend import Backend
from linkwise.services.documents.stored import to_export
from linkwise.services.documents.surroundings import Surroundings, read_surroundings
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.ranked import ResultPage, page_of
from linkwise.services.queries.spaces import choose_model, stored_embedding
from linkwise.store.collections import Collection, get_collection
from linkwise.store.documents import load_documents, with_texts
from linkwise.store.feed import Place, history_of, places_after

_PAGE_BYTES = 8 * 1024 * 1024
_read_cursor = re.compile(r"([0-9a-f]{16})\.([0-9]{1,18})\.([0-9]{1,18})\.([\w-]*)").fullmatch


class Extras(NamedTuple):
    """What each entry gains beside its document."""

    graph: bool = False
    vectors: str | None = None
    related: int = 0


class Entry(TypedDict):
    id: str
    revision: NotRequired[Annotated[int, Field(description="Of its last write. Only in the feed")]]
    deleted: bool
    document: NotRequired[Annotated[dict[str, Any], Field(description="As `/export` gives it")]]
    graph: NotRequired[Surroundings]
    vector: NotRequired[list[float] | None]
    related: NotRequired[Annotated[list[str], Field(description="Ids, as `/similar` ranks them")]]


@dataclass
class Entries:
    results: list[Entry]
    revision: Annotated[int, Field(description="The collection's, when this was read")]
    version: Annotated[int | None, Field(description="The active one; null before any training")]
    model: Annotated[
        str | None, Field(description="With `vectors`, their space", examples=["geld@7"])
    ] = None
    dimensions: int | None = None


@dataclass(kw_only=True)
class Changes(Entries):
    next: Annotated[str, Field(description="`after` for the next call. It is never null")]
    more: Annotated[bool, Field(description="False once nothing is left to read, for now")]


class _Cursor(NamedTuple):
    history: str
    floor: int
    """The revision at which the reader began. It has no use for earlier deletions."""
    place: Place

    def __str__(self) -> str:
        id = urlsafe_b64encode(self.place.id.encode()).decode().rstrip("=")
        return f"{self.history}.{self.floor}.{self.place.revision}.{id}"


def read_changes(
    backend: Backend, name: str, after: str | None, limit: int, extras: Extras
) -> Changes:
    with backend.database.reading() as connection:
        collection = get_collection(connection, name)
        cursor = _Cursor(history_of(connection, collection.id), collection.revision, Place(0, ""))
        if after is not None:
            cursor = _resumed(_parse(after), cursor.history, collection)
        places = places_after(connection, collection.id, cursor.place, cursor.floor, limit + 1)
        entries = _entries(connection, collection, [place.id for place in places[:limit]], extras)
    for entry, place in zip(entries, places, strict=False):
        entry["revision"] = place.revision
    more = len(entries) < len(places)
    reached = places[len(entries) - 1] if more else Place(collection.revision + 1, "")
    found = _with_models(backend, collection, entries, extras)
    return Changes(**vars(found), next=str(cursor._replace(place=reached)), more=more)


def look_up(backend: Backend, name: str, ids: Sequence[str], extras: Extras) -> Entries:
    with backend.database.reading() as connection:
        collection = get_collection(connection, name)
        entries = _entries(connection, collection, list(dict.fromkeys(ids)), extras)
    return _with_models(backend, collection, entries, extras)


def _parse(text: str) -> _Cursor:
    try:
        if not (parts := _read_cursor(text)):
            raise ValueError
        id = parts[4] and check_id(urlsafe_b64decode(parts[4] + "==").decode())
    except ValueError:
        raise InvalidInputError("after: is not the `next` of an earlier reply") from None
    return _Cursor(parts[1], int(parts[2]), Place(int(parts[3]), id))


def _resumed(cursor: _Cursor, history: str, collection: Collection) -> _Cursor:
    if cursor.history != history or cursor.place.revision > collection.revision + 1:
        cause = "is of another collection, or this one has been made anew or restored since"
    elif collection.pruned_revision >= max(cursor.floor + 1, cursor.place.revision):
        cause = "is so old that deletions since are forgotten (LINKWISE_KEEP_DELETIONS)"
    else:
        return cursor
    raise GoneError(f"after: {cause}. Start again without it", code="cursor_expired")


def _entries(
    connection: sa.Connection, collection: Collection, ids: Sequence[str], extras: Extras
) -> list[Entry]:
    """For the first of `ids`: as many as fit a page."""
    stored = load_documents(connection, collection.id, ids)
    entries: dict[str, Entry] = {}
    size = 0
    for id in ids:
        entries[id] = {"id": id, "deleted": id not in stored}
        if (size := size + (stored[id].size if id in stored else 0)) >= _PAGE_BYTES:
            break
    documents = [stored[id] for id in entries if id in stored]
    for document, text in with_texts(connection, collection.id, documents):
        entries[document.id]["document"] = to_export(document, text)
    if extras.graph:
        for id, found in read_surroundings(connection, collection.id, documents).items():
            entries[id]["graph"] = found
    return list(entries.values())


def _with_models(
    backend: Backend, collection: Collection, entries: list[Entry], extras: Extras
) -> Entries:
    """The view is no older than the entries. Whatever it has that is newer, the feed has next."""
    for entry in entries if backend.caller.fields is not None else ():
        if document := entry.get("document"):
            document["metadata"] = backend.caller.shown(document["metadata"])
    reply = Entries(entries, collection.revision, collection.version)
    stored = [entry for entry in entries if not entry["deleted"]]
    if not (extras.vectors or (extras.related and stored)):
        return reply
    live = backend.views.current(collection.name)
    if extras.vectors:
        chosen = choose_model(backend, live, extras.vectors)
        reply.model, reply.dimensions = chosen.label, chosen.dimensions
        if stored:
            vectors = stored_embedding(backend, live, chosen, [e["id"] for e in stored]).vectors
            for entry, vector in zip(stored, vectors, strict=True):
                entry["vector"] = vector.tolist() if vector.any() else None
    for entry in stored if extras.related else ():
        entry["related"] = _related(live, entry["document"], extras.related)
    return reply


def _related(live: Live, document: dict[str, Any], count: int) -> list[str]:
    row = live.view.catalogue.row(document["id"])
    query: Query
    if row is None or document["id"] in live.waiting:
        links = document["links"] + document["accepted"]
        query = DraftQuery.of_text(live.view, document["title"], document["text"], links)
        query.revises(row)
    else:
        query = StoredQuery(live.view, row)
    ranked = page_of(
        by_blend(query), live.view.everything.without(query.own_rows), live, ResultPage(count)
    )
    return [live.view.catalogue.id(row) for row in ranked.rows.tolist()]
