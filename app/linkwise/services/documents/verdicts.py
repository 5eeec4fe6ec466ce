"""Listing verdicts, each with whether its source has the link by now."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import not_
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from linkwise.ids import DocumentId
from linkwise.index.filters import Filter
from linkwise.services.backend import Backend
from linkwise.services.cursors import After, Listing, Next, Place
from linkwise.services.documents.admission import matching
from linkwise.store.bulk import batches
from linkwise.store.collections import get_collection
from linkwise.store.documents import Document, load_documents, resolve_names, scan_documents

Decision = Literal["accept", "reject"]

_SOURCES_AT_ONCE = 200
_LISTING = Listing("feedback")


class VerdictQuery(BaseModel):
    verdict: Decision | None = None
    written: bool | None = None
    source: DocumentId | None = Field(None, description="Only this document's verdicts")
    limit: int = Field(100, ge=1, le=1000)
    after: After = None


class GivenVerdict(BaseModel):
    source: str
    target: str = Field(description="Its current id, if it has been renamed since")
    verdict: Decision
    anchor: str | None = Field(description="The words to link")
    written: bool = Field(description="Whether the source's own `links` hold the target")
    by: str | None = Field(
        None, exclude_if=not_, description="The name of a scoped key that gave it"
    )


class VerdictPage(BaseModel):
    results: list[GivenVerdict]
    next: Next


def list_verdicts(
    backend: Backend, collection: str, query: VerdictQuery, filter: Filter | None
) -> VerdictPage:
    after = (query.after and _LISTING.place(query.after)) or Place(0, "", "")
    with backend.database.reading() as connection:
        collection_id = get_collection(connection, collection).id
        sources = _sources(connection, collection_id, query.source, after.source)
        wanted = (
            given
            for batch in batches(matching(sources, filter), _SOURCES_AT_ONCE)
            for given in _verdicts(connection, collection_id, batch, filter)
            if _place(given) > after
            and query.verdict in (None, given.verdict)
            and query.written in (None, given.written)
        )
        found = list(islice(wanted, query.limit + 1))
    page = found[: query.limit]
    cursor = _LISTING.cursor(_place(page[-1])) if len(page) < len(found) else None
    return VerdictPage(results=page, next=cursor)


def _place(given: GivenVerdict) -> Place:
    return Place(0, given.source, given.target)


def _sources(
    connection: sa.Connection, collection_id: int, only: str | None, first: str
) -> Iterator[Document]:
    if only is not None:
        ids = resolve_names(connection, collection_id, [only]).values()
        return iter(load_documents(connection, collection_id, ids).values())
    return chain(
        load_documents(connection, collection_id, [first]).values(),
        scan_documents(connection, collection_id, first, _SOURCES_AT_ONCE, judged=True),
    )


def _verdicts(
    connection: sa.Connection, collection_id: int, sources: list[Document], filter: Filter | None
) -> Iterator[GivenVerdict]:
    names = (name for each in sources for name in (*each.links, *each.accepted, *each.rejected))
    ids = resolve_names(connection, collection_id, names)
    admitted = None
    if filter is not None:
        judged = {ids.get(name, name) for each in sources for name in each.accepted + each.rejected}
        targets = load_documents(connection, collection_id, judged).values()
        admitted = {target.id for target in matching(targets, filter)}
    for source in sources:
        for given in _verdicts_of(source, ids):
            if admitted is None or given.target in admitted:
                yield given


def _verdicts_of(source: Document, ids: dict[str, str]) -> Iterable[GivenVerdict]:
    """One for each target, though a merge may have left verdicts under several of its names."""
    written = {ids.get(name, name) for name in source.links}
    lists: dict[Decision, list[str]] = {"reject": source.rejected, "accept": source.accepted}
    decided = {
        ids.get(name, name): (verdict, name) for verdict, names in lists.items() for name in names
    }
    return (
        GivenVerdict(
            source=source.id,
            target=target,
            verdict=verdict,
            anchor=source.anchors.get(name) if verdict == "accept" else None,
            written=target in written,
            by=source.reviewers.get(name),
        )
        for target, (verdict, name) in sorted(decided.items())
        if target != source.id
    )
