"""A whole collection, tokenised: what a base is built from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from linkwise.arrays import Ints
from linkwise.arrays.loops import looked_up, occurrences
from linkwise.arrays.ragged import Ragged
from linkwise.arrays.strings import GrowingIndex, alphabetical
from linkwise.records import Record
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import PUNCTUATION, Lexicon
from linkwise.text.texts import Texts
from linkwise.text.tokeniser import Tokeniser


@dataclass(frozen=True)
class Corpus:
    records: Sequence[Record]
    """Sorted by id."""
    lexicon: Lexicon
    texts: Texts

    @property
    def tokens(self) -> Ragged:
        """Each record's forms."""
        return self.texts.forms

    @property
    def title_lengths(self) -> Ints:
        return self.texts.title_lengths

    @classmethod
    def read(cls, documents: Iterable[tuple[Record, str]], analyser: Analyser) -> Self:
        """Of records with their texts, in any order."""
        ordered = sorted(documents, key=lambda document: document[0].id)
        texts, _, forms = Tokeniser()([(record.title, text) for record, text in ordered])
        return cls.compacted([record for record, _ in ordered], texts, forms, analyser)

    @classmethod
    def compacted(
        cls,
        records: Sequence[Record],
        texts: Texts,
        forms: GrowingIndex | list[str],
        analyser: Analyser,
    ) -> Self:
        """Number forms and terms afresh, the most used first. `texts` are changed in place.

        Nothing of a deleted text is left, and the same documents give the same numbers whatever
        order they were written in.
        """
        tokens = texts.forms
        uses = occurrences(tokens.values, len(forms))
        used = uses.nonzero()[0]
        written = [*map(forms.__getitem__, used.tolist())]
        order = alphabetical(written)
        order = order[(-uses[used[order]]).argsort(kind="stable")]
        renumbered = np.zeros(len(forms), np.int32)
        renumbered[used[order]] = np.arange(len(used))
        written = [*map(written.__getitem__, order.tolist())]
        term_numbers = {"": PUNCTUATION}
        form_terms = [
            term_numbers.setdefault(analyser.term(form), len(term_numbers) - 1) for form in written
        ]
        arrays = Lexicon.pack(written, np.array(form_terms), list(term_numbers)[1:])
        looked_up(renumbered, tokens.values, in_place=True)
        return cls(records, Lexicon(analyser, arrays), texts)
