"""What an editor should look at: orphans, dangling links and near-duplicates."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from linkwise.arrays import Array, Ints
from linkwise.index.selection import Selection
from linkwise.index.words import near_duplicates
from linkwise.records import Metadata
from linkwise.services.backend import Backend
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.ranked import ResultPage

AuditKind = Literal["orphans", "dangling", "duplicates"]


@dataclass
class Orphan:
    """No document links to it."""

    id: str
    title: str
    metadata: Metadata


@dataclass
class DanglingLink:
    """Its target is no document's id or alias."""

    source: str
    target: str
    source_title: str


@dataclass
class Duplicate(DanglingLink):
    """Two documents with nearly the same words. `source` is the smaller id."""

    target_title: str
    score: Annotated[float, Field(description="The share of their distinct words that both use")]


@dataclass
class Counts:
    orphans: int
    dangling: int
    duplicates: int


@dataclass
class Audit:
    counts: Counts
    kind: AuditKind
    pending: int
    results: list[Orphan] | list[Duplicate] | list[DanglingLink]


def audit(backend: Backend, collection: str, kind: AuditKind, page: ResultPage) -> Audit:
    live = backend.views.current(collection)
    catalogue = live.view.catalogue
    selection = live.view.select(page.filter)
    if audit not in selection.cache:
        selection.cache[audit] = _findings(live, selection)
    findings: dict[str, tuple[Array, ...]] = selection.cache[audit]
    counts = Counts(**{name: len(columns[0]) for name, columns in findings.items()})
    rows = zip(*(column[page.offset : page.end].tolist() for column in findings[kind]), strict=True)
    id, title = catalogue.id, catalogue.title
    results: list[Orphan] | list[Duplicate] | list[DanglingLink]
    if kind == "orphans":
        results = [Orphan(id(row), title(row), catalogue.metadata(row)) for (row,) in rows]
    elif kind == "dangling":
        results = [DanglingLink(id(source), id(name), title(source)) for source, name in rows]
    else:
        results = [Duplicate(id(a), id(b), title(a), title(b), score) for a, b, score in rows]
    return Audit(counts, kind, live.pending, results)


def _findings(live: Live, selection: Selection) -> dict[str, tuple[Array, ...]]:
    view = live.view
    graph, rows = view.graph, selection.rows
    rows = rows[view.catalogue.order(rows, np.zeros(len(rows)))]
    ranks = np.zeros(view.catalogue.size, np.int64)
    ranks[rows] = np.arange(len(rows))

    firsts, seconds, scores = near_duplicates(view.words, rows)
    lower, higher = np.sort([ranks[firsts], ranks[seconds]], axis=0)
    order = np.lexsort((higher, lower, -scores))
    return {
        "orphans": (rows[graph.incoming.lengths(rows) == 0],),
        "dangling": _dangling(live, selection, ranks),
        "duplicates": (rows[lower[order]], rows[higher[order]], scores[order]),
    }


def _dangling(live: Live, selection: Selection, ranks: Ints) -> tuple[Ints, Ints]:
    """By source, then by target."""
    catalogue, graph = live.view.catalogue, live.view.graph
    absent = {catalogue.id(row): row for row in (graph.resolved < 0).nonzero()[0].tolist()}
    names = np.array([absent[name] for name in sorted(absent.keys() - live.waiting)], np.int64)
    positions, sources = graph.written.backward.gather(names)
    positions, sources = positions[selection.mask[sources]], sources[selection.mask[sources]]
    order = np.lexsort((positions, ranks[sources]))
    return sources[order], names[positions[order]]
