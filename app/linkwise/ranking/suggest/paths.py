"""The rows that links lead to: from the query's neighbours, and from documents with its words."""

from typing import Literal

import cython
import numpy as np
from cython.cimports.libc.math import log, sqrt
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I32s,
    I64s,
    OutF32s,
    OutF32Table,
    OutI32s,
    U8s,
    f32,
    i32,
    i64,
    u32,
)

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import Ragged
from linkwise.index.selection import Selection
from linkwise.ranking.query import Query

Direction = Literal["out", "in"]

SUMS = (
    *("onward", "coupled", "cocited", "backward", "two-steps", "three-steps", "votes"),
    *("votes-behind", "word-votes", "telling-word", "text"),
)
"""The columns of `Paths.sums`."""
_ONWARD = cython.declare(i32, 0)
_COCITED = cython.declare(i32, 2)
_TWO_STEPS = cython.declare(i32, 4)
_THREE_STEPS = cython.declare(i32, 5)
_VOTES = cython.declare(i32, 6)
_WORD_VOTES = cython.declare(i32, 8)
_TELLING_WORD = cython.declare(i32, 9)
_TEXT = cython.declare(i32, 10)
_USERS_LINKING = cython.declare(i32, 11)  # of the word in hand
_COLUMNS = cython.declare(i32, 12)

_SEEDS = cython.declare(i64, 40)
_LONGEST_LIST = cython.declare(i64, 150)
_SIMILAR_TEXTS = 60
_USERS_PER_WORD = 24
_USERS = 1200
_LINKS_PER_USER = cython.declare(i64, 30)
_FIRST_BITS = cython.declare(i32, 12)
_MIXER = cython.declare(u32, 2654435761)


@cython.final
@cython.cclass
class _Lists:
    """A `Ragged`, to read without calls."""

    offsets: I64s
    values: I32s

    def __init__(self, lists: Ragged) -> None:
        self.offsets, self.values = lists.offsets, lists.values

    @cython.cfunc
    @cython.inline
    def length(self, row: i32) -> i64:
        length: i64 = 0
        if row + 1 < len(self.offsets):
            length = self.offsets[row + 1] - self.offsets[row]
        return length


@cython.final
@cython.cclass
class _Best:
    """The rows of highest value among those offered, in order. Of equals, the lower row."""

    rows: OutI32s
    values: OutF32s
    count: i64
    _most: i64

    def __init__(self, room: i64) -> None:
        self.rows, self.values = np.empty(room + 1, np.int32), np.empty(room + 1, np.float32)

    @cython.cfunc
    def clear(self, most: i64) -> i32:
        self.count, self._most = 0, most
        return 0

    @cython.cfunc
    @cython.inline
    def offer(self, row: i32, value: f32) -> i32:
        place: i64 = self.count
        while place and (
            value > self.values[place - 1]
            or (value == self.values[place - 1] and row < self.rows[place - 1])
        ):
            self.rows[place], self.values[place] = self.rows[place - 1], self.values[place - 1]
            place -= 1
        self.rows[place], self.values[place] = row, value
        self.count = min(self.count + 1, self._most)
        return 0


@cython.final
@cython.cclass
class Paths:
    """Sums of weights by row, in a hash table, since a query reaches few rows.

    *Ahead* is the direction of the link to suggest, as seen from the query.
    """

    ahead = cython.declare(object, visibility="readonly")
    behind = cython.declare(object, visibility="readonly")
    own_ahead = cython.declare(object, visibility="readonly")
    own_behind = cython.declare(object, visibility="readonly")
    texts = cython.declare(object, visibility="readonly")
    """The rows whose words are most like the query's, the best first."""
    _count: i64
    _rows: OutI32s
    _sums: OutF32Table
    _cells: OutI32s
    """One more than a row's place in `_rows`, or 0."""
    _bits: i32

    def __init__(self, query: Query, direction: Direction, others: Selection) -> None:
        graph = query.view.graph
        self.ahead, self.behind = graph.outgoing, graph.incoming
        self.own_ahead, self.own_behind = query.outgoing, query.incoming
        if direction == "in":
            self.ahead, self.behind = self.behind, self.ahead
            self.own_ahead, self.own_behind = self.own_behind, self.own_ahead
        ahead, behind, around = _Lists(self.ahead), _Lists(self.behind), _Lists(graph.neighbours)
        self._resize(_FIRST_BITS)
        self._from_neighbours(query.neighbours, others, ahead, behind, around)
        self._from_texts(query, others, ahead, behind)
        self._from_words(query, ahead, behind)

    def best(self, selection: Selection, depth: i64) -> Ints:
        """The rows that each kind of path favours, with repeats."""
        mask: U8s = selection.mask.view(np.uint8)
        depth = min(depth, 2 * self._count)
        found = np.empty(5 * depth, np.int32)
        out: OutI32s = found
        best = _Best(depth)
        count: i64 = 0
        column: i32
        at: i64
        for column in (_TWO_STEPS, _THREE_STEPS, _VOTES, _WORD_VOTES, _TELLING_WORD):
            self._choose(best, column, mask, depth // 2 if column == _TELLING_WORD else depth)
            for at in range(best.count):
                out[count + at] = best.rows[at]
            count += best.count
        return found[:count]

    def sums(self, wanted: Ints) -> Floats:
        """(rows, `SUMS`), with 0 for a row that no path reaches."""
        rows: I32s = np.ascontiguousarray(wanted, np.int32)
        found = np.zeros((len(rows), len(SUMS)), np.float32)
        out: OutF32Table = found
        at: i64
        column: i64
        for at in range(len(rows)):
            place: i32 = self._cells[self._cell(rows[at])]
            for column in range(out.shape[1] if place else 0):
                out[at, column] = self._sums[place - 1, column]
        return found

    @cython.cfunc
    def _from_neighbours(
        self, linked: Ints, others: Selection, ahead: _Lists, behind: _Lists, around: _Lists
    ) -> i32:
        seeds = _Best(_SEEDS)
        own: I32s
        column: i32
        at: i64
        for column in (_ONWARD, _COCITED):
            own = self.own_ahead if column == _ONWARD else self.own_behind
            seeds.clear(_SEEDS)
            for at in range(len(own)):  # weighed as Adamic and Adar do: a hub says little
                seeds.offer(own[at], 1 / log(max(around.length(own[at]), 2)))
            for at in range(seeds.count):
                self._spread(column, seeds.rows[at], seeds.values[at], ahead)
                self._spread(column + 1, seeds.rows[at], seeds.values[at], behind)
        own = linked
        seeds.clear(_SEEDS)
        for at in range(len(own)):
            seeds.offer(own[at], 1.0 / (around.length(own[at]) + 1))
        for at in range(seeds.count):
            self._spread(_TWO_STEPS, seeds.rows[at], seeds.values[at], around)
        self._choose(seeds, _TWO_STEPS, others.mask.view(np.uint8), _SEEDS)
        for at in range(seeds.count):
            amount: f32 = seeds.values[at] / sqrt(around.length(seeds.rows[at]) + 1)
            self._spread(_THREE_STEPS, seeds.rows[at], amount, around)
        return 0

    @cython.cfunc
    def _from_texts(self, query: Query, others: Selection, ahead: _Lists, behind: _Lists) -> i32:
        cosines: F32s
        self.texts, cosines = query.tfidf.estimates(others, _SIMILAR_TEXTS)
        rows: I32s = self.texts
        at: i64
        for at in range(len(rows)):
            place: i64 = self._place(rows[at])
            self._sums[place, _TEXT] = cosines[at]
            share: f32 = cosines[at] / cosines[0]
            self._spread(_VOTES, rows[at], share * share, ahead)
            self._spread(_VOTES + 1, rows[at], share * share, behind)
        return 0

    @cython.cfunc
    def _from_words(self, query: Query, ahead: _Lists, behind: _Lists) -> i32:
        """For each word, the share of its other users that link to a row: the sum over words, and
        the one word that is most particular to the row.

        This finds what people call a page without being told: if most pages with `work_mem` link to
        the page on memory, so should this one.
        """
        weights: F32s
        table, weights = query.tfidf.heaviest_users(_USERS_PER_WORD, _USERS)
        users: I32s = table.ravel()
        each: i64 = _USERS_PER_WORD
        own_row: i32 = -1 if query.row is None else query.row
        reached: OutI32s = np.empty(each * (_LINKS_PER_USER + 1), np.int32)
        word: i64
        at: i64
        link: i64
        place: i64
        for word in range(len(weights)):
            user_count: i64 = 0
            size: i64 = 0
            for at in range(word * each, (word + 1) * each):
                user: i32 = users[at]
                if user < 0 or user == own_row:
                    continue
                user_count += 1
                # A user of the word counts for itself too: it may be the page that defines it.
                for link in range(-1, min(ahead.length(user), _LINKS_PER_USER)):
                    place = self._place(
                        user if link < 0 else ahead.values[ahead.offsets[user] + link]
                    )
                    reached[size] = place
                    size += not self._sums[place, _USERS_LINKING]
                    self._sums[place, _USERS_LINKING] += 1
            for at in range(size):
                sums = cython.address(self._sums[reached[at], 0])
                share: f32 = (sums[_USERS_LINKING] - 0.5) / (user_count + 1)
                sums[_WORD_VOTES] += share * weights[word]
                particular: f32 = share * sqrt(sums[_USERS_LINKING])
                sums[_TELLING_WORD], sums[_USERS_LINKING] = max(sums[_TELLING_WORD], particular), 0
        for place in range(self._count):
            self._sums[place, _TELLING_WORD] /= sqrt(behind.length(self._rows[place]) + 1)
        return 0

    @cython.cfunc
    def _spread(self, column: i32, row: i32, amount: f32, links: _Lists) -> i32:
        """Pass an amount on to the rows that one lists. A hub passes it to only some."""
        link: i64
        for link in range(min(links.length(row), _LONGEST_LIST)):
            place: i64 = self._place(links.values[links.offsets[row] + link])
            self._sums[place, column] += amount
        return 0

    @cython.cfunc
    def _choose(self, best: _Best, column: i32, mask: U8s, most: i64) -> i32:
        best.clear(most)
        least: f32 = 1e-30  # a row that this kind of path does not reach has 0
        place: i64
        for place in range(self._count if most else 0):
            if self._sums[place, column] >= least and mask[self._rows[place]]:
                best.offer(self._rows[place], self._sums[place, column])
                if best.count == most:
                    least = best.values[most - 1]
        return 0

    @cython.cfunc
    @cython.inline
    def _cell(self, row: i32) -> i64:
        """Where the row is, or else where it would go."""
        mixed: u32 = row
        mixed *= _MIXER
        cell: i64 = mixed >> (32 - self._bits)
        while self._cells[cell] and self._rows[self._cells[cell] - 1] != row:
            cell = (cell + 1) & (len(self._cells) - 1)
        return cell

    @cython.cfunc
    @cython.inline
    def _place(self, row: i32) -> i64:
        """In `_sums`, which may be a new array afterwards."""
        if self._count == len(self._rows):
            self._resize(self._bits + 2)
        cell: i64 = self._cell(row)
        if not self._cells[cell]:
            self._rows[self._count] = row
            self._count += 1
            self._cells[cell] = self._count
        place: i64 = self._cells[cell] - 1
        return place

    @cython.cfunc
    def _resize(self, bits: i32) -> i32:
        room: i64 = 1 << bits - 1
        rows, sums = np.empty(room, np.int32), np.zeros((room, _COLUMNS), np.float32)
        if self._count:
            rows[: self._count], sums[: self._count] = self._rows, self._sums
        self._rows, self._sums = rows, sums
        self._cells, self._bits = np.zeros(2 * room, np.int32), bits
        place: i64
        for place in range(self._count):
            self._cells[self._cell(self._rows[place])] = place + 1
        return 0
