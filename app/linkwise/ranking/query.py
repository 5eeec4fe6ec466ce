"""What a ranking is asked about: a stored document, or a draft that is known by text and links."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from linkwise.arrays import Floats, Ints, unit_rows
from linkwise.arrays.ragged import NO_ROWS, distinct
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODED, ENCODER, EncodedSpace
from linkwise.index.view import View
from linkwise.index.words import Bag, TfidfQuery, visible_tokens
from linkwise.text.lexicon import Tokens

_NEGATIVE_SHARE = 0.5  # at 1, examples on one subject would cancel out to noise


def tfidf_query(view: View, terms: Ints, weights: Floats) -> TfidfQuery:
    return TfidfQuery(view.words, view.everything, terms, weights)


class Query:
    """A document's words, links and vectors. Each is worked out when first asked for."""

    view: View
    row: int | None
    """None for a draft."""
    own_rows: Ints = NO_ROWS
    """The rows that no reply to this query may hold."""
    tokens: Tokens
    """Its own: the terms of its boilerplate are `UNSEEN`."""
    bag: Bag
    outgoing: Ints
    incoming: Ints
    neighbours: Ints

    @cached_property
    def tfidf(self) -> TfidfQuery:
        return tfidf_query(self.view, self.bag.terms, self.bag.weights)

    def vector(self, space: str) -> Floats:
        """Of length 1, or zero if the query has no position in that space."""
        raise NotImplementedError


class StoredQuery(Query):
    row: int

    def __init__(self, view: View, row: int) -> None:
        self.view = view
        self.row, self.own_rows = row, np.array([row], np.int32)
        self.outgoing = view.graph.outgoing[row]
        self.incoming = view.graph.incoming[row]
        self.neighbours = view.graph.neighbours[row]

    @cached_property
    def tokens(self) -> Tokens:  # type: ignore[override]
        return self.view.words.own_tokens(self.row)

    @cached_property
    def bag(self) -> Bag:  # type: ignore[override]
        return self.view.words.bag(self.row)

    def vector(self, space: str) -> Floats:
        vector: Floats = self.view.spaces[space].vectors(self.own_rows)[0]
        return vector


class DraftQuery(Query):
    def __init__(self, view: View, tokens: Tokens, outgoing: Ints = NO_ROWS) -> None:
        self.view = view
        self.row = None
        self.tokens = tokens
        self.outgoing = self.neighbours = outgoing
        self.incoming = NO_ROWS
        self._vectors: dict[str, Floats] = {}
        self._written, self._is_search = ("", ""), False
        self.lacks_encoder = False
        """Whether it has asked the encoder for its vector in vain."""

    @classmethod
    def of_text(
        cls,
        view: View,
        title: str,
        text: str,
        links: Sequence[str] = (),
        visible: Selection | None = None,
    ) -> "DraftQuery":
        """Words and links that lead only outside `visible` count as unknown, so that no reply
        tells whether a hidden document has a word or an id."""
        visible = visible or view.everything
        targets = sorted({row for row in map(view.resolve, links) if row is not None})
        tokens, written = view.words.read_own(title, text)
        tokens = visible_tokens(view.words, tokens, visible)
        query = cls(view, tokens, visible.keep(np.array(targets, np.int32)))
        query._written = written
        return query

    @classmethod
    def standing_for(cls, stored: StoredQuery, view: View) -> "DraftQuery":
        """The text of another view's document, which has the same lexicon and encoder."""
        query = cls(view, stored.tokens)
        if ENCODER in view.spaces:
            query._vectors[ENCODER] = stored.vector(ENCODER)
        return query

    @classmethod
    def of_search(cls, view: View, text: str, visible: Selection | None = None) -> "DraftQuery":
        """Every word counts, though it be a template's."""
        tokens = view.words.read("", text)
        query = cls(view, visible_tokens(view.words, tokens, visible or view.everything))
        query._written, query._is_search = ("", text), True
        return query

    def revises(self, row: int | None) -> None:
        """Take it for the newest revision of that stored document."""
        self.own_rows = NO_ROWS if row is None else np.array([row], np.int32)

    @cached_property
    def bag(self) -> Bag:  # type: ignore[override]
        return self.view.words.bag_of(self.tokens)

    def vector(self, space: str) -> Floats:
        space = ENCODER if space in ENCODED else space  # only links move a vector
        if space not in self._vectors:
            self._vectors[space] = self._embed(space)
        return self._vectors[space]

    def _embed(self, name: str) -> Floats:
        if isinstance(space := self.view.spaces.get(name), EncodedSpace):
            vectors = space.encode([self._written], self._is_search)
            self.lacks_encoder = vectors is None
            return np.zeros(space.dimensions, np.float32) if vectors is None else vectors[0]
        placement = self.view.placement
        assert placement is not None
        row = placement.draft_row(self.tokens, self.outgoing)
        return unit_rows(placement.version.models[name].vector(row))


class ExampleQuery(Query):
    """Like some stored documents and unlike others: the first mean, less a share of the second."""

    def __init__(self, view: View, positive: Ints, negative: Ints) -> None:
        self.view = view
        self.row = None
        self.own_rows = np.append(positive, negative)
        self._weights = np.append(
            np.full(len(positive), 1 / len(positive)),
            np.full(len(negative), -_NEGATIVE_SHARE / max(len(negative), 1)),
        ).astype(np.float32)
        self.outgoing = distinct(view.graph.outgoing.gather(positive)[1])
        self.incoming = distinct(view.graph.incoming.gather(positive)[1])
        self.neighbours = distinct(self.outgoing, self.incoming)

    @cached_property
    def tfidf(self) -> TfidfQuery:
        bags = [self.view.words.bag(row) for row in self.own_rows.tolist()]
        terms, places = np.unique(np.concatenate([bag.terms for bag in bags]), return_inverse=True)
        weighted = [bag.weights * weight for bag, weight in zip(bags, self._weights, strict=True)]
        sums = np.bincount(places, np.concatenate(weighted), minlength=len(terms))
        return tfidf_query(self.view, terms, unit_rows(sums.astype(np.float32)))

    def vector(self, space: str) -> Floats:
        return unit_rows(self._weights @ self.view.spaces[space].vectors(self.own_rows))
