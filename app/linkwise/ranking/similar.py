"""Rank documents by their likeness to a query."""

from collections.abc import Mapping

from linkwise.arrays import Floats
from linkwise.index.ragged import distinct
from linkwise.index.selection import Selection
from linkwise.index.space import Space
from linkwise.index.view import View
from linkwise.ranking.pages import NOTHING, Ranked, Scorer, filled
from linkwise.ranking.query import Query

WORDS = "words"
_FIXED_VECTOR_WEIGHT = 0.3


def by_vector(space: Space, vector: Floats) -> Scorer:
    """Cosines in one space. Documents with no position are never scored."""

    def score(selection: Selection, depth: int) -> Ranked:
        rows = space.nearest(vector, selection, depth)
        return Ranked(rows, space.scores(vector, rows).clip(-1, 1)) if len(rows) else NOTHING

    return score


def by_blend(query: Query) -> Scorer:
    """A weighted sum of the cosines of words and of vectors."""
    view = query.view
    weights = blend_weights(view)
    vectors = {name: query.vector(name) for name in weights if name != WORDS}

    def score(selection: Selection, depth: int) -> Ranked:
        nearest = (view.spaces[n].nearest(v, selection, 2 * depth) for n, v in vectors.items())
        rows = distinct(query.tfidf.nearest(selection, 3 * depth), *nearest)
        rows = filled(rows, selection, view.catalogue, depth)
        scores = weights[WORDS] * query.tfidf.scores(rows)
        for name, vector in vectors.items():
            scores += weights[name] * view.spaces[name].scores(vector, rows)
        return Ranked(rows, scores)

    return score


def blend_weights(view: View) -> Mapping[str, float]:
    """By `WORDS` and by space."""
    if view.version is None:
        return {WORDS: 1}
    return {WORDS: 1 - _FIXED_VECTOR_WEIGHT, view.version.best_model: _FIXED_VECTOR_WEIGHT}
