"""Search by words and vectors."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from linkwise.index.filters import Filter
from linkwise.ranking.search.scoring import Search
from linkwise.services.backend import Backend
from linkwise.services.documents.limits import check_text
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.facets import ByFields, Facets, count_facets, sorted_page
from linkwise.services.queries.ranked import AUTO, Provenance, ResultPage, trained
from linkwise.services.queries.search_hits import SearchHit, search_hits
from linkwise.text.search_query import parse_query


@dataclass
class SearchResults(Provenance):
    results: Annotated[list[SearchHit], Field(description="Best first, ties by id")]
    total: Annotated[
        int, Field(description="Admitted documents that match by words", examples=[12])
    ]
    total_exact: Annotated[bool, Field(description="Always true: every match is counted")]
    corrected: Annotated[
        str | None, Field(description="The query as respelt, if it was", examples=[None])
    ]
    facets: Annotated[
        Facets, Field(description="For each field asked for, its values among all matches")
    ]


class Wording(NamedTuple):
    """What was typed, and how to read it."""

    text: str
    typos: bool = True
    match: str = "any"
    alpha: float | None = None
    model: str = AUTO
    prefix: bool = False
    exclude: str = ""


def start_search(
    backend: Backend, collection: str, wording: Wording, filter: Filter | None
) -> tuple[Live, Search]:
    check_text("", wording.text, backend.settings)
    live = backend.views.current(collection)
    view = live.view
    assert view.search is not None
    query = parse_query(
        wording.text,
        view.search.analyser,
        typos=wording.typos,
        prefix=wording.prefix,
        exclude=wording.exclude,
        needs_all=wording.match == "all",
        synonyms=live.synonyms,
    )
    space = None if wording.model == AUTO else trained(view.version, wording.model)[1]
    found = Search(view, query, view.select(filter))
    found.fuse(space, wording.alpha, live.admitted)
    return live, found


def search(
    backend: Backend, collection: str, wording: Wording, page: ResultPage, by_fields: ByFields
) -> SearchResults:
    live, found = start_search(backend, collection, wording, page.filter)
    if by_fields.sort or found.browses:
        ranked = sorted_page(live.view, found.matches, found.scores_of, by_fields.sort, page)
    else:
        ranked = page.of(found.first, found.selection)
    return SearchResults(
        wording.model,
        live.version,
        live.pending,
        search_hits(found, ranked),
        total=found.total,
        total_exact=True,
        corrected=found.corrected(),
        facets=count_facets(live.view, found, by_fields) if by_fields.facets else {},
    )
