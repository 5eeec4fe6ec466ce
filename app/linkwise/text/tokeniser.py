"""Tokenise a shard of documents, wherever it runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import starmap
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Ints
from linkwise.arrays.loops import looked_up, occurrences
from linkwise.arrays.ragged import Ragged, offsets_of
from linkwise.arrays.strings import GrowingIndex, StringIndex
from linkwise.text.languages import recognise
from linkwise.text.texts import UNREAD, Texts
from linkwise.text.tokens import Scanner

_KEPT_CHUNKS = 1_000_000


class Tokenised(NamedTuple):
    texts: Texts
    numbers: Ints
    forms: list[str]
    """The numbers in `texts`, ascending, and what they stand for."""

    def numbered_by(self, forms: GrowingIndex) -> Texts:
        """New forms are added."""
        table, own = np.empty(self.numbers.max(initial=0) + 1, np.int32), self.texts.forms
        table[self.numbers] = np.fromiter(map(forms.add, self.forms), np.int32, len(self.forms))
        return replace(self.texts, forms=Ragged(own.offsets, looked_up(table, own.values)))


class Tokeniser:
    """Reads documents into `Tokenised` shards, quicker as it meets their words again.

    One thread uses it at a time.
    """

    def __init__(self) -> None:
        self._forms = GrowingIndex(StringIndex.of([]))
        self._scanner = Scanner(self._forms.add, _KEPT_CHUNKS, True)

    def __reduce__(self) -> tuple[Callable[[], "Tokeniser"], tuple[()]]:
        return _of_this_process, ()

    def __call__(self, documents: list[tuple[str, str]], recognises: bool = False) -> Tokenised:
        """Of titles and texts, and with their languages if it `recognises`."""
        tokens, title_lengths, lines = self._scanner.read_forms(documents)
        encoded = [text.encode() for _, text in documents]
        offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
        bodies = Ragged(offsets, np.frombuffer(b"".join(encoded), np.uint8))
        used = occurrences(tokens.values, len(self._forms)).nonzero()[0]
        forms = [*map(self._forms.__getitem__, used.tolist())]
        languages = np.full(len(documents), UNREAD, np.uint8)
        if recognises:
            languages[:] = [*starmap(recognise, documents)]
        return Tokenised(Texts(tokens, title_lengths, lines, bodies, languages), used, forms)


@cache
def _of_this_process() -> Tokeniser:
    return Tokeniser()
