"""Rank documents for a search: by their words, fused with their vectors."""

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODER
from linkwise.index.view import View
from linkwise.index.words import Bm25Query, exact_matches
from linkwise.ragged import distinct
from linkwise.ranking.pages import NOTHING, Ranked, Scorer
from linkwise.ranking.query import DraftQuery
from linkwise.ranking.similar.blend import by_vector

READ_CHARACTERS = 10_000
# Both were chosen with benchmarks/search.
TRAINED_ALPHA = 0.2
ENCODER_ALPHA = 0.6
# BM25 lies between 0 and 1, so at either default no cosine makes up for an exact match.
_EXACT_BONUS = 4


class Search:
    def __init__(self, view: View, text: str) -> None:
        self._view = view
        self._text = text[:READ_CHARACTERS]
        self._draft = DraftQuery.of_search(view, self._text)
        self.words = Bm25Query(view.words, self._draft.tokens.terms)

    def scorer(self, model: str | None, alpha: float | None) -> Scorer:
        """`model` is a trained one's name, or None for the best space that knows the query."""
        space = self._space(model) if alpha != 0 else None
        if space is None:
            return self._by_words
        if alpha is None:
            alpha = ENCODER_ALPHA if space == ENCODER else TRAINED_ALPHA
        if alpha == 1 and space != ENCODER:
            return by_vector(self._view.spaces[space], self._draft.vector(space))
        return self._fused(space, alpha)

    def _space(self, model: str | None) -> str | None:
        version = self._view.version
        for name in [model] if model else [ENCODER, version.best_model if version else None]:
            if name and name in self._view.spaces and self._draft.vector(name).any():
                return name
        return None

    def _by_words(self, selection: Selection, depth: int) -> Ranked:
        return self._scored(selection, self.words.nearest(selection, 3 * depth))

    def _scored(self, selection: Selection, *candidates: Ints, scale: float = 1) -> Ranked:
        """The `words` part of the score, for the candidates and for every exact match."""
        terms = self._draft.tokens.terms
        exact = exact_matches(
            self._view.words, self._view.catalogue, self._text, terms, self.words, selection
        )
        exact_rows = np.fromiter(exact, np.int64, len(exact))
        rows = distinct(exact_rows, *candidates)
        if not len(rows):
            return NOTHING
        scores = scale * self.words.scores(rows)
        if exact:
            scores[rows.searchsorted(exact_rows)] += _EXACT_BONUS * np.array([*exact.values()])
        return Ranked(rows, scores)

    def _fused(self, name: str, alpha: float) -> Scorer:
        space, vector = self._view.spaces[name], self._draft.vector(name)
        # Only the encoder understands words that no document has, so it then counts for more.
        scale = self.words.known_share if name == ENCODER else 1

        def score(selection: Selection, depth: int) -> Ranked:
            found = [self.words.nearest(selection, 3 * depth)]
            # Light vectors only reorder what words find, unless those find too few.
            if alpha > TRAINED_ALPHA or len(found[0]) < depth:
                found.append(space.nearest(vector, selection, depth))
            rows, words = self._scored(selection, *found, scale=scale)
            cosines = _with_stand_ins(space.scores(vector, rows), words, space.placed.take(rows))
            return Ranked(rows, (1 - alpha) * words + alpha * cosines)

        return score


def _with_stand_ins(cosines: Floats, words: Floats, placed: Mask) -> Floats:
    """A document with no position must not lose by it: if it is the nth best by its words, it
    gets the nth best cosine."""
    if placed.all():
        return cosines
    if not placed.any():
        return words.clip(max=1)
    by_words, by_cosine = np.sort(-words[placed]), np.sort(cosines[placed])[::-1]
    places = by_words.searchsorted(-words[~placed])
    cosines[~placed] = by_cosine.take(places, mode="clip")
    return cosines
