"""Listing verdicts, each with whether its source has the link by now."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from operator import not_
from typing import Literal

import orjson
import sqlalchemy as sa
import xxhash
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
    start: int | None = Field(description="Where they stand in the source's `text`, if known")
    fragment: str | None = Field(description="The id of the target's heading; null for its top")
    written: bool = Field(description="Whether the source has that link of its own by now")
    id: str = Field(description="For `replaces`")
    see_also: bool = Field(False, exclude_if=not_, description='To be listed under "See also"')
    lost: bool = Field(
        False, exclude_if=not_, description="The accepted occurrence of `anchor` was edited away"
    )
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


def standing_verdict(
    connection: sa.Connection, collection_id: int, source: Document, names: set[str]
) -> GivenVerdict | None:
    """On the target that has these names."""
    if names.isdisjoint(source.accepted + source.rejected):
        return None
    given = _verdicts(connection, collection_id, [source], None)
    return next((each for each in given if each.target in names), None)


def is_written(source: Document, name: str, ids: Mapping[str, str]) -> bool:
    """Whether it has the link that was accepted. `ids` has the id for each stored name."""
    own = {link for link in source.links if ids.get(link, link) == ids.get(name, name)}
    details = source.verdicts.get(name, {})
    if "fragment" not in details:
        return bool(own)
    # A site may name the heading otherwise, as Sphinx does by a label, or have no way to.
    start = details.get("start", -1)
    return any(details["fragment"] in source.fragments.get(link, ()) for link in own) or any(
        span["target"] in own and span["start"] <= start < span["end"] for span in source.link_spans
    )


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


def _verdicts_of(source: Document, ids: dict[str, str]) -> Iterator[GivenVerdict]:
    """One for each target, though a merge may have left verdicts under several of its names."""
    linked = {ids.get(name, name) for name in source.links}
    lists: dict[Decision, list[str]] = {"reject": source.rejected, "accept": source.accepted}
    decided = {
        ids.get(name, name): (verdict, name) for verdict, names in lists.items() for name in names
    }
    decided.pop(source.id, None)
    for target, (verdict, name) in sorted(decided.items()):
        details, by = source.verdicts.get(name, {}), source.reviewers.get(name)
        anchor = details.get("anchor", source.anchors.get(name)) if verdict == "accept" else None
        fragment = details.get("fragment")
        yield GivenVerdict(
            source=source.id,
            target=target,
            verdict=verdict,
            anchor=anchor or None,
            start=details.get("start"),
            fragment=fragment,
            written=target in linked and is_written(source, name, ids),
            # One that came without an id is known by what it says.
            id=details.get("id")
            or xxhash.xxh3_64_hexdigest(orjson.dumps([verdict, anchor, by, details])),
            see_also=details.get("see_also", False),
            lost=details.get("lost", False),
            by=by,
        )
