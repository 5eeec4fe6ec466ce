"""What the worker's digest offers: the collection's best missing links, and its map."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Annotated

import numpy as np
from pydantic import Field

from linkwise.arrays import Ints
from linkwise.errors import ConflictError, DamagedArtefactError
from linkwise.index.filters import Filter
from linkwise.index.selection import Selection
from linkwise.index.view import View
from linkwise.models.registry import TOPIC_MODELS
from linkwise.ranking.digest import Digest
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.suggest.reasons import Reason
from linkwise.ranking.suggest.suggester import Suggester
from linkwise.records import Metadata
from linkwise.services.backend import Backend
from linkwise.services.cursors import Listing, Next, Place, Restarted
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.ranked import (
    AUTO,
    Provenance,
    ResultPage,
    SectionName,
    indexed_texts,
)
from linkwise.services.queries.reasons import Explanation, explanation, sections_of
from linkwise.store.collections import read_collection


@dataclass
class MissingLink:
    source: Annotated[str, Field(examples=["runbooks/failover"])]
    target: Annotated[str, Field(examples=["runbooks/backups"])]
    score: Annotated[float, Field(examples=[0.91])]
    source_title: str
    target_title: str
    section: Annotated[SectionName | None, Field(description="The target's part that matches best")]


@dataclass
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


@dataclass
class Point:
    id: str
    title: str
    x: Annotated[float, Field(description="From -1 to 1")]
    y: float
    variance: Annotated[float | None, Field(description="GELD's total")]
    topic: Annotated[int | None, Field(description="Its strongest, as numbered by `/topics`")]
    metadata: Annotated[Metadata | None, Field(description="With `include=metadata`")]


@dataclass
class Map(Provenance):
    documents: Annotated[int, Field(description="How many pass the filter, on the map or not")]
    results: list[Point]


def collection_suggestions(
    backend: Backend,
    collection: str,
    page: ResultPage,
    *,
    after: str | None,
    include_backlinks: bool,
    explain: bool,
) -> CollectionSuggestions:
    live, digest, digest_key = _digest(backend, collection)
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
    found = [
        MissingLink(
            catalogue.id(source),
            catalogue.id(target),
            score,
            catalogue.title(source),
            catalogue.title(target),
            sections_of(np.array([target]), query_of(source))[0],
        )
        for source, target, score in links
    ]
    results: list[ExplainedLink] | list[MissingLink] = found
    if explain:
        reasons = _reasons(backend, live, [link[:2] for link in links], selection)
        results = [
            ExplainedLink(**vars(link), **vars(explanation(live.view, reasons[source, target])))
            for link, (source, target, _) in zip(found, links, strict=True)
        ]
    ready = digest.version_key == live.collection.version_key
    return CollectionSuggestions(
        AUTO, live.version, live.pending, calibrated, ready, results, cursor, restarted
    )


def _reasons(
    backend: Backend, live: Live, links: Sequence[tuple[int, int]], selection: Selection
) -> dict[tuple[int, int], Reason]:
    targets_of: dict[int, list[int]] = {}
    for source, target in links:
        targets_of.setdefault(source, []).append(target)

    def read_text(row: int | None) -> str:
        assert row is not None
        return indexed_texts(backend, live, [row]).get(row, "")

    reasons: dict[tuple[int, int], Reason] = {}
    for source, targets in targets_of.items():
        suggester = Suggester(StoredQuery(live.view, source), with_backlinks=True)
        own = suggester.explain(np.array(targets), selection, read_text)
        reasons |= {(source, target): r for target, r in zip(targets, own, strict=True)}
    return reasons


def read_map(
    backend: Backend, collection: str, condition: Filter | None, *, with_metadata: bool
) -> Map:
    live, digest, _ = _digest(backend, collection)
    view = live.view
    if digest is None or digest.version_key is None or view.version is None:
        raise ConflictError(
            "The map is not ready: the worker draws it after each training", code="map_not_ready"
        )
    selection = view.select(condition)
    rows, positions = digest.points(view)
    rows, positions = rows[selection.mask[rows]], positions[selection.mask[rows]]
    variances = np.full(len(rows), np.nan) if view.variances is None else view.variances[rows]
    columns = rows.tolist(), positions.tolist(), variances.tolist(), _strongest_topics(view, rows)
    points = [
        Point(
            view.catalogue.id(row),
            view.catalogue.title(row),
            round(x, 5),
            round(y, 5),
            None if math.isnan(variance) else variance,
            None if topic < 0 else topic,
            view.catalogue.metadata(row) if with_metadata else None,
        )
        for row, (x, y), variance, topic in zip(*columns, strict=True)
    ]
    return Map(view.version.best_model, live.version, live.pending, selection.count, points)


def _strongest_topics(view: View, rows: Ints) -> list[int]:
    model = next((name for name in TOPIC_MODELS if name in view.spaces), None)
    if model is None or view.version is None:
        return [-1] * len(rows)
    space, count = view.spaces[model], len(view.version.coherence[model])
    strongest = space.vectors(rows)[:, :count].argmax(axis=1)
    topics: list[int] = np.where(space.placed[rows], strongest, -1).tolist()
    return topics


def _digest(backend: Backend, name: str) -> tuple[Live, Digest | None, str | None]:
    """With the digest's key."""
    live = backend.views.current(name)
    collection = read_collection(backend.database, name)
    if collection.id == live.collection.id and collection.digest_key:
        with suppress(DamagedArtefactError):  # reported, so the worker makes another
            key = collection.digest_key
            return live, backend.views.load(collection.id, key, Digest), key
    return live, None, None
