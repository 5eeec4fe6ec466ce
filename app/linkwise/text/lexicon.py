"""Number the tokens of a collection.

A *form* is a token as it was written; a *term* is what the analyser reduces it to. Texts are kept
as forms, which do not depend on the language, so no setting makes us tokenise a text again.
"""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from linkwise.arrays import Array, Arrays, Ints, Mask, prefixed, section
from linkwise.arrays.ragged import NO_ROWS, padded
from linkwise.arrays.strings import GrowingIndex, StringIndex
from linkwise.text.analyser import Analyser, is_stop_term
from linkwise.text.tokens import UNSEEN as UNSEEN
from linkwise.text.tokens import Scanner

PUNCTUATION = -1
_KEPT_CHUNKS = 60_000


@dataclass(frozen=True)
class Tokens:
    """The title's tokens, then the text's, in the order of `linkwise.text.tokens.token_spans`."""

    forms: Ints
    """`UNSEEN` for a draft's token that no stored document spells that way."""
    terms: Ints
    """`PUNCTUATION`, `UNSEEN`, or a term's number."""
    title_length: int
    lines: Ints = field(default_factory=lambda: NO_ROWS)
    """Pairs, end to end: the first token of each of the text's lines that is not blank, and the
    line's offset in the text. A last pair marks the end of both. Empty where lines are unknown."""

    @property
    def line_tokens(self) -> Ints:
        return self.lines[::2]

    @property
    def line_offsets(self) -> Ints:
        return self.lines[1::2]


class Lexicon:
    """The numbers of forms and terms. It only grows, so every snapshot of one base shares it."""

    def __init__(self, analyser: Analyser, arrays: Arrays) -> None:
        self.analyser = analyser
        self.arrays = arrays
        self.forms = GrowingIndex(StringIndex(section("forms", arrays)))
        self.terms = GrowingIndex(StringIndex(section("terms", arrays)))
        self._form_terms: Ints = arrays["form_terms"]
        self._form_lengths: Ints = arrays.get("form_lengths", NO_ROWS)  # a version has no forms
        self._stop: Mask = arrays["stop"]
        # A cycle would keep a replaced base mapped until the next full garbage collection.
        weak_self = weakref.proxy(self)
        self._stored = Scanner(partial(Lexicon._add_token, weak_self), _KEPT_CHUNKS, True)
        self._drafts = Scanner(partial(Lexicon._find_token, weak_self), _KEPT_CHUNKS, False)

    def __reduce__(self) -> tuple[object, ...]:
        assert len(self.forms) == len(self.forms.frozen), "only a base's lexicon travels"
        return type(self), (self.analyser, self.arrays)

    @staticmethod
    def pack(forms: list[str], form_terms: Ints, terms: list[str]) -> dict[str, Array]:
        return {
            **prefixed("forms", StringIndex.of(forms).arrays),
            **prefixed("terms", StringIndex.of(terms).arrays),
            "form_terms": form_terms.astype(np.int32),
            "form_lengths": np.fromiter(map(len, forms), np.int32, len(forms)),
            "stop": np.fromiter(map(is_stop_term, terms), bool, len(terms)),
        }

    @classmethod
    def of_terms(cls, analyser: Analyser, terms: list[str]) -> Self:
        return cls(analyser, cls.pack([], NO_ROWS, terms))

    @property
    def form_terms(self) -> Ints:
        return self._form_terms[: len(self.forms)]

    @property
    def form_lengths(self) -> Ints:
        """In code points."""
        return self._form_lengths[: len(self.forms)]

    @property
    def stop(self) -> Mask:
        """Whether each term is a stop word."""
        return self._stop[: len(self.terms)]

    def usual_forms(self, terms: Ints) -> list[str]:
        """A base numbers its forms from the most used down, so a term's first is its usual one."""
        numbers, first_forms = np.unique(self.form_terms, return_index=True)
        return [self.forms[form] for form in first_forms[numbers.searchsorted(terms)].tolist()]

    def add(self, title: str, text: str) -> Tokens:
        """Read a stored document, numbering what is new. One thread adds at a time."""
        return Tokens(*self._stored.read(title, text))

    def read(self, title: str, text: str) -> Tokens:
        """Read a draft or a query, leaving no trace of it."""
        return Tokens(*self._drafts.read(title, text))

    def read_names(self, names: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        """Many short strings as `read` takes a title: their forms, terms and offsets."""
        return Scanner(self._find_token, len(names), True).read_many([*names])

    def _find_token(self, token: str) -> tuple[int, int]:
        if (form := self.forms.find(token)) >= 0:
            return form, int(self._form_terms[form])
        if not (term := self.analyser.term(token)):
            return UNSEEN, PUNCTUATION
        number = self.terms.find(term)
        return UNSEEN, number if number >= 0 else UNSEEN

    def _add_token(self, token: str) -> tuple[int, int]:
        if (form := self.forms.find(token)) >= 0:
            return form, int(self._form_terms[form])
        term = self.analyser.term(token)
        number = self.terms.find(term) if term else PUNCTUATION
        # Each array gets its entry before the string does, since readers take no lock.
        if term and number < 0:
            self._stop = _appended(self._stop, len(self.terms), is_stop_term(term))
            number = self.terms.add(term)
        self._form_terms = _appended(self._form_terms, len(self.forms), number)
        self._form_lengths = _appended(self._form_lengths, len(self.forms), len(token))
        return self.forms.add(token), number


def _appended(array: Array, used: int, value: int) -> Array:
    if used == len(array):
        array = padded(array, used + used // 2 + 64)
    array[used] = value
    return array
