"""Split text into words and punctuation marks, exactly as they were written, and number them."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any
from unicodedata import is_normalized, normalize

import cython
import numpy as np
from cython.cimports.cpython.unicode import PyUnicode_READ_CHAR
from cython.cimports.linkwise.arrays.native import OutI32s, OutU64s, i32, i64, u64
from icu4py.breakers import WordBreaker

from linkwise.arrays import Ints
from linkwise.arrays.ragged import Ragged

UNSEEN = -2
"""The number of a form or a term that no stored document has."""

_LONGEST_KEPT = cython.declare(i64, 48)
_MIXER = cython.declare(u64, 0x9E3779B97F4A7C15)
_SEED = cython.declare(u64, secrets.randbits(64))  # so that no text can be made to collide
_CHUNK = re.compile(r"\S+")
# ICU keeps `numpy.linalg.norm` whole, but people search for its parts. `3.14` stays whole.
_DOT_IN_NAME = re.compile(r"((?<=\D)[.:．：]|[.:．：](?=\D))")


def split_chunk(chunk: str) -> list[str]:
    """Split a run of text that holds no white space. The tokens add up to the chunk."""
    if not chunk.isascii():
        words = WordBreaker(chunk, "en") if is_normalized("NFC", chunk) else _as_if_composed(chunk)
        return [token for word in words for token in _DOT_IN_NAME.split(word) if token]
    tokens = []
    start: i64 = 0
    while start < len(chunk):
        end: i64 = _ascii_token_end(chunk, start, len(chunk))
        tokens.append(chunk[start:end])
        start = end
    return tokens


@cython.cfunc
@cython.inline
@cython.exceptval(-1)
def _ascii_token_end(text: str, start: i64, chunk_end: i64) -> i64:
    """As ICU would find it, which is too slow: `don't` and `1,000.5` stay whole."""
    at: i64 = start
    while at < chunk_end:
        character: cython.Py_UCS4 = PyUnicode_READ_CHAR(text, at)
        if not _is_in_word(character):
            if not (start < at < chunk_end - 1 and character in ".,;'"):
                break
            before: cython.Py_UCS4 = text[at - 1]
            after: cython.Py_UCS4 = text[at + 1]
            is_in_number: cython.bint = "0" <= before <= "9" and "0" <= after <= "9"
            if not (is_in_number or (character == "'" and before.isalpha() and after.isalpha())):
                break
        at += 1
    return max(at, start + 1)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_in_word(character: cython.Py_UCS4) -> cython.bint:
    """For ASCII."""
    code: u64 = ord(character)
    return ((code | 32) - 97 < 26) | (code - 48 < 10) | (code == 95)


def _as_if_composed(chunk: str) -> Iterator[str]:
    """ICU's dictionary knows only composed kana, so find the breaks there and carry them over."""

    def ends(parts: Iterable[str]) -> Iterator[int]:
        return accumulate(len(normalize("NFD", part)) for part in parts)

    breaks = set(ends(WordBreaker(normalize("NFC", chunk), "en")))
    cuts = [place for place, end in enumerate(ends(chunk), 1) if end in breaks]
    return (chunk[start:end] for start, end in pairwise([0, *cuts]))


def token_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each token, in code points."""
    for chunk in _CHUNK.finditer(text):
        start = chunk.start()
        for token in split_chunk(chunk.group()):
            yield start, start + len(token)
            start += len(token)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _hashed(key: u64, character: cython.Py_UCS4) -> u64:
    mixed: u64 = (key ^ ord(character)) * _MIXER
    return mixed ^ mixed >> 32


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
    @cython.exceptval(-1)
    def add(self, value: i32) -> i32:
        self.reserve(1)
        self.values[self.count] = value
        self.count += 1
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def reserve(self, room: i64) -> i32:
        return self._grow(room) if self.count + room > len(self.values) else 0

    @cython.cfunc
    @cython.exceptval(-1)
    def _grow(self, room: i64) -> i32:
        values = np.empty(2 * (self.count + room), np.int32)
        values[: self.count] = self.array()
        self.values = values
        return 0

    @cython.cfunc
    def array(self) -> Ints:
        return np.asarray(self.values)[: self.count]


@cython.final
@cython.cclass
class Scanner:
    """Turns texts into the numbers of their tokens. Threads may share it.

    A *piece* is a token of ASCII, or else a whole chunk. Most recur, so up to `capacity` are kept,
    and found again by a hash that is taken without making a string.

    `number` gives a token's form and term, or only its form. Without `keeps_unseen`, a piece with
    an unseen form is not kept, since that form may be stored a moment later.
    """

    _number: Callable[[str], Any]
    _capacity: i64
    _keeps_unseen: cython.bint
    _hashes: OutU64s
    _places: OutI32s
    _pool: OutI32s
    """For each kept piece: its count of tokens, then the form and term of each."""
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
        title_length = self._read(title, text, forms, terms, lines)
        return forms.array(), terms.array(), title_length, lines.array()

    def read_forms(self, documents: list[tuple[str, str]]) -> tuple[Ragged, Ints, Ragged]:
        """Of titles and texts: each one's forms, title's length and lines."""
        room: i64 = sum([len(title) + len(text) for title, text in documents]) // 3
        forms, terms, lines = _Numbers(room), _Numbers(0), _Numbers(room // 8)
        offsets, line_offsets, title_lengths = [0], [0], []
        for title, text in documents:
            terms.count = 0
            title_lengths.append(self._read(title, text, forms, terms, lines))
            offsets.append(forms.count)
            line_offsets.append(lines.count)
        return (
            Ragged(np.array(offsets, np.int64), forms.array()),
            np.array(title_lengths, np.int32),
            Ragged(np.array(line_offsets, np.int64), lines.array()),
        )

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
    def _read(
        self, title: str, text: str, forms: _Numbers, terms: _Numbers, lines: _Numbers
    ) -> i64:
        """Gives the title's length. `terms` is empty, so its count is a token's position."""
        earlier_lines: i64 = lines.count
        self._scan(title, forms, terms, lines)
        title_length: i64 = terms.count
        lines.count = earlier_lines
        self._scan(text, forms, terms, lines)
        lines.add(terms.count)
        lines.add(len(text))
        return title_length

    @cython.cfunc
    @cython.exceptval(-1)
    def _scan(self, text: str, forms: _Numbers, terms: _Numbers, lines: _Numbers) -> i32:
        end: i64 = len(text)
        line_start: i64 = 0
        at: i64 = 0
        character: cython.Py_UCS4
        while at < end:  # which bounds every read
            character = PyUnicode_READ_CHAR(text, at)
            if character.isspace():
                at += 1
                if character in "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029":
                    line_start = at
                continue
            if line_start >= 0:
                lines.add(terms.count)
                lines.add(line_start)
                line_start = -1
            start: i64 = at
            key: u64 = _SEED
            bits: u64 = 0
            is_word: cython.bint = True
            while at < end:
                character = PyUnicode_READ_CHAR(text, at)
                if character.isspace():
                    break
                key = _hashed(key, character)
                bits |= ord(character)
                is_word &= _is_in_word(character)
                at += 1
            if is_word or bits > 127:
                self._add(text, start, at, key, forms, terms)
                continue
            while start < at:
                token_end: i64 = _ascii_token_end(text, start, at)
                place: i64
                key = _SEED
                for place in range(start, token_end):
                    key = _hashed(key, PyUnicode_READ_CHAR(text, place))
                self._add(text, start, token_end, key, forms, terms)
                start = token_end
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def _add(
        self, text: str, start: i64, end: i64, key: u64, forms: _Numbers, terms: _Numbers
    ) -> i32:
        """The tokens of one piece."""
        key |= 1
        # Growing may let another thread run, and replace the pool while it is being read.
        forms.reserve(_LONGEST_KEPT)
        terms.reserve(_LONGEST_KEPT)
        cell: i64 = self._cell(key) if self._size and end - start <= _LONGEST_KEPT else -1
        if cell < 0 or self._hashes[cell] != key:
            return self._split(text[start:end], key, forms, terms)
        place: i64 = self._places[cell]
        count: i64 = self._pool[place]
        token: i64
        for token in range(count):
            forms.values[forms.count + token] = self._pool[place + 2 * token + 1]
            terms.values[terms.count + token] = self._pool[place + 2 * token + 2]
        forms.count += count
        terms.count += count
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
    @cython.exceptval(-1)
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
            self._pool[self._used + 2 * at + 2] = terms.values[terms.count - count + at]
        self._used += 2 * count + 1
        self._kept += 1
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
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
