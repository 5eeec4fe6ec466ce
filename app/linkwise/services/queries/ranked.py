"""What the ranked routes share: their subject, their paging, and the shape of their replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from linkwise.arrays import Ints
from linkwise.errors import ConflictError, InvalidInputError
from linkwise.index.filters import Filter
from linkwise.index.selection import Selection
from linkwise.index.view import View
from linkwise.models.version import Version
from linkwise.ranking.pages import NOTHING, Ranked, Scorer, rank
from linkwise.ranking.query import DraftQuery, Query, StoredQuery
from linkwise.records import Metadata
from linkwise.services.backend import Backend
from linkwise.services.documents.stored import no_such_document, require_admitted
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.drafts import Draft, read_draft
from linkwise.store.changes import peek_texts
from linkwise.store.documents import with_texts

ModelName = Literal["auto", "adjenc", "adjenc-x", "geld"]
AUTO = "auto"
DEEPEST_OFFSET = 10_000


@dataclass(frozen=True)
class ResultPage:
    limit: int = 10
    offset: int = 0
    min_score: float | None = None
    filter: Filter | None = None

    @property
    def end(self) -> int:
        return self.offset + self.limit

    def check_depth(self) -> None:
        if self.offset > DEEPEST_OFFSET:
            raise InvalidInputError(
                f"offset: a ranking ends at an offset of {DEEPEST_OFFSET}", code="limit_exceeded"
            )

    def cut(self, ranked: Ranked) -> Ranked:
        """This page of a whole ranking."""
        if self.min_score is not None:
            # In double precision, so that a score copied from a reply admits its own result.
            kept = ranked.scores.astype(np.float64) >= self.min_score
            ranked = Ranked(ranked.rows[kept], ranked.scores[kept])
        return Ranked(ranked.rows[self.offset : self.end], ranked.scores[self.offset : self.end])


@dataclass
class Hit:
    id: Annotated[str, Field(examples=["runbooks/backups"])]
    title: Annotated[str, Field(examples=["Backups"])]
    score: Annotated[float, Field(examples=[0.82])]
    metadata: Annotated[Metadata, Field(examples=[{"team": "infra"}])]


@dataclass
class SectionName:
    id: Annotated[str, Field(description="The heading's fragment", examples=["restoring"])]
    title: Annotated[str, Field(examples=["Restoring"])]


@dataclass
class Provenance:
    model: Annotated[str, Field(examples=["auto"])]
    version: Annotated[
        int | None, Field(description="Null before the first training", examples=[7])
    ]
    pending: Annotated[
        int, Field(description="Documents of a bulk load that are not indexed yet", examples=[0])
    ]


@dataclass
class Ranking(Provenance):
    results: Annotated[list[Hit], Field(description="Best first, ties by id")]


def page_of(scorer: Scorer, selection: Selection, live: Live, page: ResultPage) -> Ranked:
    if page.offset and page.offset >= selection.count:
        return NOTHING
    page.check_depth()
    return page.cut(rank(scorer, selection, live.view.catalogue, page.end))


def hits(live: Live, ranked: Ranked) -> list[Hit]:
    catalogue = live.view.catalogue
    return [
        Hit(catalogue.id(row), catalogue.title(row), score, catalogue.metadata(row))
        for row, score in zip(ranked.rows.tolist(), ranked.scores.tolist(), strict=True)
    ]


@dataclass(frozen=True, kw_only=True)
class Waiting(Draft):
    """A stored document that the view has not indexed, as one read of the database gave it."""

    id: str
    rejected: Sequence[str]

    def kept_apart(self, view: View, direction: str) -> tuple[Ints, Ints]:
        """The rows that link to it, and those that a rejection keeps from it."""
        graph, row = view.graph, view.catalogue.name_row(self.id)
        own = np.array([] if row is None else [row], np.int64)
        rejected = (
            np.array([r for r in map(view.resolve, self.rejected) if r is not None], np.int64)
            if direction == "out"
            else graph.rejections.backward.gather(own)[1]
        )
        return graph.written.backward.gather(own)[1], rejected


def read_subject(backend: Backend, live: Live, subject: str | Draft) -> str | Draft:
    """Markup is read. An id or alias stays as it is, unless its document waits in the backlog."""
    if isinstance(subject, Draft):
        return read_draft(backend, live.collection.name, subject)
    if not live.waiting:
        return subject
    with backend.database.reading() as connection:
        stored = require_admitted(connection, live.collection.id, subject, live.reach)
        if stored.id not in live.waiting:
            return subject
        [(_, text)] = with_texts(connection, live.collection.id, [stored])
    return Waiting(stored.title, text, stored.targets, id=stored.id, rejected=stored.rejected)


def query_about(backend: Backend, live: Live, subject: str | Draft) -> Query:
    """`subject` is a draft, or a stored document's id or alias."""
    subject = read_subject(backend, live, subject)
    if isinstance(subject, str):
        return StoredQuery(live.view, stored_row(live, subject))
    query = DraftQuery.of_text(live.view, subject.title, subject.text, subject.links, live.admitted)
    if isinstance(subject, Waiting):
        query.earlier_row = live.view.catalogue.row(subject.id)
    elif subject.path:
        query.earlier_row = live.resolve(subject.path)
    return query


def stored_row(live: Live, name: str) -> int:
    if name in live.waiting and live.reach is None:  # the view cannot tell whether it is admitted
        raise ConflictError(
            f"Document {name!r} is part of a bulk load that is still being indexed",
            code="document_pending",
        )
    if (row := live.resolve(name)) is None:
        raise no_such_document(name)
    return row


def indexed_texts(backend: Backend, live: Live, rows: Sequence[int]) -> dict[int, str]:
    """The texts of live rows, less any that has changed since the view indexed it: offsets would
    not fit it, and it may have become a text that the reader's filter hides."""
    catalogue = live.view.catalogue
    rows_by_id = {catalogue.id(row): row for row in rows}
    found = peek_texts(backend.database, live.collection.id, list(rows_by_id))
    return {
        rows_by_id[id]: text
        for id, text_hash, text in found
        if text_hash == catalogue.text_hash(rows_by_id[id])
    }


def trained(version: Version | None, model: str) -> tuple[Version, str]:
    """The version and its model of that name; `auto` is the one that did best on held-out links."""
    if version is None:
        raise ConflictError(
            "This collection has no trained model yet: POST /train, and wait for the job",
            code="model_not_ready",
        )
    if model == AUTO:
        return version, version.best_model
    if model not in version.models:
        raise ConflictError(
            f"{model} is not trained in this version, which has {' and '.join(version.models)}: "
            "name it in POST /train",
            code="model_not_ready",
        )
    return version, model
