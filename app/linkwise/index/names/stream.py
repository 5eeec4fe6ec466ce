"""Texts as one run of symbols, in which the names of documents are looked for.

A symbol is a term, or a mark that breaks a phrase. Other punctuation is skipped, so that
`zero-sum` and `**Zero sum**` are one phrase, and `zero, sum` is another. A phrase's *key* is a
polynomial of its symbols, modulo 2⁶⁴.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.linkwise.arrays.arena import zero_i32s
from cython.cimports.linkwise.arrays.native import (
    I8s,
    I32s,
    I64s,
    OutI32s,
    OutI64s,
    OutU8s,
    OutU64s,
    U8s,
    U64s,
    i32,
    i64,
    u64,
)

from linkwise.arrays import Ints
from linkwise.arrays.ragged import NO_ROWS, offsets_of
from linkwise.text.lexicon import PUNCTUATION, UNSEEN, Lexicon, Tokens

HEADS = (2, 4)
"""A longer name is looked for only where its first so many symbols are found."""
LONGEST = 24
BREAK, OPENING, CLOSING, _PLUS, _SHARP = range(1, 6)
_MARKS = {
    **dict.fromkeys(".,;:!?|—–。、，；：！？", BREAK),
    **dict.fromkeys("(（", OPENING),
    **dict.fromkeys(")）", CLOSING),
    "+": _PLUS,  # C, C++ and C# are three names
    "#": _SHARP,
}
_HEAD_BITS = sum([1 << length for length in HEADS])
_CELLS_PER_NAME = 8
_FIRST_TERM = cython.declare(i32, 16)
_BASE = cython.declare(u64, 0x9E3779B97F4A7C15)


def marks_of(lexicon: Lexicon) -> Ints:
    """By form, counted from `UNSEEN`: which mark it is, or 0. Ends in a 0 for all later forms."""
    found = {form: mark for text, mark in _MARKS.items() if (form := lexicon.forms.find(text)) >= 0}
    marks = np.zeros(max(found, default=0) - UNSEEN + 2, np.int8)
    marks[[form - UNSEEN for form in found]] = list(found.values())
    return marks


def sieve_of(keys: Ints, heads: Ints) -> Ints:
    """It tells by the top bits of a key what that cannot be. Most choose a byte, and the last two
    a bit: of its low half for a whole name, and of its high half for a head."""
    size = min(1 << (_CELLS_PER_NAME * len(keys) + 4096).bit_length(), 1 << 29)
    sieve = np.zeros(size, np.uint8)
    for first, tops in ((1, (keys >> np.uint64(32)).astype(np.uint32)), (16, heads[heads > 0])):
        tops = tops >> np.uint32(31 - size.bit_length())
        np.bitwise_or.at(sieve, tops >> 2, (first << (tops & 3)).astype(np.uint8))
    return sieve


def laid_out(texts: Sequence[Tokens]) -> tuple[Ints, Ints, Ints]:
    """Forms, terms and bounds: text `i` has its title in section `2 * i`, the rest in the next."""
    lengths = [n for t in texts for n in (t.title_length, len(t.forms) - t.title_length)]
    forms = np.concatenate([NO_ROWS, *[text.forms for text in texts]])
    terms = np.concatenate([NO_ROWS, *[text.terms for text in texts]])
    return forms, terms, offsets_of(np.array(lengths, np.int64))


@cython.final
@cython.cclass
class Stream:
    """Section `i` is the tokens `bounds[i]:bounds[i + 1]`. No phrase leaves its section."""

    forms = cython.declare(object, visibility="readonly")
    token_bounds = cython.declare(object, visibility="readonly")
    bounds = cython.declare(object, visibility="readonly")
    """Of the sections, in symbols."""
    # By symbol
    tokens = cython.declare(object, visibility="readonly")
    """Its place among the tokens."""
    terms = cython.declare(object, visibility="readonly")
    marks = cython.declare(object, visibility="readonly")
    sections = cython.declare(object, visibility="readonly")
    _count: i64
    _forms: I32s
    _token_bounds: I64s
    _bounds: OutI64s
    _tokens: OutI64s
    _sections: OutI64s
    _symbols: OutI32s

    def __init__(self, forms: Ints, terms: Ints, bounds: Ints, marks: Ints) -> None:
        self._forms = self.forms = forms
        self._token_bounds = self.token_bounds = bounds
        token_terms: I32s = terms
        form_marks: I8s = marks
        size: i64 = len(self._forms)
        self._bounds = self.bounds = np.empty(len(bounds), np.int64)
        self._tokens = tokens = np.empty(size, np.int64)
        self._sections = sections = np.empty(size, np.int64)
        self._symbols = np.empty(size, np.int32)
        kept_terms, kept_marks = np.empty(size, np.int32), np.empty(size, np.uint8)
        out_terms: OutI32s = kept_terms
        out_marks: OutU8s = kept_marks
        punctuation: i32 = PUNCTUATION
        unseen: i32 = UNSEEN
        count: i64 = 0
        section: i64
        token: i64
        for section in range(len(self._bounds) - 1):
            self._bounds[section] = count
            for token in range(self._token_bounds[section], self._token_bounds[section + 1]):
                term: i32 = token_terms[token]
                mark: i32 = form_marks[min(self._forms[token] - unseen, len(form_marks) - 1)]
                if mark or term != punctuation:
                    self._tokens[count], self._sections[count] = token, section
                    out_terms[count], out_marks[count] = term, mark
                    self._symbols[count] = mark if mark else term + _FIRST_TERM
                    count += 1
        self._bounds[len(self._bounds) - 1] = self._count = count
        self.tokens, self.sections = tokens[:count], sections[:count]
        self.terms, self.marks = kept_terms[:count], kept_marks[:count]

    def __len__(self) -> int:
        return self._count

    @property
    def breaks(self) -> Ints:
        return np.flatnonzero((self.marks > 0) & (self.marks <= CLOSING))

    def keys(self, starts: Ints, ends: Ints) -> Ints:
        """Alike for phrases that differ only in case, accents or inflection."""
        return self._hashes(starts, ends, False)

    def heads(self, starts: Ints, ends: Ints) -> Ints:
        """(phrases, `HEADS`): the top halves of their keys; 0 where a phrase is no longer."""
        found = np.zeros((len(starts), len(HEADS)), np.uint32)
        for column, length in enumerate(HEADS):
            is_longer = ends - starts > length
            longer = starts[is_longer]
            tops = self.keys(longer, longer + length) >> np.uint64(32)
            found[is_longer, column] = np.maximum(tops, 1)
        return found

    def spellings(self, starts: Ints, ends: Ints) -> Ints:
        """Alike only for phrases whose words are written alike."""
        return self._hashes(starts, ends, True)

    def sizes(self, starts: Ints, ends: Ints, lexicon: Lexicon) -> Ints:
        """The characters of each phrase's words. A plural changes few, and `-ing` more."""
        firsts: I64s = starts
        stops: I64s = ends
        lengths: I32s = lexicon.form_lengths
        found = np.zeros(len(firsts), np.int64)
        out: OutI64s = found
        at: i64
        symbol: i64
        for at in range(len(firsts)):
            for symbol in range(firsts[at], stops[at]):
                form: i32 = self._forms[self._tokens[symbol]]
                out[at] += lengths[form] if form >= 0 else 0
        return found

    def token_spans(
        self, starts: Ints, ends: Ints, origins: Ints | None = None
    ) -> tuple[Ints, Ints]:
        """Each phrase's first token, and the one after its last. With `origins`, a section's
        tokens are counted from that number."""
        firsts: I64s = starts
        stops: I64s = ends
        numbers: I64s = self.token_bounds if origins is None else origins
        first_tokens, end_tokens = np.empty(len(firsts), np.int64), np.empty(len(firsts), np.int64)
        out_firsts: OutI64s = first_tokens
        out_ends: OutI64s = end_tokens
        at: i64
        for at in range(len(firsts)):
            section: i64 = self._sections[firsts[at]]
            shift: i64 = numbers[section] - self._token_bounds[section]
            out_firsts[at] = self._tokens[firsts[at]] + shift
            out_ends[at] = self._tokens[stops[at] - 1] + shift + 1
        return first_tokens, end_tokens

    def cue_keys(self, starts: Ints, ends: Ints) -> Ints:
        """(3, phrases): keys of each one's spelling, and of the forms just before and after it."""
        firsts: I64s = starts
        stops: I64s = ends
        count: i64 = len(firsts)
        found = np.empty(3 * count, np.uint64)
        found[:count] = self._hashes(starts, ends, True)
        out: OutU64s = found
        at: i64
        for at in range(count):
            section: i64 = self._sections[firsts[at]]
            before: i64 = self._tokens[firsts[at]] - 1
            after: i64 = self._tokens[stops[at] - 1] + 1
            before = self._forms[before] if before >= self._token_bounds[section] else -1
            after = self._forms[after] if after < self._token_bounds[section + 1] else -1
            out[count + at], out[2 * count + at] = 2 * before + 4, 2 * after + 5
        return found.reshape(3, count)

    def find(self, sorted_keys: Ints, sieve: Ints) -> tuple[Ints, Ints, Ints]:
        """The phrases that have one of the keys: their starts, ends, and first places in the keys.

        `sieve` is from `sieve_of`.
        """
        keys: U64s = sorted_keys
        may_be: U8s = sieve
        shift: i32 = 63 - len(sieve).bit_length()
        heads: i64 = _HEAD_BITS
        longest: i64 = LONGEST
        table = np.empty((self._count // 2 + longest, 3), np.int64)
        out: OutI64s = table.ravel()
        # By some of a key's bits: its place. A few names make most of the mentions.
        recent: OutI32s = zero_i32s(1 << min(len(self).bit_length(), 15))
        count: i64 = 0
        start: i64
        end: i64
        for start in range(self._count if len(keys) else 0):
            if 3 * (count + longest) > len(out):
                table = np.resize(table, (2 * (count + longest), 3))
                out = table.ravel()
            key: u64 = 0
            power: u64 = 1
            for end in range(start, min(start + longest, self._bounds[self._sections[start] + 1])):
                power *= _BASE
                key += power * cython.cast(u64, self._symbols[end])
                bits: i32 = may_be[key >> shift + 2] >> (key >> shift & 3)
                if bits & 1:
                    cell: i64 = key >> 32 & len(recent) - 1
                    low: i64 = recent[cell]
                    size: i64 = 1
                    if keys[low] != key:
                        low, size = 0, len(keys)
                    while size > 1:  # without a branch, as the keys are random
                        low += (size >> 1) * (keys[low + (size >> 1) - 1] < key)
                        size -= size >> 1
                    if keys[low] == key:
                        out[3 * count], out[3 * count + 1] = start, end + 1
                        out[3 * count + 2] = recent[cell] = low
                        count += 1
                if heads >> end + 1 - start & 1 and not bits & 16:
                    break
        found = table[:count].T.copy()
        return found[0], found[1], found[2]

    @cython.cfunc
    def _hashes(self, starts: Ints, ends: Ints, of_forms: cython.bint) -> Ints:
        firsts: I64s = starts
        stops: I64s = ends
        found = np.zeros(len(firsts), np.uint64)
        out: OutU64s = found
        at: i64
        place: i64
        for at in range(len(firsts)):
            power: u64 = 1
            for place in range(firsts[at], stops[at]):
                symbol: u64 = self._symbols[place]
                if of_forms:
                    symbol = self._forms[self._tokens[place]] + _FIRST_TERM
                power *= _BASE
                out[at] += power * symbol
        return found
