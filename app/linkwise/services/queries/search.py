"""Search by words and vectors, in one collection or several."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from linkwise.ranking.pages import Ranked
from linkwise.ranking.search.listing import Folding, Listed, Part, listed
from linkwise.services.backend import Backend
from linkwise.services.live.catch_up import Live
from linkwise.services.live.waiting import need_to_wait
from linkwise.services.queries.facets import ByFields, Facets, count_facets
from linkwise.services.queries.ranked import Provenance, ResultPage
from linkwise.services.queries.search_hits import SearchHit, search_hits
from linkwise.services.queries.search_start import (
    Notes,
    Wording,
    count_search,
    pinned_rows,
    start_searches,
)


@dataclass
class SearchResults(Provenance):
    results: Annotated[list[SearchHit], Field(description="Pins, and then the best; ties by id")]
    total: Annotated[
        int,
        Field(
            description="Admitted documents that match by words or are pinned, less those that "
            "`distinct` folds",
            examples=[12],
        ),
    ]
    total_exact: Annotated[bool, Field(description="Always true: every match is counted")]
    corrected: Annotated[
        str | None, Field(description="The query as respelt, if it was", examples=[None])
    ]
    facets: Annotated[
        Facets, Field(description="For each field asked for, its values among all matches")
    ]
    notes: Notes


class Extras(NamedTuple):
    """What each result gains."""

    collection: bool = False
    signals: bool = False


def search(
    backend: Backend,
    lives: Sequence[Live],
    wording: Wording,
    page: ResultPage,
    by_fields: ByFields,
    extras: Extras,
) -> SearchResults:
    searches = start_searches(backend, lives, wording, page.filter)
    parts = [Part(s, pinned_rows(live, s)) for live, s in zip(lives, searches, strict=True)]
    folding = Folding(parts, by_fields.distinct) if by_fields.distinct else None
    count = page.end
    if page.offset:
        # Vectors may bring any admitted document.
        most = sum(p.total if by_fields.sort else p.search.selection.count for p in parts)
        if page.offset < most:
            page.check_depth()
        count *= page.offset < most
    if folding:
        found, others = folding.first(count, by_fields.sort, page.min_score, need_to_wait)
    else:
        found = listed(parts, count, by_fields.sort, page.min_score)
    hits = _hits(
        lives, parts, found.taken(slice(page.offset, None)) if page.offset else found, extras
    )
    version = lives[0].version if len(lives) == 1 else None
    facets = count_facets(parts, by_fields, folding) if by_fields.facets else {}
    results = SearchResults(wording.model, version, 0, hits, 0, True, None, facets, [])
    for live, part in zip(lives, parts, strict=True):
        results.pending += live.unsearchable
        results.total += part.total
        results.corrected = results.corrected or part.search.corrected()
        results.notes = results.notes or part.search.notes
    if folding:
        results.total = folding.total
        for hit, folded in zip(hits, others[page.offset :].tolist(), strict=True):
            hit["others"] = folded
    count_search(backend, lives, parts, wording, is_first_page=not page.offset)
    return results


def _hits(
    lives: Sequence[Live], parts: Sequence[Part], found: Listed, extras: Extras
) -> list[SearchHit]:
    if len(parts) == 1 and not extras.collection:
        return search_hits(lives[0], parts[0], Ranked(found.rows, found.scores), extras.signals)
    hits: dict[int, SearchHit] = {}
    for place, (live, part) in enumerate(zip(lives, parts, strict=True)):
        own = np.flatnonzero(found.parts == place)
        ranked = Ranked(found.rows[own], found.scores[own])
        for at, hit in zip(
            own.tolist(), search_hits(live, part, ranked, extras.signals), strict=True
        ):
            hit["collection"], hits[at] = live.collection.name, hit
    return [hits[at] for at in range(len(hits))]
