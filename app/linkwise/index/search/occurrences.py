"""Where a query's words stand in some documents. `occurrences.pxd` declares the layout."""

from typing import Any

import cython
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.linkwise.arrays.arena import zero_i64s
from cython.cimports.linkwise.arrays.memory import prefetch
from cython.cimports.linkwise.arrays.native import I32s, OutF32s, i32, i64
from cython.cimports.linkwise.index.search.columns import Lists, Pages, Scope
from cython.cimports.linkwise.index.search.holders import Holders


class Occurrences:
    """A document is known by its place in `rows`, and a word by its place in `holders`.

    A document's `runs` lie between two `offsets`, in the order of the words.
    """

    def __init__(self, scope: Scope, rows: I32s, holders: list[Holders], weights: OutF32s) -> None:
        self.scope, self.rows, self.weights = scope, rows, weights
        self._holders = holders  # they keep the arrays that the runs point into
        self.runs: Any = cython.NULL
        self._count = self._room = 0
        self.offsets = zero_i64s(len(rows) + 1)
        document: i64
        word: i32
        for document in range(len(rows)):
            for word in range(len(holders)):
                self._collect(word, holders[word], rows[document])
            self.offsets[document + 1] = self._count

    def __dealloc__(self) -> None:
        free(self.runs)

    def pages(self, document: i64) -> Pages:
        """Those of its segment."""
        return self.scope.pages[self.scope.text_segments[self.rows[document]]]  # type: ignore[no-any-return]

    def number(self, document: i64) -> i32:
        """In its segment."""
        number: i32 = self.scope.text_numbers[self.rows[document]]
        return number

    def _collect(self, word: i32, holders: Holders, row: i32) -> i32:
        member = holders.rows.find(row)
        number: i64 = member.tag if member else 0
        while number:
            listed = holders.word_of(number)
            lists: Lists = holders.sources[listed.source]
            posting: i64 = listed.first + number - listed.number
            first: i64 = lists.position_offsets[posting]
            last: i64 = lists.position_offsets[posting + 1] - 1
            if not 0 <= first <= last < len(lists.positions):
                raise IndexError("A posting's positions lie outside their array")
            run = self._new_run()
            run.positions, run.count = cython.address(lists.positions[first]), last - first + 1
            run.word, run.span, run.weight = word, lists.spans[listed.word], listed.weight
            prefetch(run.positions)
            number = holders.earlier[number]
        return 0

    def _new_run(self) -> Any:  # a pointer
        if self._count == self._room:
            grown = realloc(self.runs, (4 * self._room + 32) * cython.sizeof("Run"))
            if not grown:
                raise MemoryError
            self.runs, self._room = cython.cast("Run *", grown), 4 * self._room + 32
        self._count += 1
        return self.runs + self._count - 1
