"""Turn tokens by document into positions by word: one pass counts them, and a second files them."""

import time
from typing import TYPE_CHECKING, Any

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import (
    I32s,
    I64s,
    OutI32s,
    OutI64s,
    OutU8s,
    U8s,
    i32,
    i64,
    u64,
)

from linkwise.arrays.ragged import offsets_of
from linkwise.arrays.strings import GrowingIndex
from linkwise.index.search.vocabulary import Vocabulary, pack_vocabulary
from linkwise.text.search_terms import UNSPACED, Filed, SearchAnalyser, bigram_key

if TYPE_CHECKING:
    from linkwise.index.search.postings import Source

HYPHENATED = 0.7
"""What `stand-up` counts for as `standup`."""
_WORDS_AT_ONCE = cython.declare(i64, 2048)

# What is known of a form in one language, as the bits of one number.
_NO_WORD = cython.declare(i64, -1)
_IS_STOP = cython.declare(i64, 1 << 32)
_IS_NUMBER = cython.declare(i64, 1 << 33)
_IS_LETTER = cython.declare(i64, 1 << 34)
_IS_UNSPACED = cython.declare(i64, 1 << 35)
_WORD = cython.declare(i64, (1 << 32) - 1)
_MIXER = cython.declare(u64, 0x9E3779B97F4A7C15)
# The kinds of what is looked up. Each comes with two numbers of up to 30 bits.
_FORM = cython.declare(i64, 1)
_PAIR = cython.declare(i64, 2)
_PLUSES = cython.declare(i64, 3)
_SHARP = cython.declare(i64, 4)
_BIGRAM = cython.declare(i64, 5)


@cython.final
@cython.cclass
class _Table:
    """A hash table from positive integers to integers."""

    _cells: OutI64s
    _count: i64

    def __init__(self) -> None:
        self._cells = np.zeros(256, np.int64)

    @cython.cfunc
    @cython.inline
    def place(self, key: i64) -> i64:
        """Where the key is, or else where it would go."""
        mixed: u64 = key
        last: i64 = len(self._cells) - 2
        place: i64 = (mixed * _MIXER >> 32) & last
        while self._cells[place] and self._cells[place] != key:
            place = (place + 2) & last
        return place

    @cython.cfunc
    def add(self, key: i64, value: i64) -> i64:
        place: i64
        if 4 * self._count >= len(self._cells):
            earlier: OutI64s = self._cells
            self._cells, self._count = np.zeros(4 * len(earlier), np.int64), 0
            for place in range(0, len(earlier), 2):
                if earlier[place]:
                    self.add(earlier[place], earlier[place + 1])
        place = self.place(key)
        self._cells[place], self._cells[place + 1] = key, value
        self._count += 1
        return 0


@cython.final
@cython.cclass
class Inverter:
    """Call `count` for each document, then `make_room`, then `fill` for each in the same order."""

    columns = cython.declare(dict, visibility="readonly")
    """The arrays of `Postings`."""
    _analyser: SearchAnalyser
    _forms: GrowingIndex
    _offsets: I64s
    _tokens: I32s
    _title_lengths: I32s
    _is_joined: U8s
    _languages: U8s
    _passage_offsets: I64s
    _passages: I32s
    _hyphen: i32
    _plus: i32
    _sharp: i32
    _known: _Table
    _recent: OutI64s
    """By form: what is known of it, and in the low byte its last language, counted from 1."""
    _numbers: dict[tuple[Any, int, float], int]
    _filed: list[tuple[Any, int, float]]
    """By word: its `Filed`, its span, and the weight of its root."""
    # The current document's words, each with its position
    _words: OutI32s
    _places: OutI32s
    _count: i64
    _states: OutI64s
    """Four for each word: its postings and positions so far, and its last document and passage."""
    _lengths: OutI32s
    _title_words: OutI32s
    _documents: OutI32s
    _position_offsets: OutI64s
    _title_counts: OutU8s
    _passage_counts: OutU8s
    _positions: OutI32s

    def __init__(self, source: "Source", analyser: SearchAnalyser) -> None:
        self._analyser, self._forms = analyser, source.forms
        self._offsets, self._tokens = source.tokens.offsets, source.tokens.values
        self._title_lengths, self._is_joined = source.title_lengths, source.is_joined
        self._languages = source.languages
        self._passage_offsets, self._passages = source.passages.offsets, source.passages.values
        self._hyphen, self._plus, self._sharp = map(source.forms.find, "-+#")
        self._known, self._numbers, self._filed = _Table(), {}, []
        self._recent = np.zeros(len(source.forms), np.int64)
        longest = np.diff(source.tokens.offsets).max(initial=0)
        self._words, self._places = np.empty((2, 3 * longest), np.int32)
        self._states = np.zeros(256, np.int64)
        lengths, title_lengths = np.zeros((2, len(source.languages)), np.int32)
        self._lengths, self._title_words = lengths, title_lengths
        self.columns = {"lengths": lengths, "title_lengths": title_lengths}

    def count(self, document: i64) -> None:
        self._read(document)
        at: i64
        for at in range(self._count):
            state: i64 = 4 * self._words[at]
            self._states[state] += self._states[state + 2] != document + 1
            self._states[state + 1] += 1
            self._states[state + 2] = document + 1

    def make_room(self) -> None:
        states = np.asarray(self._states)[: 4 * len(self._filed)].reshape(-1, 4)
        offsets, firsts = offsets_of(states[:, 0]), offsets_of(states[:, 1])
        states[:, 0], states[:, 1], states[:, 2] = offsets[: len(states)], firsts[: len(states)], 0
        postings, positions = int(offsets[len(states)]), int(firsts[len(states)])
        columns = self.columns
        columns["offsets"] = offsets
        columns["spans"] = np.array([span for _, span, _ in self._filed], np.int8)
        # In memory: in a mapped file, the kernel would write out each page again and again.
        self._documents = columns["documents"] = np.zeros(postings, np.int32)
        self._position_offsets = columns["position_offsets"] = np.zeros(postings + 1, np.int64)
        self._title_counts = columns["title_counts"] = np.zeros(postings, np.uint8)
        self._passage_counts = columns["passage_counts"] = np.zeros(postings, np.uint8)
        self._positions = columns["positions"] = np.zeros(positions, np.int32)
        self._position_offsets[postings] = positions

    def fill(self, document: i64) -> None:
        self._read(document)
        passage: i64 = self._passage_offsets[document]
        at: i64
        for at in range(self._count):
            state: i64 = 4 * self._words[at]
            position: i32 = self._places[at]
            if self._states[state + 2] != document + 1:
                self._documents[self._states[state]] = document
                self._position_offsets[self._states[state]] = self._states[state + 1]
                self._states[state] += 1
                self._states[state + 2], self._states[state + 3] = document + 1, -1
            posting: i64 = self._states[state] - 1
            self._positions[self._states[state + 1]] = position
            self._states[state + 1] += 1
            if position < self._title_lengths[document]:
                self._title_counts[posting] += self._title_counts[posting] < 255
                continue
            while (
                passage + 1 < self._passage_offsets[document + 1]
                and self._passages[passage + 1] <= position
            ):
                passage += 1
            if self._states[state + 3] != passage:
                self._passage_counts[posting] += self._passage_counts[posting] < 255
                self._states[state + 3] = passage

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(pack_vocabulary([(filed, weight) for filed, _, weight in self._filed]))

    @cython.cfunc
    @cython.exceptval(-1)
    def _read(self, document: i64) -> i32:
        """List its words in the order of their positions, and count those that have content."""
        first: i64 = self._offsets[document]
        end: i64 = self._offsets[document + 1]
        title_end: i64 = first + self._title_lengths[document]
        language: i64 = self._languages[document]
        in_text: i32 = 0
        in_title: i32 = 0
        self._count = 0
        token: i64
        for token in range(first, end):
            known: i64 = self._form(self._tokens[token], language)
            if known == _NO_WORD:
                continue
            if token >= title_end:
                in_text += not known & _IS_STOP
            else:
                in_title += not known & _IS_STOP
            if token + 1 == end or not self._is_joined[token + 1]:
                self._add(known, token - first)
            else:
                self._read_joined(known, token, first, end, language)
        self._lengths[document], self._title_words[document] = in_text, in_title
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def _read_joined(self, known: i64, token: i64, first: i64, end: i64, language: i64) -> i32:
        """A word that something follows with no space: a hyphen, signs, or the next word."""
        form: i32 = self._tokens[token]
        following: i32 = self._tokens[token + 1]
        signs: i64 = 0
        if following == self._sharp and known & _IS_LETTER:
            signs = 1
        elif following == self._plus and self._follows(token + 2, end) == self._plus:
            signs = 0 if known & _IS_NUMBER else 2
        after: i32 = self._follows(token + 1 + signs + (following == self._hyphen), end)
        other: i64 = _NO_WORD if after < 0 else self._form(after, language)
        if signs and other == _NO_WORD:
            self._add(
                self._look_up(_PLUSES if signs == 2 else _SHARP, form, language), token - first
            )
            if known & _IS_LETTER:  # `C++` is not C, but `count++` is a count
                return 0
        self._add(known, token - first)
        if other == _NO_WORD or signs:
            return 0
        if following == self._hyphen:
            self._add(self._look_up(_PAIR, known & _WORD, other & _WORD, language), token - first)
        elif known & other & _IS_UNSPACED:
            self._add(self._look_up(_BIGRAM, known & _WORD, other & _WORD), token - first)
        return 0

    @cython.cfunc
    def _follows(self, token: i64, end: i64) -> i32:
        """The token's form if no space precedes it; else a number that is no form's."""
        form: i32 = self._tokens[token] if token < end and self._is_joined[token] else -2
        return form

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def _add(self, known: i64, position: i64) -> i32:
        if known != _NO_WORD:
            self._words[self._count], self._places[self._count] = known & _WORD, position
            self._count += 1
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-2)
    def _form(self, form: i32, language: i64) -> i64:
        if self._recent[form] & 255 != language + 1:
            self._recent[form] = 256 * self._look_up(_FORM, form, language) + language + 1
        known: i64 = self._recent[form] >> 8
        return known

    @cython.cfunc
    @cython.exceptval(-2)
    def _look_up(self, kind: i64, one: i64, other: i64, language: i64 = 0) -> i64:
        key: i64 = kind << 60 | one << 30 | other
        place: i64 = self._known.place(key)
        if self._known._cells[place]:
            known: i64 = self._known._cells[place + 1]
            return known
        known = self._learn(kind, one, other, language)
        self._known.add(key, known)
        return known

    @cython.cfunc
    @cython.exceptval(-2)
    def _learn(self, kind: i64, one: i64, other: i64, language: i64) -> i64:
        """`one` and `other` are a form and its language, or for a pair, two words."""
        file = self._analyser.file
        known: i64 = _NO_WORD
        if kind == _PAIR:
            if (filed := file(self._filed[one][0][0] + self._filed[other][0][0], language)) is None:
                return known
            word, root, _, is_stop, _ = filed
            # Of these, only a code such as `OPS-12` is ever completed.
            word = "" if word.isalpha() else word
            return known if is_stop else self._number((word, root, (), False, False), 2, HYPHENATED)
        if kind == _BIGRAM:
            left = self._filed[one][0][0]
            key = bigram_key(left[len(left) - 1] + self._filed[other][0][0][0])
            return self._number(("", key, (), False, False), 2, 1)
        token: str = self._forms[one]
        signs = "++" if kind == _PLUSES else "#" if kind == _SHARP else ""
        if (filed := file(token + signs, other)) is None:
            return known
        known = self._number(filed, -1 - len(signs) if signs else 1, 1)
        word, _, _, is_stop, _ = filed
        known |= _IS_STOP if is_stop else 0
        known |= _IS_NUMBER if token[0].isdigit() else _IS_LETTER if len(token) == 1 else 0
        return known | (_IS_UNSPACED if not token.isascii() and UNSPACED.search(word) else 0)

    @cython.cfunc
    def _number(self, filed: Filed, span: i32, weight: float) -> i64:
        entry = filed, span, weight
        number: i64 = self._numbers.setdefault(entry, len(self._filed))
        if number == len(self._filed):
            self._filed.append(entry)
            if number % _WORDS_AT_ONCE == _WORDS_AT_ONCE - 1:
                time.sleep(0)  # one log can hold so many new words that other requests would wait
            if 4 * number == len(self._states):
                self._states = np.concatenate([self._states, np.zeros(4 * number, np.int64)])
        return number
