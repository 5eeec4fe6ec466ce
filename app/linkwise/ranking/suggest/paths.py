"""The rows that links lead to: from the query's neighbours, and from documents with its words."""

from typing import Literal

import cython
import numpy as np
from cython.cimports.libc.math import log, sqrt
from cython.cimports.libc.string import memset
from cython.cimports.linkwise.arrays.arena import zero_i32s
from cython.cimports.linkwise.arrays.memory import prefetch
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I32s,
    I64s,
    OutF32Table,
    OutI32s,
    f32,
    i32,
    i64,
    u32,
)
from cython.cimports.linkwise.arrays.top import Top
from cython.cimports.linkwise.index.selection import Selection

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import Ragged
from linkwise.index.graph import Graph
from linkwise.ranking.query import Query

Direction = Literal["out", "in"]

SUMS = (
    *("onward", "coupled", "cocited", "backward", "two-steps", "three-steps", "votes"),
    *("votes-behind", "word-votes", "telling-word", "text"),
    *("links-behind", "links-ahead"),
)
"""The columns of `Paths.sums`. The last two count links."""
_ONWARD = cython.declare(i32, 0)
_COCITED = cython.declare(i32, 2)
_TWO_STEPS = cython.declare(i32, 4)
_THREE_STEPS = cython.declare(i32, 5)
_VOTES = cython.declare(i32, 6)
_WORD_VOTES = cython.declare(i32, 8)
_TELLING_WORD = cython.declare(i32, 9)
_TEXT = cython.declare(i32, 10)
_LINKS_BEHIND = cython.declare(i32, 11)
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
    @cython.exceptval(-1)
    def length(self, row: i32) -> i64:
        length: i64 = 0
        if row + 1 < len(self.offsets):
            length = self.offsets[row + 1] - self.offsets[row]
        return length

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def expect_length(self, row: i32) -> i32:
        if 0 <= row < len(self.offsets):
            prefetch(cython.address(self.offsets[row]))
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def expect(self, row: i32) -> i32:
        """Have the processor fetch a list that will soon be read."""
        if 0 <= row < len(self.offsets) and self.offsets[row] < len(self.values):
            prefetch(cython.address(self.values[self.offsets[row]]))
        return 0


def _lists_of(graph: Graph) -> tuple[_Lists, ...]:
    return _Lists(graph.outgoing), _Lists(graph.incoming), _Lists(graph.neighbours)


@cython.final
@cython.cclass
class Paths:
    """Sums of weights by row, in a hash table, since a query reaches few rows.

    *Ahead* is the direction of the link to suggest, as seen from the query.
    """

    own_ahead = cython.declare(object, visibility="readonly")
    own_behind = cython.declare(object, visibility="readonly")
    texts = cython.declare(object, visibility="readonly")
    """The rows whose words are most like the query's, the best first."""
    _ahead: _Lists
    _behind: _Lists
    _around: _Lists
    _count: i64
    _rows: OutI32s
    _sums: OutF32Table
    _cells: OutI32s
    """One more than a row's place in `_rows`, or 0."""
    _bits: i32

    def __init__(self, query: Query, direction: Direction, others: Selection) -> None:
        view = query.view
        self._ahead, self._behind, self._around = view.everything.kept(_lists_of, view.graph)
        self.own_ahead, self.own_behind = query.outgoing, query.incoming
        if direction == "in":
            self._ahead, self._behind = self._behind, self._ahead
            self.own_ahead, self.own_behind = self.own_behind, self.own_ahead
        self._resize(_FIRST_BITS)
        self._from_neighbours(query.neighbours, others)
        self._from_texts(query, others)
        self._from_words(query)

    def best(self, selection: Selection, depth: i64) -> Ints:
        """The rows that each kind of path favours, with repeats."""
        depth = min(depth, 2 * self._count)
        found = np.empty(5 * depth, np.int32)
        out: OutI32s = found
        count: i64 = 0
        column: i32
        at: i64
        for column in (_TWO_STEPS, _THREE_STEPS, _VOTES, _WORD_VOTES, _TELLING_WORD):
            most: i64 = depth // 2 if column == _TELLING_WORD else depth
            best: Top = self._choose(column, selection, most)
            for at in range(best.count):
                out[count + at] = best.entries[at].item
            count += best.count
        return found[:count]

    def sums(self, wanted: Ints) -> Floats:
        """(rows, `SUMS`). A sum is 0 for a row that no path reaches."""
        rows: I32s = np.ascontiguousarray(wanted, np.int32)
        found = np.zeros((len(rows), len(SUMS)), np.float32)
        out: OutF32Table = found
        at: i64
        column: i64
        for at in range(len(rows)):
            place: i32 = self._cells[self._cell(rows[at])]
            for column in range(_LINKS_BEHIND if place else 0):
                out[at, column] = self._sums[place - 1, column]
            out[at, _LINKS_BEHIND] = self._behind.length(rows[at])
            out[at, _LINKS_BEHIND + 1] = self._ahead.length(rows[at])
        return found

    @cython.cfunc
    def _from_neighbours(self, linked: Ints, others: Selection) -> i32:
        around: _Lists = self._around
        seeds: Top
        own: I32s
        column: i32
        at: i64
        for column in (_ONWARD, _COCITED):
            own, seeds = self.own_ahead if column == _ONWARD else self.own_behind, Top(_SEEDS)
            for at in range(len(own)):  # weighed as Adamic and Adar do: a hub says little
                seeds.offer(1 / log(max(around.length(own[at]), 2)), own[at], own[at])
            seeds.sort()
            self._spread(column, seeds, self._ahead)
            self._spread(column + 1, seeds, self._behind)
        own, seeds = linked, Top(_SEEDS)
        for at in range(len(own)):
            seeds.offer(1.0 / (around.length(own[at]) + 1), own[at], own[at])
        seeds.sort()
        self._spread(_TWO_STEPS, seeds, around)
        seeds = self._choose(_TWO_STEPS, others, _SEEDS)
        for at in range(seeds.count):
            seeds.entries[at].score /= sqrt(around.length(seeds.entries[at].item) + 1)
        self._spread(_THREE_STEPS, seeds, around)
        return 0

    @cython.cfunc
    def _from_texts(self, query: Query, others: Selection) -> i32:
        cosines: F32s
        self.texts, cosines = query.tfidf.estimates(others, _SIMILAR_TEXTS)
        rows: I32s = self.texts
        seeds: Top = Top(len(rows))
        at: i64
        for at in range(len(rows)):
            place: i64 = self._place(rows[at])
            self._sums[place, _TEXT] = cosines[at]
            share: f32 = cosines[at] / cosines[0]
            seeds.offer(share * share, at, rows[at])
        seeds.sort()
        self._spread(_VOTES, seeds, self._ahead)
        self._spread(_VOTES + 1, seeds, self._behind)
        return 0

    @cython.cfunc
    def _from_words(self, query: Query) -> i32:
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
        reached: OutI32s = zero_i32s(each * (_LINKS_PER_USER + 1))
        ahead: _Lists = self._ahead
        word: i64
        at: i64
        link: i64
        place: i64
        for at in range(len(users)):
            ahead.expect_length(users[at])
        for at in range(len(users)):
            ahead.expect(users[at])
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
                self._behind.expect_length(self._rows[reached[at]])
                sums[_WORD_VOTES] += share * weights[word]
                particular: f32 = share * sqrt(sums[_USERS_LINKING])
                sums[_TELLING_WORD], sums[_USERS_LINKING] = max(sums[_TELLING_WORD], particular), 0
        for place in range(self._count):
            if self._sums[place, _TELLING_WORD]:
                self._sums[place, _TELLING_WORD] /= sqrt(self._behind.length(self._rows[place]) + 1)
        return 0

    @cython.cfunc
    def _spread(self, column: i32, seeds: Top, links: _Lists) -> i32:
        """Pass each seed's score on to the rows that it lists. A hub passes it to only some."""
        at: i64
        link: i64
        for at in range(seeds.count):
            links.expect(seeds.entries[at].item)
        for at in range(seeds.count):
            row: i32 = seeds.entries[at].item
            for link in range(min(links.length(row), _LONGEST_LIST)):
                place: i64 = self._place(links.values[links.offsets[row] + link])
                self._sums[place, column] += seeds.entries[at].score
        return 0

    @cython.cfunc
    def _choose(self, column: i32, selection: Selection, most: i64) -> Top:
        """Best first; of equals, the lower row."""
        best: Top = Top(most)
        least: f32 = max(best.least, 1e-30)  # a row that this kind of path does not reach has 0
        place: i64
        for place in range(self._count):
            if self._sums[place, column] >= least and selection.admits(self._rows[place]):
                best.offer(self._sums[place, column], self._rows[place], self._rows[place])
                least = max(least, best.least)
        best.sort()
        return best

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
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
    @cython.exceptval(-1)
    def _place(self, row: i32) -> i64:
        """In `_sums`, which may be a new array afterwards."""
        cell: i64 = self._cell(row)
        if not self._cells[cell]:
            if self._count == len(self._rows):
                self._resize(self._bits + 2)
                cell = self._cell(row)
            memset(cython.address(self._sums[self._count, 0]), 0, _COLUMNS * cython.sizeof("f32"))
            self._rows[self._count] = row
            self._count += 1
            self._cells[cell] = self._count
        place: i64 = self._cells[cell] - 1
        return place

    @cython.cfunc
    def _resize(self, bits: i32) -> i32:
        room: i64 = 1 << bits - 1
        rows, sums = np.empty(room, np.int32), np.empty((room, _COLUMNS), np.float32)
        if self._count:
            rows[: self._count], sums[: self._count] = self._rows, self._sums
        self._rows, self._sums = rows, sums
        self._cells, self._bits = np.zeros(2 * room, np.int32), bits
        place: i64
        for place in range(self._count):
            self._cells[self._cell(self._rows[place])] = place + 1
        return 0
