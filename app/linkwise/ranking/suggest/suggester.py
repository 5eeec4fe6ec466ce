"""Score and explain the links that one document could gain."""

from functools import cached_property

import numpy as np

from linkwise.arrays import Floats, Ints, section
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODED
from linkwise.index.view import View
from linkwise.ranking.pages import Ranked, filled
from linkwise.ranking.query import Query, StoredQuery
from linkwise.ranking.sections import has_sections
from linkwise.ranking.similar.blend import encoder_of
from linkwise.ranking.suggest.anchors import Place
from linkwise.ranking.suggest.features import chances
from linkwise.ranking.suggest.mentions import Mentions
from linkwise.ranking.suggest.paragraph import Paragraph, is_paragraph
from linkwise.ranking.suggest.paths import Direction
from linkwise.ranking.suggest.placing import Placement, Placer, linked_section
from linkwise.ranking.suggest.prior import prior
from linkwise.ranking.suggest.ranker import Ranker, query_terms
from linkwise.ranking.suggest.reasons import Reason, heaviest, shared_words
from linkwise.ranking.suggest.signals import Signals, named_by

FEEDBACK_BIASES = "leanings"
"""A version's array, by fitted document: what feedback adds to the logit of a link to it."""


class Suggester:
    def __init__(
        self,
        query: Query,
        direction: Direction = "out",
        *,
        with_backlinks: bool = False,
        named: Mentions | None = None,
        draft: str = "",
        place: Place | None = None,
    ) -> None:
        """`with_backlinks` and `named` are as for `Signals`: they save time, and change no score.
        `draft` is the query's text, if it is not a stored one."""
        self._draft, self._place = draft, place
        self._paragraph = None
        if direction == "out" and is_paragraph(query):
            self._paragraph = Paragraph(query.view, query.tokens.forms, query.tokens.terms)
        self._placers: dict[int | None, Placer] = {}
        self._placements: dict[int, Placement] = {}
        self._named_in: dict[bytes, Mentions] = {}
        self._query, self._view, self._direction = query, query.view, direction
        self._with_backlinks, self._named = with_backlinks, named_by(query, direction, named)

    def score(self, selection: Selection, depth: int) -> Ranked:
        candidates = self._signals.candidates(selection, depth)
        rows = filled(candidates, selection, self._view.catalogue, depth)
        return Ranked(rows, self.scores_of(rows))

    def scores_of(self, rows: Ints) -> Floats:
        signals, ranker = self._signals, self._ranker
        features, logits = signals.measured_features, ranker.logits(signals.measured_features)
        terms = query_terms(signals.of_pool(logits), signals.link_counts)
        if rows is not signals.measured:
            features, places = signals.features(rows), signals.places_of(rows)
            logits = ranker.logits(features) if places is None else logits.take(places)
        logits = ranker.calibrated(logits, terms, signals.is_unseen)
        if self._paragraph:
            logits += prior("paragraph").logits(self._paragraph.features(signals, rows))
        if (biases := self._feedback_biases(rows)) is not None:
            logits += biases
        habit = None if self._query.row is None else signals.naming_habit
        return chances(logits, features.values, habit)

    def fragments(self, rows: Ints) -> list[str | None]:
        """The heading that each link should lead to, or None for its target's top."""
        if not has_sections(self._view):
            return [None] * len(rows)
        named = self._mentions(rows)

        def may_have_one(row: int) -> bool:
            """Far quicker than to place the link."""
            if self._paragraph or named.names_heading_of(row):
                return True
            target = row if self._direction == "out" else self._query.row
            holder = named.holder_of(row)
            return (
                holder >= 0
                and target is not None
                and bool(linked_section(self._view, holder, target))
            )

        return [
            self._placed(row, named).fragment if may_have_one(row) else None
            for row in rows.tolist()
        ]

    def explain(self, rows: Ints, selection: Selection) -> list[Reason]:
        query, signals, neighbours = self._query, self._signals, self._view.graph.neighbours
        contributions = self._ranker.contributions(signals.features(rows), signals.pool_features)
        if self._paragraph:
            tables = (self._paragraph.features(signals, own) for own in (rows, signals.pool))
            for signal, rises in prior("paragraph").contributions(*tables).items():
                contributions[signal] = contributions.get(signal, 0) + rises
        if (biases := self._feedback_biases(rows)) is not None:
            contributions["feedback"] = biases
        named, reasons = self._mentions(rows), []
        for position, row in enumerate(rows.tolist()):
            source, target = self._ends(row)
            anchor = self._placed(row, named).anchor
            common = np.intersect1d(query.neighbours, neighbours[row], assume_unique=True)
            reasons.append(
                Reason(
                    words=shared_words(query, row),
                    neighbours=selection.scope.keep(common),
                    signals=heaviest(
                        {k: float(all_[position]) for k, all_ in contributions.items()}
                    ),
                    anchor=anchor,
                    sentence=None if anchor else self._placer(source).anchors.sentence(target),
                )
            )
        return reasons

    def _mentions(self, rows: Ints) -> Mentions:
        if self._named:
            return self._named
        if (key := rows.tobytes()) not in self._named_in:  # `fragments` and `explain` both ask
            self._named_in[key] = self._signals.mentions(rows)
        return self._named_in[key]

    def _ends(self, row: int) -> tuple[Query, Query]:
        other = StoredQuery(self._view, row)
        return (self._query, other) if self._direction == "out" else (other, self._query)

    def _placed(self, row: int, named: Mentions) -> Placement:
        if row not in self._placements:
            source, target = self._ends(row)
            placer = self._placer(source)
            self._placements[row] = (
                placer.in_paragraph(self._paragraph, named, row)
                if self._paragraph
                else placer.on_name(named.phrases(row), target.row)
            )
        return self._placements[row]

    def _placer(self, source: Query) -> Placer:
        if source.row not in self._placers:
            text = self._draft if source.row is None else self._view.words.body(source.row)
            self._placers[source.row] = Placer(source, text, self._place)
        return self._placers[source.row]

    def _feedback_biases(self, rows: Ints) -> Floats | None:
        placement = self._view.placement
        biases = placement.version.ranking_arrays.get(FEEDBACK_BIASES) if placement else None
        if placement is None or biases is None or self._direction == "in":
            return None
        return np.asarray(biases.take(placement.fitted_rows.take(rows)))  # the last entry is 0

    @cached_property
    def _signals(self) -> Signals:
        return Signals(self._query, self._direction, self._with_backlinks, self._named)

    @property
    def _ranker(self) -> Ranker:
        kept, key = self._view.everything.cache, (Ranker, self._direction)
        if key not in kept:
            kept[key] = _ranker_of(self._view, self._direction)
        ranker: Ranker = kept[key]
        return ranker


def _ranker_of(view: View, direction: Direction) -> Ranker:
    version = view.version
    facts = version.ranking_facts.get("rankers", {}).get(direction) if version else None
    if version is None or facts is None:
        return prior(direction)
    ranker = Ranker.restore(facts, section(direction, version.ranking_arrays))
    if ranker is None:
        return prior(direction)
    is_same_encoder = encoder_of(view) == version.ranking_facts["encoder"]
    return ranker if is_same_encoder else ranker.ignoring(*ENCODED)
