"""How common a query's words are, in one collection or in several that are searched together."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class WordCount(NamedTuple):
    holders: int
    passages: float
    total_share: float
    unsought: int
    """The documents in whose language it is a stop word."""
    is_as_typed: bool
    """False if it is held only through near spellings, or by its parts."""


class Counts(NamedTuple):
    documents: int
    passages: float
    words: dict[tuple[str, int], WordCount]
    """By a `Sought`'s word and kind."""

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """A word that one collection holds as it was typed is respelt in none."""
        documents, passages, words = 0, 0.0, dict[tuple[str, int], WordCount]()
        for part in parts:
            documents, passages = documents + part.documents, passages + part.passages
            for key, own in part.words.items():
                earlier = words.get(key)
                if earlier is None or own.is_as_typed > earlier.is_as_typed:
                    words[key] = own
                elif own.is_as_typed == earlier.is_as_typed:
                    sums = (a + b for a, b in zip(own[:-1], earlier[:-1], strict=True))
                    words[key] = WordCount._make([*sums, own.is_as_typed])
        return cls(documents, passages, words)
