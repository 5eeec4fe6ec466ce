"""The visible documents that hold one word of a query. `holders.pxd` declares their layout."""

from typing import Any

import cython
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.linkwise.arrays.native import i32, i64
from cython.cimports.linkwise.index.search.columns import Lists
from cython.cimports.linkwise.index.search.rowsets import RowSet

_OBJECT_BYTES = 1000
_WHOLE = cython.declare(i32, 1000)


class Holders:
    """A `Gatherer` fills it. It then never changes, so queries share it.

    The postings that were read from texts are numbered from 1, one word's after another's.
    """

    def __init__(self, sources: list[Lists], words: i64, postings: i64) -> None:
        self.rows: RowSet = None  # type: ignore[assignment]
        """Each with its share of the word's weight, and as its tag its last posting's number."""
        self.titles: RowSet = None  # type: ignore[assignment]
        """Those that have it in their titles, tagged with the title's length; None if none has."""
        self.sources, self.word_count = sources, 0
        self.words = cython.cast("Listed *", malloc((words + 1) * cython.sizeof("Listed")))
        self.earlier = cython.cast("i32 *", malloc((postings + 1) * cython.sizeof("i32")))
        """By a posting's number: that of the same document's posting before it, or 0."""
        if not (self.words and self.earlier):
            raise MemoryError
        self.count = self.passages = 0
        self.weakest, self.total_share, self.is_code = 1.0, 0.0, False
        self.size: i64 = _OBJECT_BYTES + 4 * postings + 32 * words
        """About the bytes that it takes."""

    def __dealloc__(self) -> None:
        free(self.words)
        free(self.earlier)

    def word_of(self, number: i64) -> Any:  # a pointer
        """The word whose posting has that number."""
        at: i64 = 0
        left: i64 = self.word_count
        while left > 1:  # with no branch to mispredict
            at += (left >> 1) * (self.words[at + (left >> 1)].number <= number)
            left -= left >> 1
        return self.words + at

    def has_more_than_a_stem(self, written: str) -> cython.bint:
        """Whether any of its words is written so, or was found by more than its root."""
        at: i64
        for at in range(self.word_count):
            listed = self.words + at
            lists: Lists = self.sources[listed.source]
            if listed.weight and (
                listed.weight < _WHOLE or lists.vocabulary.words[listed.word] == written
            ):
                return True
        return False

    def is_constant(self) -> cython.bint:
        """Whether texts hold it, and only ever in capitals."""
        is_held: cython.bint = False
        at: i64
        for at in range(self.word_count):
            listed = self.words + at
            lists: Lists = self.sources[listed.source]
            if lists.is_text and listed.weight:
                if lists.is_phrase or not lists.constants[listed.word]:
                    return False
                is_held = True
        return is_held
