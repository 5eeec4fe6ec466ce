"""Score and explain the links that one document could gain."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from linkwise.arrays import Floats, Ints, section
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODER
from linkwise.ranking.pages import FIRST_TIER, Ranked, filled, rank
from linkwise.ranking.query import Query, StoredQuery
from linkwise.ranking.similar.blend import encoder_of
from linkwise.ranking.suggest.paths import Direction
from linkwise.ranking.suggest.prior import prior
from linkwise.ranking.suggest.ranker import Ranker, query_terms
from linkwise.ranking.suggest.reasons import ReadText, Reason, heaviest, shared_words
from linkwise.ranking.suggest.signals import Signals
from linkwise.ranking.suggest.spots import Place, Spots

LEANINGS = "leanings"
"""A version's array, by fitted document: what feedback adds to the logit of a link to it."""


class Suggester:
    def __init__(
        self, query: Query, direction: Direction = "out", *, with_backlinks: bool = False
    ) -> None:
        """`with_backlinks` saves time if the selections will admit them, and changes no score."""
        self._query, self._view, self._direction = query, query.view, direction
        self._with_backlinks = with_backlinks

    def score(self, selection: Selection, depth: int) -> Ranked:
        signals = self._signals
        rows = filled(signals.candidates(selection, depth), selection, self._view.catalogue, depth)
        if (places := signals.places_of(rows)) is None:
            logits = self._ranker.logits(signals.features(rows))
        else:
            logits = self._measured_logits.take(places)
        terms = query_terms(self._measured_logits[signals.in_pool], signals.link_counts)
        leanings = self._leanings(rows)
        return Ranked(rows, self._ranker.probabilities(logits, terms, signals.is_unseen, leanings))

    def named(
        self, selection: Selection, min_score: float
    ) -> Iterator[tuple[int, float, Iterator[tuple[int, int]]]]:
        """Of the first results, those that a source names, with their scores and mentions."""
        rows, scores = rank(self.score, selection, self._view.catalogue, FIRST_TIER)
        mentions = self._signals.mentions(rows)
        for row, score in zip(rows.tolist(), scores.tolist(), strict=True):
            if score >= min_score:
                yield row, score, mentions.anchor_tokens(row)

    def explain(
        self, rows: Ints, selection: Selection, read_text: ReadText, place: Place | None = None
    ) -> list[Reason]:
        query, signals, neighbours = self._query, self._signals, self._view.graph.neighbours
        contributions = self._ranker.contributions(signals.features(rows), signals.pool_features)
        contributions["feedback"] = self._leanings(rows)
        mentions = signals.mentions(rows)
        spots_in = cache(lambda source: Spots(source, read_text(source.row), place))
        reasons = []
        for position, row in enumerate(rows.tolist()):
            other = StoredQuery(self._view, row)
            source, target = (query, other) if self._direction == "out" else (other, query)
            spots = spots_in(source)
            anchor = spots.anchor(mentions.anchor_tokens(row))
            common = np.intersect1d(query.neighbours, neighbours[row], assume_unique=True)
            rises = {name: float(all_[position]) for name, all_ in contributions.items()}
            reasons.append(
                Reason(
                    words=shared_words(query, row),
                    neighbours=selection.scope.keep(common),
                    signals=heaviest(rises),
                    anchor=anchor,
                    sentence=None if anchor else spots.sentence(target),
                )
            )
        return reasons

    def _leanings(self, rows: Ints) -> Floats:
        placement = self._view.placement
        leanings = placement.version.ranking_arrays.get(LEANINGS) if placement else None
        if placement is None or leanings is None or self._direction == "in":
            return np.zeros(len(rows), np.float32)
        return np.asarray(leanings.take(placement.fitted_rows.take(rows)))  # the last entry is 0

    @cached_property
    def _signals(self) -> Signals:
        return Signals(self._query, self._direction, self._with_backlinks)

    @cached_property
    def _measured_logits(self) -> Floats:
        return self._ranker.logits(self._signals.measured_features)

    @cached_property
    def _ranker(self) -> Ranker:
        version = self._view.version
        facts = version.ranking_facts.get("rankers", {}).get(self._direction) if version else None
        if version is None or facts is None:
            return prior(self._direction)
        ranker = Ranker.restore(facts, section(self._direction, version.ranking_arrays))
        if ranker is None or not ranker.can_read(self._signals.measured_features):
            return prior(self._direction)
        is_same_encoder = encoder_of(self._view) == version.ranking_facts["encoder"]
        return ranker if is_same_encoder else ranker.ignoring(ENCODER)
