"""Rank documents for a search: by their words, fused with their vectors."""

from copy import copy
from functools import cached_property

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import distinct
from linkwise.index.search import Reading, Steering, WordMatch
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODED, ENCODER, ByPassage
from linkwise.index.view import View
from linkwise.ranking.pages import NOTHING, Ranked, Scorer, rank, rank_all
from linkwise.ranking.query import DraftQuery
from linkwise.ranking.search.signals import (
    DEFAULT_WEIGHTS,
    GAINS,
    CloseReading,
    Weights,
    closely_read,
)
from linkwise.ranking.similar.blend import by_vector
from linkwise.text.search_query import QUOTES, SearchQuery
from linkwise.text.spelling import plain

# Both were chosen with benchmarks/search.
TRAINED_ALPHA = 0.2
ENCODER_ALPHA = 0.6

SIGNALS = ("words", "name", *GAINS, "meaning", "boost")
_UNSTEERED = Steering()
_TINY = np.finfo(np.float32).tiny


class Search:
    """One query's matches among the documents of `scope`, and their order."""

    def __init__(
        self,
        view: View,
        query: SearchQuery,
        scope: Selection,
        steering: Steering = _UNSTEERED,
        weights: Weights = DEFAULT_WEIGHTS,
    ) -> None:
        assert view.search is not None
        self.view, self._factors = view, steering.factors
        words = WordMatch(view.search, view.graph, query, scope, weights.naming, steering)
        self._is_unquoted = query.quotes_in_passing and not words.scores.count
        if self._is_unquoted:
            (query := copy(query)).required = []
            words = WordMatch(view.search, view.graph, query, scope, weights.naming, steering)
        self.words = words
        self.selection: Selection = words.selection
        """What a result may be: admitted, with every phrase, and without what is excluded."""
        self.browses = not query.text.strip()
        """With no words, everything that is admitted matches."""
        self.total: int = self.selection.count if self.browses else words.scores.count
        self._close = None
        self._read, self._read_scores = NOTHING
        if words.scores.count:
            self._close = close = CloseReading(view, words, weights, self._factors)
            self._read, self._read_scores = close.rows, close.scores
        self.space: str | None = None
        self.alpha = 0.0
        self.notes: list[str] = []

    @cached_property
    def matches(self) -> Ints:
        """The rows that match by words, ascending."""
        return self.selection.rows if self.browses else self.words.scores.rows()

    @property
    def read_count(self) -> int:
        """So many of the first results cost nothing more."""
        return closely_read(self.words)

    def fuse(self, model: str | None, alpha: float | None, visible: Selection) -> None:
        """Let vectors count. `model` is one's name, or None for the best space that knows
        the query. `visible` is as for a `DraftQuery`."""
        view = self.view
        if alpha == 0 or self.browses or not (model or alpha or ENCODER in view.spaces):
            return
        self._draft = DraftQuery.of_search(view, self.words.query.text, visible)
        best_model = view.version.best_model if view.version and alpha else None
        for name in [model] if model else [ENCODER, best_model]:
            if name and name in view.spaces and self._draft.vector(name).any():
                usual = ENCODER_ALPHA if name in ENCODED else TRAINED_ALPHA
                self.space, self.alpha = name, usual if alpha is None else alpha
                break
        if self._draft.lacks_encoder:
            self.notes = ["The encoder is not available, so the search went by words."]

    def first(self, count: int) -> Ranked:
        """The best `count` results, ties by id."""
        catalogue = self.view.catalogue
        if self.space is None:
            read = len(self._read)
            if count <= read or self.total <= read:
                return Ranked(self._read[:count], self._read_scores[:count])
            rows, scores = self.words.scores.best(count)
            rows[:read], scores[:read] = self._read, self._read_scores
            return rank_all(rows, scores, catalogue, count)
        scorer: Scorer = self._candidates
        if self.alpha == 1 and self.space not in ENCODED and self._factors is None:
            scorer = by_vector(self.view.spaces[self.space], self.vector)
        return rank(scorer, self.selection, catalogue, count)

    def scores_of(self, rows: Ints) -> Floats:
        """Each whatever the others are."""
        words = self.word_scores(rows)
        return words if self.space is None else self.fused(rows, words, self._cosines(rows, words))

    def word_scores(self, rows: Ints) -> Floats:
        """0 for a document that no word matches."""
        signals = self.words.scores.signals(rows)
        scores = self.boosted(rows, signals[0] + signals[1])
        scores[(scores == 0) & signals.any(axis=0)] = _TINY
        at, places = self._among_read(rows)
        scores[at] = self._read_scores[places]
        return scores

    def signals_of(self, rows: Ints) -> Floats:
        """A line for each of `SIGNALS`. A score is the sum of the others, times the last."""
        signals = np.zeros((len(SIGNALS), len(rows)), np.float32)
        signals[:2] = self.words.scores.signals(rows)
        if self._close:
            at = self._among_read(rows)[0]
            signals[2:-2, at] = self._close.gains(rows[at])
        if self.space:
            signals *= self._word_weight
            signals[-2] = self.alpha * self._cosines(rows, self.word_scores(rows))
        signals[-1] = 1 if self._factors is None else self._factors.by_row.take(rows)
        return signals

    def boosted(self, rows: Ints | int, scores: Floats) -> Floats:
        return scores if self._factors is None else scores * self._factors.by_row.take(rows)

    def fused(self, rows: Ints | int, words: Floats, cosines: Floats) -> Floats:
        """`words` are boosted already."""
        meaning = self.boosted(rows, self.alpha * cosines)
        return np.asarray(self._word_weight * words + meaning, np.float32)

    @property
    def vector(self) -> Floats:
        assert self.space
        return self._draft.vector(self.space)

    @property
    def by_passage(self) -> ByPassage | None:
        """The space, if it has vectors for passages."""
        space = self.space and self.view.spaces[self.space].for_search
        return space if isinstance(space, ByPassage) else None

    def reading_of(self, rows: Ints) -> tuple[Reading, list[int]]:
        """One that holds these rows, and their places in it."""
        if self._close and None not in (places := [*map(self._close.places.get, rows.tolist())]):
            return self._close.reading, places
        return Reading(self.words, rows.astype(np.int32)), [*range(len(rows))]

    def corrected(self) -> str | None:
        """The query as it was understood, if not as typed. The best match that has a near
        spelling supplies it."""
        text = typed = self.words.query.text
        for sought, place, nearest in reversed(self.words.respelt):
            written = self._close.reading.spelling(place) if self._close else None
            word = plain(written).strip("_").lower() if written else nearest
            text = text[: sought.start] + word + text[sought.end :]
        if self._is_unquoted and self.total:
            text = text.translate(dict.fromkeys(map(ord, QUOTES)))
        return None if text == typed else text

    @property
    def _word_weight(self) -> float:
        # Only the encoder understands words that no document has, so it then counts for more.
        return (1 - self.alpha) * (self.words.known_share if self.space in ENCODED else 1)

    def _among_read(self, rows: Ints) -> tuple[Ints, Ints]:
        """The places of those that were read: among `rows`, and among all that were."""
        at, places = (rows[:, None] == self._read).nonzero()
        return at, places

    def _cosines(self, rows: Ints, words: Floats) -> Floats:
        assert self.space
        space = self.view.spaces[self.space].for_search
        cosines, placed = space.scores(self.vector, rows), space.placed.take(rows)
        if not placed.all():
            cosines[~placed] = self._stand_ins(words[~placed])
        return cosines

    def _candidates(self, selection: Selection, depth: int) -> Ranked:
        assert self.space
        within = None if selection is self.selection else selection.mask
        rows = self.words.scores.best(3 * depth, within)[0]
        # Light vectors only reorder what words find, unless those find too few.
        if self.alpha > TRAINED_ALPHA or len(rows) < depth:
            space = self.view.spaces[self.space].for_search
            rows = distinct(rows, space.nearest(self.vector, selection, depth))
        return Ranked(rows, self.scores_of(rows)) if len(rows) else NOTHING

    def _stand_ins(self, words: Floats) -> Floats:
        """A document with no position must not lose by it: if it would be the nth best by its words
        among the best matches that have one, it gets their nth best cosine."""
        assert self.space
        space = self.view.spaces[self.space].for_search
        placed = space.placed.take(self._read)
        if not placed.any():
            return words.clip(max=1)
        by_words = np.sort(-self._read_scores[placed])
        cosines = -np.sort(-space.scores(self.vector, self._read[placed]))
        return cosines.take(by_words.searchsorted(-words), mode="clip")
