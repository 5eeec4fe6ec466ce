"""A short text, set against each section of the documents that it might link to."""

from functools import cached_property

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.index.names import BREAK, Stream
from linkwise.index.view import View
from linkwise.ranking.query import Query
from linkwise.ranking.sections import MEASURES, Matcher, Parts
from linkwise.ranking.suggest.signals import Features, Signals
from linkwise.text.lexicon import Tokens

LONGEST = 400
"""In tokens."""
_OF_PARTS = ("fit", "body", "coverage", "pairs", "heading", "run", "whole-run")
_AMOUNTS = (
    *(f"sections.{name}" for name in _OF_PARTS),
    *(f"sections.title-{name}" for name in ("pairs", "heading", "run", "whole-run")),
    "sections.count",
)
_NAMES = (*_AMOUNTS, *(f"{name}-of-best" for name in _AMOUNTS))


def is_paragraph(query: Query) -> bool:
    """Whether it is what an editor has just written, and not a whole page."""
    tokens = query.tokens
    return query.row is None and not tokens.title_length and 0 < len(tokens.forms) <= LONGEST


class Paragraph:
    def __init__(self, view: View, forms: Ints, terms: Ints) -> None:
        self.view = view
        self.stream = Stream(forms, terms, np.array([0, 0, len(forms)]), view.names.marks)
        self.bag = view.words.bag_of(Tokens(forms, terms, 0))
        self._parts: dict[int, Parts] = {}

    @cached_property
    def places(self) -> Ints:
        """By symbol: its term's place in the bag. One past the last if it has none."""
        terms = self.stream.terms
        return np.where(terms >= 0, self.bag.terms.searchsorted(terms), len(self.bag.terms))

    @cached_property
    def rarities(self) -> Floats:
        """By place. 0 for a stop word."""
        return np.append(self.view.words.idf.take(self.bag.terms), np.float32(0))

    def parts(self, rows: Ints) -> list[Parts]:
        wanted: list[int] = rows.tolist()
        if missing := [row for row in wanted if row not in self._parts]:
            is_word = self.stream.terms >= 0
            kept = (self.rarities[self.places] > 0) | ~is_word & (self.stream.marks <= BREAK)
            phrase = np.where(is_word, self.places, -1)[kept]
            with Matcher(self.view, self.bag.terms, self.bag.weights, phrase) as matcher:
                self._parts |= {row: matcher.parts(row) for row in missing}
        return [self._parts[row] for row in wanted]

    def features(self, signals: Signals, rows: Ints) -> Features:
        """Those of the signals, and how well the documents' sections match."""
        names, values = signals.features(rows)
        amounts = self._amounts(rows)
        highest = self._amounts(signals.pool).max(axis=1, keepdims=True, initial=0)
        of_best = np.minimum(amounts / (highest + 1e-6), 1.5)
        return Features((*names, *_NAMES), np.vstack([values, amounts, of_best]))

    def _amounts(self, rows: Ints) -> Floats:
        """The best of each document's parts, and its title."""
        tables = [parts.measures for parts in self.parts(rows)]
        if not tables:
            return np.empty((len(_AMOUNTS), 0), np.float32)
        counts = np.array([*map(len, tables)])
        tops = counts.cumsum() - counts
        fit, body, coverage, heading, whole, run, pairs, _, _ = np.concatenate(tables).T
        values = np.array([fit, body, coverage, pairs, heading, run, run * run / (whole + 1e-6)])
        of_title = values[3:, tops]
        values[4:, tops] = 0
        found = np.vstack([np.maximum.reduceat(values, tops, axis=1), of_title, np.log(counts)])
        return np.asarray(np.sqrt(found), np.float32)

    def bodies(self, row: int, first: int, end: int) -> Floats:
        """By part: how well its text matches some of the symbols alone."""
        places = np.unique(self.places[first:end])
        places = places[self.rarities[places] > 0]
        with Matcher(self.view, self.bag.terms[places], self.rarities[places]) as matcher:
            return np.asarray(matcher.parts(row).measures[:, MEASURES.index("body")])
