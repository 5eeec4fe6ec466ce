"""Turn text into the numbers of its tokens.

Most *chunks*, the runs between spaces, recur. So each is split and numbered once, and found again
by a hash that is taken as the text is scanned, without making a string of it.
"""

import secrets
from collections.abc import Callable
from typing import Any

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import OutI32s, OutU64s, i32, i64, u64

from linkwise.arrays import Ints
from linkwise.text.tokens import split_chunk

UNSEEN = -2
"""The number of a form or a term that no stored document has."""

_LONGEST_KEPT = cython.declare(i64, 48)
_MIXER = cython.declare(u64, 0x9E3779B97F4A7C15)
_SEED = cython.declare(u64, secrets.randbits(64))  # so that no text can be made to collide


@cython.final
@cython.cclass
class _Numbers:
    """A list of integers that grows."""

    values: OutI32s
    count: i64

    def __init__(self, capacity: i64) -> None:
        self.values = np.empty(capacity + _LONGEST_KEPT, np.int32)

    @cython.cfunc
    @cython.inline
    def add(self, value: i32) -> i32:
        self.reserve(1)
        self.values[self.count] = value
        self.count += 1
        return 0

    @cython.cfunc
    @cython.inline
    def reserve(self, room: i64) -> i32:
        if self.count + room > len(self.values):
            self.values = np.resize(self.values, 2 * (self.count + room))
        return 0

    @cython.cfunc
    def array(self) -> Ints:
        return np.array(self.values[: self.count])


@cython.final
@cython.cclass
class Scanner:
    """Reads texts, keeping the numbers of up to `capacity` chunks. Threads may share it.

    `number` gives a token's form and term, or only its form. Without `keeps_unseen`, a chunk with
    an unseen form is not kept, since that form may be stored a moment later.
    """

    _number: Callable[[str], Any]
    _capacity: i64
    _keeps_unseen: cython.bint
    _hashes: OutU64s
    _places: OutI32s
    _pool: OutI32s
    """For each kept chunk: its count of tokens, then the form and term of each."""
    _used: i64
    _kept: i64
    _size: i64

    def __init__(
        self, number: Callable[[str], Any], capacity: i64, keeps_unseen: cython.bint
    ) -> None:
        self._number, self._capacity, self._keeps_unseen = number, capacity, keeps_unseen

    def read(self, title: str, text: str) -> tuple[Ints, Ints, int, Ints]:
        """The parts of `linkwise.text.lexicon.Tokens`."""
        room: i64 = (len(title) + len(text)) // 4
        forms, terms, lines = _Numbers(room), _Numbers(room), _Numbers(room // 8)
        self._scan(title, forms, terms, lines)
        title_length, lines.count = forms.count, 0
        self._scan(text, forms, terms, lines)
        lines.add(forms.count)
        lines.add(len(text))
        return forms.array(), terms.array(), title_length, lines.array()

    def read_many(self, texts: list[str]) -> tuple[Ints, Ints, Ints]:
        """The forms and terms of short strings, end to end, and where each string's start."""
        forms, terms, lines = _Numbers(4 * len(texts)), _Numbers(4 * len(texts)), _Numbers(0)
        offsets = [0]
        for text in texts:
            lines.count = 0
            self._scan(text, forms, terms, lines)
            offsets.append(forms.count)
        return forms.array(), terms.array(), np.array(offsets, np.int64)

    @cython.cfunc
    def _scan(self, text: str, forms: _Numbers, terms: _Numbers, lines: _Numbers) -> i32:
        end: i64 = len(text)
        line_start: i64 = 0
        at: i64 = 0
        character: cython.Py_UCS4
        while at < end:
            character = text[at]
            if character.isspace():
                at += 1
                if character in "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029":
                    line_start = at
                continue
            if line_start >= 0:
                lines.add(forms.count)
                lines.add(line_start)
                line_start = -1
            start: i64 = at
            key: u64 = _SEED
            while at < end:
                character = text[at]
                if character.isspace():
                    break
                key = (key ^ ord(character)) * _MIXER
                key ^= key >> 32
                at += 1
            key |= 1
            # Growing may let another thread run, and replace the pool while it is being read.
            forms.reserve(_LONGEST_KEPT)
            terms.reserve(_LONGEST_KEPT)
            cell: i64 = self._cell(key) if self._size and at - start <= _LONGEST_KEPT else -1
            if cell < 0 or self._hashes[cell] != key:
                self._split(text[start:at], key, forms, terms)
                continue
            place: i64 = self._places[cell]
            token: i64
            for token in range(self._pool[place]):
                forms.add(self._pool[place + 2 * token + 1])
                terms.add(self._pool[place + 2 * token + 2])
        return 0

    @cython.cfunc
    @cython.inline
    def _cell(self, key: u64) -> i64:
        """Where the key is, or else where it would go."""
        cell: i64 = (key >> 8) & (self._size - 1)
        while self._hashes[cell] and self._hashes[cell] != key:
            cell = (cell + 1) & (self._size - 1)
        return cell

    @cython.cfunc
    def _split(self, chunk: str, key: u64, forms: _Numbers, terms: _Numbers) -> i32:
        first: i64 = forms.count
        is_kept: cython.bint = len(chunk) <= _LONGEST_KEPT
        for token in split_chunk(chunk):
            numbers = self._number(token)
            form, term = numbers if isinstance(numbers, tuple) else (numbers, 0)
            forms.add(form)
            terms.add(term)
            is_kept = is_kept and (self._keeps_unseen or form != UNSEEN)
        if not is_kept:
            return 0
        count: i64 = forms.count - first
        if 2 * self._kept >= self._size or self._used + 2 * count + 1 > len(self._pool):
            self._make_room()
        # Nothing below lets another thread run, so none sees half an entry.
        cell: i64 = self._cell(key)
        self._hashes[cell], self._places[cell] = key, self._used
        self._pool[self._used] = count
        at: i64
        for at in range(count):
            self._pool[self._used + 2 * at + 1] = forms.values[first + at]
            self._pool[self._used + 2 * at + 2] = terms.values[first + at]
        self._used += 2 * count + 1
        self._kept += 1
        return 0

    @cython.cfunc
    def _make_room(self) -> i32:
        """Small at first, as most lexicons read little. At its capacity it starts anew."""
        grows: cython.bint = self._size < self._capacity
        size: i64 = max(self._size * (4 if grows else 1), 4096)
        hashes: OutU64s = np.zeros(size, np.uint64)
        places: OutI32s = np.empty(size, np.int32)
        pool: OutI32s = np.empty(4 * size, np.int32)
        if size < self._size:  # allocating let another thread run, which has made more room
            return 0
        keeps: cython.bint = size > self._size > 0
        earlier_size: i64 = self._size
        if keeps:
            earlier_hashes: OutU64s = self._hashes
            earlier_places: OutI32s = self._places
            pool[: self._used] = self._pool[: self._used]
        else:
            self._used = self._kept = 0
        self._hashes, self._places, self._pool, self._size = hashes, places, pool, size
        at: i64
        for at in range(earlier_size if keeps else 0):
            if earlier_hashes[at]:
                cell: i64 = self._cell(earlier_hashes[at])
                hashes[cell], places[cell] = earlier_hashes[at], earlier_places[at]
        return 0
