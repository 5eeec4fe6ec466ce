"""Score and explain the links that one document could gain."""

from functools import cache, cached_property

import numpy as np

from linkwise.arrays import Floats, Ints, section
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODER
from linkwise.ranking.pages import Ranked, filled
from linkwise.ranking.query import Query
from linkwise.ranking.similar.blend import encoder_of
from linkwise.ranking.suggest.blend import blend_parts, blend_scores
from linkwise.ranking.suggest.paths import Direction
from linkwise.ranking.suggest.ranker import Ranker, query_terms
from linkwise.ranking.suggest.reasons import (
    AnchorFinder,
    Place,
    ReadText,
    Reason,
    heaviest,
    shared_words,
)
from linkwise.ranking.suggest.signals import Signals


class Suggester:
    def __init__(self, query: Query, direction: Direction = "out") -> None:
        self._query, self._view, self._direction = query, query.view, direction

    @property
    def calibrated(self) -> bool:
        """Whether a learnt ranker gives the scores, which are then probabilities."""
        return self._ranker is not None

    def score(self, selection: Selection, depth: int) -> Ranked:
        signals, ranker = self._signals, self._ranker
        rows = filled(signals.candidates(selection, depth), selection, self._view.catalogue, depth)
        features = signals.features(rows)
        if ranker is None:
            return Ranked(rows, blend_scores(self._view, features))
        pool_logits = ranker.logits(signals.pool_features)
        logits = pool_logits if features is signals.pool_features else ranker.logits(features)
        terms = query_terms(pool_logits, signals.own_links)
        return Ranked(rows, ranker.probabilities(logits, terms, signals.is_unseen))

    def explain(
        self, rows: Ints, selection: Selection, read_text: ReadText, place: Place | None = None
    ) -> list[Reason]:
        query, neighbours = self._query, self._view.graph.neighbours
        contributions, mentions = self._contributions(rows), self._signals.mentions(rows)
        finder = cache(lambda source: AnchorFinder(read_text(source)))
        reasons = []
        for position, row in enumerate(rows.tolist()):
            common = np.intersect1d(query.neighbours, neighbours[row], assume_unique=True)
            signals = heaviest(
                {name: float(all_[position]) for name, all_ in contributions.items()}
            )
            source = query.row if self._direction == "out" else row
            found = filter(None, (finder(source).anchor(*s) for s in mentions.anchor_tokens(row)))
            anchor = next(filter(None, map(place, found)) if place else found, None)
            visible = selection.scope.keep(common)
            reasons.append(Reason(shared_words(query, row), visible, signals, anchor))
        return reasons

    def _contributions(self, rows: Ints) -> dict[str, Floats]:
        features = self._signals.features(rows)
        if self._ranker is None:
            return blend_parts(self._view, features)
        return self._ranker.contributions(features, self._signals.pool_features)

    @cached_property
    def _signals(self) -> Signals:
        return Signals(self._query, self._direction)

    @cached_property
    def _ranker(self) -> Ranker | None:
        version = self._view.version
        facts = version.ranking_facts.get("rankers", {}).get(self._direction) if version else None
        if version is None or facts is None:
            return None
        ranker = Ranker.restore(facts, section(self._direction, version.ranking_arrays))
        if ranker is None or not ranker.can_read(self._signals.pool_features):
            return None
        is_same_encoder = encoder_of(self._view) == version.ranking_facts["encoder"]
        return ranker if is_same_encoder else ranker.ignoring(ENCODER)
