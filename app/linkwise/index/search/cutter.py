"""Find where each token stands in its text, and cut the text into passages at its own breaks."""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.cpython.unicode import PyUnicode_READ_CHAR
from cython.cimports.linkwise.arrays.native import I32s, I64s, OutI32s, OutU8s, i32, i64

from linkwise.arrays import Ints
from linkwise.arrays.ragged import Ragged
from linkwise.records import Section, longest_heading_line

# Short lines are gathered up to about a paragraph: so many tokens, or characters if that is more.
_GATHERED_LENGTH = cython.declare(i64, 480)
_MOST_GATHERED = cython.declare(i64, 130)
_FEWEST_TOKENS = cython.declare(i64, 30)
# A line stays whole up to this many characters. A longer one is cut into parts of the usual length.
_LONGEST_LINE = cython.declare(i64, 1100)
_USUAL_LENGTH = cython.declare(i64, 650)
# What precedes a token, from the worst place for a cut to the best.
_NOTHING = cython.declare(i32, 0)
_SPACE = cython.declare(i32, 1)
_SENTENCE_END = cython.declare(i32, 2)
_LINE_END = cython.declare(i32, 3)
_BLOCK_END = cython.declare(i32, 4)


@cython.cfunc
@cython.inline
def _at(text: str, place: i64) -> cython.Py_UCS4:
    """`text[place]`, which the compiler does not inline."""
    character: cython.Py_UCS4 = (
        PyUnicode_READ_CHAR(text, place) if 0 <= place < len(text) else text[place]
    )
    return character


@cython.final
@cython.cclass
class Cutter:
    """Takes the documents of `tokens` in order."""

    is_joined = cython.declare(object, visibility="readonly")
    """By token: whether it follows the one before it with no space."""
    _is_joined: OutU8s
    _offsets: I64s
    _tokens: I32s
    _form_lengths: I32s
    # By token of the current text, and then for its end
    _starts: OutI32s
    _breaks: OutI32s

    def __init__(self, tokens: Ragged, form_lengths: Ints) -> None:
        self._offsets, self._tokens = tokens.offsets, tokens.values
        self._form_lengths = form_lengths
        self._is_joined = self.is_joined = np.zeros(len(tokens.values), np.uint8)
        longest = np.diff(tokens.offsets).max(initial=0)
        self._starts, self._breaks = np.empty((2, longest + 1), np.int32)

    def align(self, document: i64, text: str) -> None:
        """For a document that has no title, and needs no passages."""
        self._align(self._offsets[document], self._offsets[document + 1], text)

    def cut(
        self, document: i64, title: str, title_length: i64, text: str, sections: Sequence[Section]
    ) -> list[int]:
        """Five numbers for each passage: its first token, the token after any heading that opens
        it, its section or -1, and its offset in the text in code points and in bytes.

        There is at least one passage, and together they hold the whole text.
        """
        first: i64 = self._offsets[document] + title_length
        count: i64 = self._offsets[document + 1] - first
        self._align(self._offsets[document], first, title)
        self._align(first, first + count, text)
        found: list[int] = []
        is_ascii: cython.bint = text.isascii()
        offset: i64 = 0
        byte: i64 = 0
        start: i64 = 0
        heading_end: i64 = 0
        number: i64
        for number in range(len(sections) + 1):
            end: i64 = count
            if number < len(sections):
                end = max(self._token_at(sections[number].start, count), start)
            # A heading with nothing under it goes with the next.
            while start < end and (heading_end < end or number == len(sections)):
                if found:
                    place: i64 = self._starts[start]
                    byte += place - offset if is_ascii else len(text[offset:place].encode())
                    offset = place
                opening = max(start, heading_end)
                found += [title_length + start, title_length + opening, number - 1, offset, byte]
                start = self._passage_end(opening, end)
            if number < len(sections):
                heading_end = self._heading_end(end, count, sections[number])
        return found or [title_length, title_length, -1, 0, 0]

    @cython.cfunc
    def _align(self, first: i64, end: i64, text: str) -> i32:
        """Tokens add up to the text, less its white space."""
        at: i64 = 0
        before: cython.Py_UCS4 = " "
        character: cython.Py_UCS4
        token: i64
        for token in range(first, end):
            kind: i32 = _NOTHING if token > first else _LINE_END
            character = _at(text, at)
            while character.isspace():
                kind = max(kind, _SPACE)
                if character == "\n":
                    kind = _LINE_END if kind < _LINE_END else _BLOCK_END
                at += 1
                character = _at(text, at)
            self._is_joined[token] = kind == _NOTHING
            is_stop: cython.bint = kind == _SPACE and before in ".!?" and not character.islower()
            if is_stop or (kind < _LINE_END and before in "。！？।؟"):
                kind = _SENTENCE_END
            self._starts[token - first], self._breaks[token - first] = at, kind
            at += self._form_lengths[self._tokens[token]]
            before = _at(text, at - 1)
        self._starts[end - first], self._breaks[end - first] = len(text), _BLOCK_END
        return 0

    @cython.cfunc
    def _token_at(self, offset: i64, count: i64) -> i64:
        """The first that starts there or later."""
        low: i64 = 0
        while low < count:
            middle: i64 = (low + count) >> 1
            if self._starts[middle] < offset:
                low = middle + 1
            else:
                count = middle
        return low

    @cython.cfunc
    def _heading_end(self, first: i64, count: i64, section: Section) -> i64:
        """`first` again if the heading has no line of its own."""
        end: i64 = first + 1
        last: i64 = section.start + longest_heading_line(section.title)
        while end <= count and self._starts[end - 1] <= last:
            if self._breaks[end] >= _LINE_END:
                return end
            end += 1
        return first

    @cython.cfunc
    def _passage_end(self, start: i64, end: i64) -> i64:
        """After whole blocks or lines where that gives a fair length; else after a sentence."""
        length: i64 = self._starts[end] - self._starts[start]
        if end - start <= _MOST_GATHERED + _FEWEST_TOKENS and length <= _LONGEST_LINE:
            return end
        limit: i64 = min(self._token_at(self._starts[start] + _LONGEST_LINE, end), end)
        gathered: i64 = self._token_at(self._starts[start] + _GATHERED_LENGTH, end)
        gathered = min(max(gathered, start + _MOST_GATHERED), limit)
        cut: i64 = self._last(_BLOCK_END, start + _MOST_GATHERED // 2, gathered)
        cut = cut or self._last(_LINE_END, start + _FEWEST_TOKENS, gathered)
        cut = cut or self._first(_LINE_END, gathered, limit)
        if cut or limit == end:
            return cut or end
        line_end: i64 = self._first(_LINE_END, limit, min(end, 2 * limit - start))
        length = self._starts[line_end] - self._starts[start] if line_end else 2 * _USUAL_LENGTH
        usual: i64 = self._token_at(self._starts[start] + min(length // 2, _USUAL_LENGTH), end)
        cut = self._last(_SENTENCE_END, (start + 2 * usual) // 3, usual)
        cut = cut or self._first(_SENTENCE_END, usual, limit)
        cut = cut or self._last(_SENTENCE_END, (2 * start + usual) // 3, usual)
        return cut or self._last(_SPACE, (start + usual) // 2, usual) or usual

    @cython.cfunc
    def _first(self, kind: i32, after: i64, up_to: i64) -> i64:
        """The first break of that kind or a better one; 0 if there is none."""
        cut: i64
        for cut in range(after + 1, up_to + 1):
            if self._breaks[cut] >= kind:
                return cut
        return 0

    @cython.cfunc
    def _last(self, kind: i32, after: i64, up_to: i64) -> i64:
        cut: i64
        for cut in range(up_to, after, -1):
            if self._breaks[cut] >= kind:
                return cut
        return 0
