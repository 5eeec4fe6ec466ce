"""Rank documents by their likeness to a query."""

from collections.abc import Mapping

import numpy as np

from linkwise.arrays import Floats
from linkwise.arrays.ragged import distinct
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODED, ENCODER, GELD_ENCODER, EncodedSpace, Space
from linkwise.index.view import View
from linkwise.ranking.pages import NOTHING, Ranked, Scorer, filled
from linkwise.ranking.query import DraftQuery, Query
from linkwise.ranking.similar.hubs import damped

WORDS = "words"
_FIXED_WEIGHT, _ENCODER_WEIGHT = 0.3, 0.5
# A lighter space only reorders what words find, so searching it would be wasted.
_SEARCHED_FROM = 0.2

Weights = Mapping[str, float]
"""By `WORDS` and by space."""


def by_vector(space: Space, vector: Floats) -> Scorer:
    """Cosines in one space. Documents with no position are never scored."""

    def score(selection: Selection, depth: int) -> Ranked:
        rows = space.nearest(vector, selection, depth)
        return Ranked(rows, space.scores(vector, rows).clip(-1, 1)) if len(rows) else NOTHING

    return score


def by_blend(query: Query) -> Scorer:
    """A weighted sum of the cosines of words and of vectors, with hubs damped."""
    blended = by_weights(query, blend_weights(query))

    def score(selection: Selection, depth: int) -> Ranked:
        rows, scores = blended(selection, depth)
        return Ranked(rows, damped(query.view, rows, scores))

    return score


def by_weights(query: Query, weights: Weights) -> Scorer:
    view = query.view
    vectors = {name: query.vector(name) for name in weights if name != WORDS}
    vectors = {name: vector for name, vector in vectors.items() if np.count_nonzero(vector)}
    total = weights[WORDS] + sum(weights[name] for name in vectors)

    def score(selection: Selection, depth: int) -> Ranked:
        rows = query.tfidf.nearest(selection, 3 * depth)
        least = _SEARCHED_FROM * total if len(rows) >= depth else -np.inf
        if searched := [name for name in vectors if weights[name] >= least]:
            nearest = [view.spaces[s].nearest(vectors[s], selection, 2 * depth) for s in searched]
            rows = distinct(rows, *nearest)
        rows = filled(rows, selection, view.catalogue, depth)
        words = query.tfidf.scores(rows)
        if not vectors:
            return Ranked(rows, words)
        scores = weights[WORDS] * words
        for name, vector in vectors.items():
            space = view.spaces[name]
            # Words stand in for a vector that is missing, or a new page would rank low for that.
            cosines = np.where(space.placed.take(rows), space.scores(vector, rows), words)
            scores += weights[name] * cosines
        return Ranked(rows, scores / total)

    return score


def blend_weights(query: Query) -> Weights:
    """The weights chosen on held-out links, if they fit the view's spaces; else fixed ones."""
    view = query.view
    facts = view.version.ranking_facts if view.version else {}
    if "similar" not in facts:
        return fixed_weights(view, view.version.best_model if view.version else None)
    is_unseen = isinstance(query, DraftQuery) and not len(query.outgoing)
    weights: Weights = facts["similar"]["unseen" if is_unseen else "stored"]
    if encoder_of(view) != facts["encoder"]:
        return _with_encoder({n: w for n, w in weights.items() if n not in ENCODED}, view)
    return weights


def fixed_weights(view: View, model: str | None) -> Weights:
    weights = {WORDS: 1 - _FIXED_WEIGHT, model: _FIXED_WEIGHT} if model else {WORDS: 1}
    return _with_encoder(weights, view)


def encoder_of(view: View) -> str | None:
    space = view.spaces.get(ENCODER)
    return space.fingerprint if isinstance(space, EncodedSpace) else None


def _with_encoder(weights: Weights, view: View) -> Weights:
    if ENCODER not in view.spaces:
        return weights
    scale = (1 - _ENCODER_WEIGHT) / sum(weights.values())
    return {name: weight * scale for name, weight in weights.items()} | {
        GELD_ENCODER: _ENCODER_WEIGHT
    }
