"""The collection in two dimensions, from the worker's digest."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from linkwise.arrays import Ints
from linkwise.errors import ConflictError
from linkwise.index.filters import Filter
from linkwise.index.view import View
from linkwise.models.registry import TOPIC_MODELS
from linkwise.records import Metadata
from linkwise.services.backend import Backend
from linkwise.services.queries.digest import read_digest
from linkwise.services.queries.ranked import Provenance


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


def map_of(
    backend: Backend, collection: str, condition: Filter | None, *, with_metadata: bool
) -> Map:
    live, digest, _ = read_digest(backend, collection)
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
            live.metadata(row) if with_metadata else None,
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
