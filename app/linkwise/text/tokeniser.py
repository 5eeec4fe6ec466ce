"""Tokenise a shard of documents, wherever it runs."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from linkwise.arrays.ragged import Ragged
from linkwise.arrays.strings import GrowingIndex, StringIndex
from linkwise.text.lexicon import Tokens
from linkwise.text.scanner import Scanner
from linkwise.text.texts import Text, Texts

_KEPT_CHUNKS = 1_000_000


class Tokenised(NamedTuple):
    texts: Texts
    forms: list[str]
    """What the numbers in `texts` stand for."""

    def numbered_by(self, forms: GrowingIndex) -> Texts:
        """New forms are added."""
        numbers = np.fromiter(map(forms.add, self.forms), np.int32, len(self.forms))
        own = self.texts.forms
        return replace(self.texts, forms=Ragged(own.offsets, numbers.take(own.values)))


class Tokeniser:
    """Reads documents into `Tokenised` shards, quicker as it meets their words again.

    One thread uses it at a time.
    """

    def __init__(self) -> None:
        self._forms = GrowingIndex(StringIndex.of([]))
        self._scanner = Scanner(self._forms.add, _KEPT_CHUNKS, True)

    def __reduce__(self) -> tuple[Callable[[], "Tokeniser"], tuple[()]]:
        return _of_this_process, ()

    def __call__(self, documents: Iterable[tuple[str, str]]) -> Tokenised:
        """Of titles and texts."""
        read = self._scanner.read
        texts = Texts.of([Text.of(Tokens(*read(title, text)), text) for title, text in documents])
        forms, tokens = self._forms, texts.forms
        is_used = np.zeros(len(forms), bool)
        is_used[tokens.values] = True
        numbers = is_used.cumsum(dtype=np.int32) - np.int32(1)
        return Tokenised(
            replace(texts, forms=Ragged(tokens.offsets, numbers.take(tokens.values))),
            [*map(forms.__getitem__, is_used.nonzero()[0].tolist())],
        )


@cache
def _of_this_process() -> Tokeniser:
    return Tokeniser()
