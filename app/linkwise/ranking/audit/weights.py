"""What the scores built on variance know of words, as it stood when the base was built.

Nothing in it follows writes. So a finding keeps its score, and its place before or after a cursor,
while others are being mended.
"""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Self, TypeVar

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.arrays.ragged import padded
from linkwise.arrays.strings import GrowingIndex
from linkwise.index.view import View
from linkwise.models.version import Version

MODEL = "geld"

Kept = TypeVar("Kept")


def once_a_base(make: Callable[[View], Kept]) -> Callable[[View], Kept]:
    """Cache a function that depends on a view's base and version alone."""
    kept = weakref.WeakKeyDictionary[GrowingIndex, tuple[Version | None, Kept]]()

    @wraps(make)
    def recall(view: View) -> Kept:
        found = kept.get(view.catalogue.names)
        if found is None or found[0] is not view.version:
            found = kept[view.catalogue.names] = view.version, make(view)
        return found[1]

    return recall


@once_a_base
def _usage(view: View) -> tuple[Ints, float]:
    bags = view.words.base_bags
    stops = int(bags.counts.sum(where=view.words.lexicon.stop[bags.terms], dtype=np.int64))
    return np.bincount(bags.terms), stops / max(int(bags.counts.sum(dtype=np.int64)) - stops, 1)


@dataclass(frozen=True)
class TermWeights:
    """What is known of each word. Arrays are by term, but `word_vectors` is by column."""

    users: Ints
    idf: Floats
    columns: Ints
    word_vectors: Floats
    stops_a_word: float

    @classmethod
    def of(cls, view: View) -> Self:
        assert view.placement is not None
        users, stops_a_word = _usage(view)
        users = padded(users, len(view.words.document_counts))
        idf = np.log((1 + view.catalogue.base_documents) / (1 + users), dtype=np.float32) + 1
        idf[view.words.lexicon.stop[: len(idf)]] = 0
        vectors = view.placement.version.models[MODEL].word_vectors
        return cls(users, idf, view.placement.columns, vectors, stops_a_word)

    def are_words(self, terms: Ints) -> Mask:
        """Not punctuation, boilerplate or stop words."""
        are_words = terms >= 0
        are_words[are_words] = self.idf[terms[are_words]] > 0
        return are_words

    def vector_sums(self, count: int, owners: Ints, terms: Ints, weights: Floats) -> Floats:
        """(count, dimensions): each owner's weighted sum of GELD's word vectors."""
        from scipy import sparse

        columns = self.columns[terms]
        known = columns >= 0
        entries = weights[known], (owners[known], columns[known])
        matrix = sparse.csr_array(entries, (count, len(self.word_vectors)), np.float32)
        return np.asarray(matrix @ self.word_vectors)
