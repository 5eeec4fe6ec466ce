"""Rank documents for a search: their words, fused with their vectors."""

import numpy as np

from linkwise.index.bm25 import Bm25Query
from linkwise.index.ragged import distinct
from linkwise.index.selection import Selection
from linkwise.ranking.pages import Ranked, Scorer
from linkwise.ranking.query import DraftQuery

DEFAULT_ALPHA = 0.1


def by_search(query: DraftQuery, words: Bm25Query, space: str | None, alpha: float) -> Scorer:
    vector = query.vector(space) if space and alpha else np.zeros(0, np.float32)

    def score(selection: Selection, depth: int) -> Ranked:
        rows = words.nearest(selection, 3 * depth)
        if not space or not vector.any():
            return Ranked(rows, words.scores(rows))
        vectors = query.view.spaces[space]
        rows = distinct(rows, vectors.nearest(vector, selection, depth))
        return Ranked(rows, (1 - alpha) * words.scores(rows) + alpha * vectors.scores(vector, rows))

    return score
