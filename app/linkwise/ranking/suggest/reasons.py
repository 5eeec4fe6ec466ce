"""Why a link was suggested, and where in the text it could go."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from linkwise.arrays import Ints
from linkwise.ranking.query import Query
from linkwise.text.tokens import token_spans

ReadText = Callable[[int | None], str]
"""The original `text` of the document at a row; of the draft, for None."""

_CONTEXT = 60
_MOST_WORDS = 5
_MOST_SIGNALS = 4
_LEAST_SHARE = 0.02


@dataclass(frozen=True)
class AnchorSpan:
    text: str
    start: int
    end: int
    """Code points into the source's `text`."""
    context: str

    @classmethod
    def within(cls, text: str, start: int, end: int) -> Self:
        return cls(text[start:end], start, end, text[max(start - _CONTEXT, 0) : end + _CONTEXT])


Place = Callable[[AnchorSpan], AnchorSpan | None]
"""Where an anchor stands in its source's markup. None if no link can go there."""


@dataclass(frozen=True)
class Reason:
    words: list[str]
    """Words that both documents use, the most telling first."""
    neighbours: Ints
    """Visible documents that are linked with both."""
    signals: list[tuple[str, float]]
    """The signals that raised the score most, each with its share of the rise."""
    anchor: AnchorSpan | None


def shared_words(query: Query, row: int) -> list[str]:
    words, own = query.view.words, query.bag
    bag, tokens = words.bag(row), words.own_tokens(row)
    terms, here, there = np.intersect1d(own.terms, bag.terms, True, return_indices=True)
    products = own.weights[here] * bag.weights[there]
    top = (-products).argsort(kind="stable")[:_MOST_WORDS]
    forms = [
        tokens.forms[(tokens.terms == term).argmax()] for term in terms[top[products[top] > 0]]
    ]
    return [words.lexicon.forms[form] for form in forms]


def heaviest(contributions: Mapping[str, float]) -> list[tuple[str, float]]:
    rises = sorted(((-rise, name) for name, rise in contributions.items() if rise > 0))
    total = sum(rise for rise, _ in rises)
    shares = [(name, round(rise / total, 3)) for rise, name in rises[:_MOST_SIGNALS]]
    return [(name, share) for name, share in shares if share >= _LEAST_SHARE]


class AnchorFinder:
    """Turns token numbers into offsets. It reads a text once, and only as far as it must."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._unread = token_spans(text)
        self._spans: list[tuple[int, int]] = []

    def anchor(self, first_token: int, end_token: int) -> AnchorSpan | None:
        """None if the text has been replaced by one that is too short."""
        self._spans += islice(self._unread, max(end_token - len(self._spans), 0))
        if len(self._spans) < end_token:
            return None
        start, end = self._spans[first_token][0], self._spans[end_token - 1][1]
        return AnchorSpan.within(self._text, start, end)
