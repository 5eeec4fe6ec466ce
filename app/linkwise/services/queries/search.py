"""Search by words and vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from linkwise.arrays import Ints
from linkwise.ranking.search.scoring import Search
from linkwise.ranking.search.snippets import snippets
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import check_text
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.ranked import (
    AUTO,
    Hit,
    Provenance,
    ResultPage,
    hits,
    indexed_texts,
    page_of,
    trained,
)
from linkwise.store.bulk import batches

_TEXTS_AT_ONCE = 25  # a page of a thousand long texts would not fit in memory


@dataclass
class SearchHit(Hit):
    snippet: Annotated[
        str,
        Field(
            description="Plain text from around the best match",
            examples=["…then check the latest backup."],
        ),
    ]


@dataclass
class SearchResults(Provenance):
    results: Annotated[list[SearchHit], Field(description="Best first, ties by id")]


def search(
    backend: Backend,
    collection: str,
    text: str,
    page: ResultPage,
    *,
    model: str,
    alpha: float | None,
) -> SearchResults:
    check_text("", text, backend.settings)
    live = backend.views.current(collection)
    view = live.view
    query = Search(view, text)
    scorer = query.scorer(None if model == AUTO else trained(view.version, model)[1], alpha)
    ranked = page_of(scorer, view.select(page.filter), live, page)
    shown = _snippets(backend, live, ranked.rows.tolist(), query.words.terms)
    results = [
        SearchHit(hit.id, hit.title, hit.score, hit.metadata, snippet)
        for hit, snippet in zip(hits(live, ranked), shown, strict=True)
    ]
    return SearchResults(model, live.version, live.pending, results)


def _snippets(backend: Backend, live: Live, rows: list[int], terms: Ints) -> Iterator[str]:
    """A text that has changed since it was indexed gets an empty one."""
    for batch in batches(rows, _TEXTS_AT_ONCE):
        found = snippets(live.view.words, indexed_texts(backend, live, batch), terms)
        yield from (found.get(row, "") for row in batch)
