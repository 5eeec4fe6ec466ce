"""From what a request asks about, an id or a draft, to the query for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkwise.arrays import Ints
from linkwise.errors import ConflictError
from linkwise.index.view import View
from linkwise.ranking.query import DraftQuery, Query, StoredQuery
from linkwise.services.backend import Backend
from linkwise.services.documents.stored import no_such_document, require_admitted
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.drafts import Draft, read_draft
from linkwise.store.documents import with_texts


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
    """The query for a draft, or for a stored document's id or alias."""
    subject = read_subject(backend, live, subject)
    if isinstance(subject, str):
        return StoredQuery(live.view, stored_row(live, subject))
    query = DraftQuery.of_text(live.view, subject.title, subject.text, subject.links, live.admitted)
    if isinstance(subject, Waiting):
        query.revises(live.view.catalogue.row(subject.id))
    elif subject.path:
        query.revises(live.resolve(subject.path))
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
