"""The collection's best missing links, from the worker's digest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Annotated

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.index.selection import Selection
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.suggest.reasons import Reason
from linkwise.ranking.suggest.suggester import Suggester
from linkwise.services.backend import Backend
from linkwise.services.cursors import Listing, Next, Place, Restarted
from linkwise.services.queries.digest import read_digest
from linkwise.services.queries.ranked import (
    AUTO,
    Provenance,
    ResultPage,
    SectionName,
)
from linkwise.services.queries.reasons import Explanation, Fragment, explanation, sections_of


class MissingLink(TypedDict):
    source: Annotated[str, Field(examples=["runbooks/failover"])]
    target: Annotated[str, Field(examples=["runbooks/backups"])]
    score: Annotated[float, Field(examples=[0.91])]
    source_title: str
    target_title: str
    section: Annotated[SectionName | None, Field(description="The target's part that matches best")]
    fragment: Fragment


class ExplainedLink(Explanation, MissingLink):
    pass


@dataclass
class CollectionSuggestions(Provenance):
    calibrated: Annotated[bool, Field(description="Whether each score is a probability")]
    ready: Annotated[
        bool,
        Field(description="False while the list is still being made, or is an earlier version's"),
    ]
    results: Annotated[
        list[ExplainedLink] | list[MissingLink], Field(description="Best first, ties by ids")
    ]
    next: Next = None
    restarted: Restarted = False


def collection_suggestions(
    backend: Backend,
    collection: str,
    page: ResultPage,
    *,
    after: str | None,
    include_backlinks: bool,
    explain: bool,
) -> CollectionSuggestions:
    live, digest, digest_key = read_digest(backend, collection)
    if digest is None:
        is_empty = not live.view.everything.count
        return CollectionSuggestions(AUTO, live.version, live.pending, False, is_empty, [])
    catalogue, graph = live.view.catalogue, live.view.graph
    sources, targets, scores, calibrated = digest.missing_links(live.view)
    selection = live.view.select(page.filter)
    linked = graph.outgoing if include_backlinks else graph.neighbours
    kept = selection.mask[sources] & selection.mask[targets]
    if page.min_score is not None:
        kept &= scores.astype(np.float64) >= page.min_score
    sources, targets, scores = sources[kept], targets[kept], scores[kept]

    def place(at: int) -> Place:
        return Place(-scores.item(at), catalogue.id(sources[at]), catalogue.id(targets[at]))

    def is_missing(at: int) -> bool:
        source, target = sources.item(at), targets.item(at)
        return target not in linked[source] and target not in graph.rejected_targets(source)

    listing = Listing("missing-links", digest_key)
    start, restarted = listing.start(after, len(scores), place)
    still_missing = filter(is_missing, range(start, len(scores)))
    shown = list(islice(still_missing, page.offset, page.end))
    cursor = None if next(still_missing, None) is None else listing.cursor(place(shown[-1]))
    links = [(sources.item(at), targets.item(at), scores.item(at)) for at in shown]
    query_of = cache(partial(StoredQuery, live.view))
    suggester_of = cache(lambda source: Suggester(query_of(source), with_backlinks=True))
    found = [
        MissingLink(
            source=catalogue.id(source),
            target=catalogue.id(target),
            score=score,
            source_title=catalogue.title(source),
            target_title=catalogue.title(target),
            section=sections_of(np.array([target]), query_of(source))[0],
            fragment=suggester_of(source).fragments(np.array([target]))[0],
        )
        for source, target, score in links
    ]
    results: list[ExplainedLink] | list[MissingLink] = found
    if explain:
        reasons = _reasons(suggester_of, [link[:2] for link in links], selection)
        results = [
            ExplainedLink(**link, **explanation(live.view, reasons[source, target]))
            for link, (source, target, _) in zip(found, links, strict=True)
        ]
    ready = digest.version_key == live.collection.version_key
    return CollectionSuggestions(
        AUTO, live.version, live.pending, calibrated, ready, results, cursor, restarted
    )


def _reasons(
    suggester_of: Callable[[int], Suggester], links: Sequence[tuple[int, int]], selection: Selection
) -> dict[tuple[int, int], Reason]:
    targets_of: dict[int, list[int]] = {}
    for source, target in links:
        targets_of.setdefault(source, []).append(target)

    reasons: dict[tuple[int, int], Reason] = {}
    for source, targets in targets_of.items():
        own = suggester_of(source).explain(np.array(targets), selection)
        reasons |= {(source, target): r for target, r in zip(targets, own, strict=True)}
    return reasons
