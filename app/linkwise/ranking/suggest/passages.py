"""Compare each candidate with the parts of the query, since a long page's whole hides its parts."""

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.ranking.query import Query

_LEAST_TOKENS = 50
_MOST_PASSAGES = 40


class Passages:
    """Each spans two strides, so that every token has some of its context on both sides."""

    def __init__(self, query: Query) -> None:
        tokens, bag = query.tokens, query.bag
        self._title_length = tokens.title_length
        self._stride = max(len(tokens.terms) // _MOST_PASSAGES + 1, _LEAST_TOKENS)
        strides = len(tokens.terms) // self._stride + 1
        slots = np.full(bag.terms.max(initial=0) + 4, len(bag.terms), np.int32)
        slots[bag.terms] = np.arange(len(bag.terms))  # negative terms wrap around to the spare ones
        cells = slots.take(tokens.terms) * strides + np.arange(len(tokens.terms)) // self._stride
        counts = np.bincount(cells, minlength=(len(bag.terms) + 1) * strides)
        counts = counts.reshape(-1, strides)[:-1].astype(np.float32)
        if strides > 1:
            counts = counts[:, 1:] + counts[:, :-1]
        weights = np.sqrt(counts) * query.view.words.idf.take(bag.terms)[:, None]
        norms = np.sqrt(np.einsum("tp,tp->p", weights, weights))
        self.vectors: Floats = weights / (norms + 1e-6)
        """(the query's terms, passages)"""

    def around(self, text_tokens: Ints) -> Ints:
        """The passage that has each token of the text nearest to its middle."""
        shifted = text_tokens + (self._title_length - self._stride // 2)
        return np.asarray((shifted // self._stride).clip(0, self.vectors.shape[1] - 1))
