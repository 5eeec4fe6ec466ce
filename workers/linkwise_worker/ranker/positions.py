"""Where the models of one split put its documents and its queries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Ints, unit_rows
from linkwise.arrays.ragged import NO_ROWS, distinct
from linkwise.arrays.shards import slices
from linkwise.index.vectors import Placement
from linkwise.index.view import View
from linkwise.models.version import Version
from linkwise.ranking.query import Query
from linkwise.ranking.similar.blend import WORDS
from linkwise.ranking.suggest.features import subject_cosines
from linkwise.ranking.suggest.signals import Features, feature_names
from linkwise_worker.ranker.examples import TOP, Example

_SCORES_AT_ONCE = 4_000_000


class Cosines(NamedTuple):
    """A query's with its candidates and its nearest in each space."""

    rows: Ints
    by_space: dict[str, Floats]
    """And by `WORDS`."""


class Positions:
    """A split's vectors. Its few thousand queries meet every document, which beats an index."""

    def __init__(self, view: View, version: Version) -> None:
        self._view, self.models = view, version.models
        self._placement = Placement.build(version, view.catalogue, view.words, view.graph)
        self._documents = {name: space.base_vectors for name, space in view.spaces.items()}
        self._documents |= {name: unit_rows(m.fitted.vectors) for name, m in self.models.items()}
        self._drafts: dict[Query, dict[str, Floats]] = {}

    def completed(self, example: Example) -> Example:
        """With the models' features, as `Signals` measures them in a view that has the models."""
        vectors, rows = self._vectors(example.case.query), example.rows
        cosines = [
            subject_cosines(vectors[name], self._documents[name].take(rows, 0), m.prominence > 0)
            for name, m in self.models.items()
        ]
        values = np.concatenate([example.features.values, cosines])
        return replace(example, features=Features(feature_names((*self._documents,)), values))

    def cosines(self, examples: Sequence[Example]) -> Iterator[Cosines]:
        size = self._view.catalogue.base_documents
        for part in slices(len(examples), _SCORES_AT_ONCE // size + 1) if examples else ():
            queries = [example.case.query for example in examples[part]]
            vectors = [*map(self._vectors, queries)]
            scores = {
                name: np.array([own[name] for own in vectors]) @ documents.T
                for name, documents in self._documents.items()
            }
            nearest = [self._nearest(own, queries) for own in scores.values()]
            for at, (example, query) in enumerate(zip(examples[part], queries, strict=True)):
                rows = distinct(example.rows, *(own[at] for own in nearest))
                by_space = {name: own[at].take(rows) for name, own in scores.items()}
                kept = by_space[next(iter(scores))] > -2
                by_space[WORDS] = query.tfidf.scores(rows)
                yield Cosines(rows[kept], {name: own[kept] for name, own in by_space.items()})

    def _nearest(self, scores: Floats, queries: Sequence[Query]) -> Ints:
        """Sets the scores of a query itself, and of what it links to, to -2."""
        for own, query in zip(scores, queries, strict=True):
            own[query.own_rows] = own[query.outgoing] = -2
        count = min(TOP, scores.shape[1])
        return np.asarray(scores.argpartition(-count)[:, -count:])

    def _vectors(self, query: Query) -> dict[str, Floats]:
        if query.row is not None:
            return {name: documents[query.row] for name, documents in self._documents.items()}
        if query not in self._drafts:
            row = self._placement.draft_row(query.tokens, NO_ROWS)
            self._drafts[query] = {name: query.vector(name) for name in self._view.spaces} | {
                name: unit_rows(model.vector(row)) for name, model in self.models.items()
            }
        return self._drafts[query]
