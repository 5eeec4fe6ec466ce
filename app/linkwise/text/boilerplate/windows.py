"""Cut texts into the short runs of words by which shared wording is recognised."""

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import I8s, I32s, I64s, OutI64s, OutU64s, U8s, U64s, i64

from linkwise.arrays import Ints, Mask
from linkwise.arrays.ragged import span_positions
from linkwise.text.lexicon import Lexicon
from linkwise.text.texts import Texts

WIDTH = 5
# A template's labels end in these, and so do its sentences where a text has lost its line breaks.
_CLAUSE_ENDS = ":.?!|：。？！"
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_POWERS = _MIXER ** np.arange(WIDTH, dtype=np.uint64)[::-1].copy()


class Windows:
    """Every `WIDTH` words in a row within a clause, and each shorter clause whole. Titles have
    none. Words are numbered through all the texts, and so are tokens."""

    def __init__(self, texts: Texts, is_word: Mask, lexicon: Lexicon) -> None:
        forms, offsets = texts.forms.values, texts.forms.offsets
        firsts, line_counts = offsets[: len(texts)], np.diff(texts.lines.offsets) // 2
        self.line_starts = texts.lines.values[::2] + firsts.repeat(line_counts)
        is_word = is_word.copy()
        is_word[span_positions(firsts, texts.title_lengths)] = False
        self.tokens, clauses = _words_and_clauses(forms, is_word, self.line_starts, lexicon)
        """By word: its token."""
        self.word_offsets = self.tokens.searchsorted(offsets)
        lengths = np.diff(clauses, append=len(self.tokens))
        counts = np.maximum(lengths - WIDTH + 1, 1)
        self.clause_firsts = counts.cumsum() - counts
        """The windows that open a clause."""
        self.starts = span_positions(clauses, counts)
        self.sizes = np.minimum(lengths, WIDTH).astype(np.int8).repeat(counts)
        self.keys = _keys(mixed(forms.take(self.tokens)), self.starts, self.sizes)

    def words_of(self, windows: Ints) -> Ints:
        """With repeats, where they overlap."""
        return span_positions(self.starts.take(windows), self.sizes.take(windows).astype(np.int64))

    def line_of(self, words: Ints) -> Ints:
        """Positions in `line_starts`."""
        return self.line_starts.searchsorted(self.tokens.take(words, mode="clip"), "right") - 1


def _words_and_clauses(
    all_forms: Ints, mask: Mask, line_starts: Ints, lexicon: Lexicon
) -> tuple[Ints, Ints]:
    """Each word's token, and each clause's first word."""
    forms: I32s = all_forms
    is_word: U8s = mask.view(np.uint8)
    marks = np.array([*map(lexicon.forms.find, _CLAUSE_ENDS)])
    opening, ending = np.zeros(len(forms) + 1, np.uint8), np.zeros(marks.max() + 3, np.uint8)
    opening[line_starts] = ending[marks[marks >= 0] + 1] = 1
    opens: U8s = opening
    ends: U8s = ending
    tokens, clauses = np.empty(len(forms), np.int64), np.empty(len(forms), np.int64)
    out_tokens: OutI64s = tokens
    out_clauses: OutI64s = clauses
    words: i64 = 0
    count: i64 = 0
    is_new: i64 = 1
    token: i64
    with cython.nogil:
        for token in range(len(forms)):  # with no branch, as words and marks cannot be foretold
            is_new |= opens[token]
            out_tokens[words], out_clauses[count] = token, words
            words += is_word[token]
            count += is_new & is_word[token]
            is_new &= 1 - is_word[token]
            is_new |= ends[min(max(forms[token] + 1, 0), len(ends) - 1)]
    return tokens[:words], clauses[:count]


def _keys(all_symbols: Ints, all_starts: Ints, all_sizes: Ints) -> Ints:
    symbols: U64s = all_symbols
    starts: I64s = all_starts
    sizes: I8s = all_sizes
    powers: U64s = _POWERS
    keys = np.zeros(len(starts), np.uint64)
    out: OutU64s = keys
    window: i64
    step: i64
    with cython.nogil:
        for window in range(len(starts)):
            for step in range(sizes[window]):
                out[window] += symbols[starts[window] + step] * powers[step]
    return keys


def lone_word_keys(forms: Ints) -> Ints:
    return mixed(forms) * np.uint64(_POWERS[0])


def mixed(numbers: Ints) -> Ints:
    """Neighbouring numbers get unrelated hashes."""
    hashes = (numbers + 3).astype(np.uint64)
    hashes *= _MIXER
    hashes ^= hashes >> np.uint64(29)
    return hashes
