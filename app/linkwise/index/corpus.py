"""A whole collection, tokenised: what a base is built from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linkwise.arrays import Ints
from linkwise.ragged import Ragged
from linkwise.records import Record
from linkwise.strings import GrowingIndex
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import PUNCTUATION, Lexicon


@dataclass(frozen=True)
class Corpus:
    records: Sequence[Record]
    """Sorted by id."""
    lexicon: Lexicon
    tokens: Ragged
    """Each record's forms."""
    title_lengths: Ints

    @classmethod
    def compacted(
        cls,
        records: Sequence[Record],
        tokens: Ragged,
        title_lengths: Ints,
        forms: GrowingIndex,
        analyser: Analyser,
    ) -> Self:
        """Number forms and terms afresh, the most used first.

        Nothing of a deleted text is left, and the same documents give the same numbers whatever
        order they were written in.
        """
        uses = np.zeros(len(forms), np.int64)
        np.add.at(uses, tokens.values, 1)
        used = sorted((-int(uses[old]), forms[old], old) for old in uses.nonzero()[0].tolist())
        renumbered = np.zeros(len(forms), np.int32)
        renumbered[[old for _, _, old in used]] = np.arange(len(used))
        written = [form for _, form, _ in used]
        term_numbers = {"": PUNCTUATION}
        form_terms = [
            term_numbers.setdefault(analyser.term(form), len(term_numbers) - 1) for form in written
        ]
        arrays = Lexicon.pack(written, np.array(form_terms), list(term_numbers)[1:])
        tokens = Ragged(tokens.offsets, renumbered[tokens.values])
        return cls(records, Lexicon(analyser, arrays), tokens, title_lengths)

    def subset(self, rows: Ints, records: Sequence[Record]) -> Self:
        """The texts at ascending `rows`, under `records`, which may have other links."""
        tokens = Ragged.of([self.tokens[row] for row in rows.tolist()])
        return replace(self, records=records, tokens=tokens, title_lengths=self.title_lengths[rows])
