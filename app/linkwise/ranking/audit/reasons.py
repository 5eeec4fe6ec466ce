"""The words, and the place in the text, that show why a page or a link was reported."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Ints, unit_rows
from linkwise.arrays.ragged import Ragged
from linkwise.index.view import View
from linkwise.ranking.audit.unfocused import PASSAGES, cut_scores
from linkwise.ranking.audit.weights import TermWeights
from linkwise.ranking.sections import BestSection, first_tokens, section_at
from linkwise.text.lexicon import Tokens
from linkwise.text.wordlike import is_wordlike

_WORDS, _CANDIDATE_WORDS = 4, 24
_CANDIDATE_LINES = 16
_HEADING_ADVANTAGE = 0.02  # in cosine: a new subject seldom begins within a section


class Part(NamedTuple):
    """One of the two parts of a page that changes its subject."""

    words: list[str]
    start: int
    """An offset in the text."""
    section: BestSection | None


class Page:
    """A live document's words, in order."""

    def __init__(self, view: View, weights: TermWeights, row: int) -> None:
        self._view, self._weights, self._row = view, weights, row
        self._tokens = tokens = view.words.own_tokens(row)
        self._places = weights.are_words(tokens.terms).nonzero()[0]
        self._terms, self._numbers = np.unique(tokens.terms[self._places], return_inverse=True)

    def subject(self) -> list[str]:
        return self._telling_words(self._vector(self._numbers))

    def shared_words(self, other: "Page") -> list[str]:
        _, mine, theirs = np.intersect1d(self._terms, other._terms, True, return_indices=True)
        products = np.zeros(len(self._terms), np.float32)
        products[mine] = self._vector(self._numbers)[mine] * other._vector(other._numbers)[theirs]
        return self._telling_words(products)

    def parts(self) -> tuple[Part, Part]:
        """Before and after the heading or the line at which its subject turns."""
        cut = cut_scores(self._weights, Ragged.of([self._tokens.terms]))[0].argmax()
        around = (cut + np.arange(3)) * len(self._places) // PASSAGES
        low, middle, high = self._places.take(around, mode="clip").tolist()
        headings = {token: at for token, at in self._headings() if low < token < high}
        offsets = _line_starts(self._tokens, low, high) | headings
        if not offsets:  # it turns within one long line
            estimate = np.interp(middle, self._tokens.line_tokens, self._tokens.line_offsets)
            offsets = {middle: round(estimate)}
        turn = min(
            offsets, key=lambda t: np.dot(*self._halves(t)) - _HEADING_ADVANTAGE * (t in headings)
        )
        before, after = self._halves(turn)
        return self._part(before - after, 0), self._part(after - before, offsets[turn])

    def _part(self, weights: Floats, start: int) -> Part:
        return Part(self._telling_words(weights), start, section_at(self._view, self._row, start))

    def _headings(self) -> list[tuple[int, int]]:
        """Each one's first token, and its offset."""
        if not (sections := self._view.catalogue.sections(self._row)):
            return []
        firsts = first_tokens(
            sections, self._tokens.forms, self._tokens.lines, self._view.words.lexicon
        )
        return [(first, section.start) for first, section in zip(firsts, sections, strict=True)]

    def _halves(self, token: int) -> tuple[Floats, Floats]:
        before, after = np.split(self._numbers, [self._places.searchsorted(token)])
        return self._vector(before), self._vector(after)

    def _vector(self, numbers: Ints) -> Floats:
        """TF-IDF with counts hardly damped: a subject is what a text keeps saying."""
        counts = np.bincount(numbers, minlength=len(self._terms))
        return unit_rows(counts**0.75 * self._weights.idf[self._terms])

    def _telling_words(self, weights: Floats) -> list[str]:
        """As this page writes them. Of a word's forms, the commonest has the lowest number."""
        lexicon, forms = self._view.words.lexicon, self._tokens.forms[self._places]
        heaviest = np.argsort(-weights, kind="stable")[:_CANDIDATE_WORDS].tolist()
        words = (lexicon.forms[forms[self._numbers == n].min()] for n in heaviest if weights[n] > 0)
        return list(islice((w for w in words if is_wordlike(w, lexicon.analyser)), _WORDS))


def _line_starts(tokens: Tokens, low: int, high: int) -> dict[int, int]:
    """Offsets by first token, of lines that begin between two tokens."""
    lines = tokens.lines.reshape(-1, 2)
    lines = lines[(lines[:, 0] > low) & (lines[:, 0] < high)]
    return dict(lines[:: len(lines) // _CANDIDATE_LINES + 1].tolist())
