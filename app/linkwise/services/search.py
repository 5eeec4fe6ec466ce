"""Search by words and vectors."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from linkwise.index.bm25 import Bm25Query
from linkwise.ranking.query import DraftQuery
from linkwise.ranking.search import DEFAULT_ALPHA, by_search
from linkwise.ranking.snippets import snippet
from linkwise.services.backend import Backend
from linkwise.services.inputs import check_text
from linkwise.services.queries import (
    AUTO,
    Hit,
    Page,
    Provenance,
    hits,
    indexed_texts,
    page_of,
    trained,
)

READ_CHARACTERS = 10_000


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
    backend: Backend, collection: str, text: str, page: Page, *, model: str, alpha: float | None
) -> SearchResults:
    check_text("", text, backend.settings)
    live = backend.views.current(collection)
    view = live.view
    space = trained(view.version, model)[1] if view.version or model != AUTO else None
    query = DraftQuery.of_text(view, "", text[:READ_CHARACTERS])
    words = Bm25Query(view.words, query.tokens.terms)
    scorer = by_search(query, words, space, DEFAULT_ALPHA if alpha is None else alpha)
    ranked = page_of(scorer, view.select(page.filter), live, page)
    rows = ranked.rows.tolist()
    texts = indexed_texts(backend, live, rows) if rows else {}
    results = [
        SearchHit(**vars(hit), snippet=snippet(view.words, row, texts.get(row, ""), words.terms))
        for row, hit in zip(rows, hits(live, ranked), strict=True)
    ]
    return SearchResults(model, live.version, live.pending, results)
