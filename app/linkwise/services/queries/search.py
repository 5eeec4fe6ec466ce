"""Search by words and vectors."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from linkwise.ranking.search.scoring import Search
from linkwise.services.backend import Backend
from linkwise.services.documents.limits import check_text
from linkwise.services.queries.facets import ByFields, Facets, count_facets, sorted_page
from linkwise.services.queries.ranked import AUTO, Provenance, ResultPage, page_of, trained
from linkwise.services.queries.search_hits import SearchHit, search_hits
from linkwise.text.search_query import parse_query, read_synonyms


@dataclass
class SearchResults(Provenance):
    results: Annotated[list[SearchHit], Field(description="Best first, ties by id")]
    total: Annotated[
        int, Field(description="Admitted documents that match by words", examples=[12])
    ]
    total_exact: Annotated[
        bool, Field(description="False if a phrase was too common to look for everywhere")
    ]
    corrected: Annotated[
        str | None, Field(description="The query as respelt, if it was", examples=[None])
    ]
    facets: Annotated[
        Facets, Field(description="For each field asked for, its values among all matches")
    ]


def search(
    backend: Backend,
    collection: str,
    text: str,
    page: ResultPage,
    *,
    model: str,
    alpha: float | None,
    typos: bool,
    prefix: bool,
    exclude: str,
    by_fields: ByFields,
) -> SearchResults:
    check_text("", text, backend.settings)
    live = backend.views.current(collection)
    view = live.view
    analyser = view.words.lexicon.analyser
    synonyms = read_synonyms(live.synonyms, analyser) if live.synonyms else None
    query = parse_query(
        text, analyser, typos=typos, prefix=prefix, exclude=exclude, synonyms=synonyms
    )
    found = Search(view, query, view.select(page.filter), visible=live.admitted)
    space = None if model == AUTO else trained(view.version, model)[1]
    if by_fields.sort or found.browses:
        relevance = found.relevance(space, alpha)
        ranked = sorted_page(view, found.matches, relevance, by_fields.sort, page)
    else:
        ranked = page_of(found.scorer(space, alpha), found.selection, live, page)
    return SearchResults(
        model,
        live.version,
        live.pending,
        search_hits(backend, live, found, ranked),
        total=len(found.matches),
        total_exact=found.words.is_exact,
        corrected=found.corrected(),
        facets=count_facets(view, found, by_fields),
    )
