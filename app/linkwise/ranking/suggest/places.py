"""Tell prose from headings, code and tables by their tokens alone, since stored text is plain."""

import cython
import numpy as np
from cython.cimports.libc.math import NAN
from cython.cimports.linkwise.arrays.arena import zero_i32s, zero_u8s
from cython.cimports.linkwise.arrays.native import (
    I8s,
    I32s,
    I64s,
    OutF32Table,
    OutI32s,
    OutU8s,
    U8s,
    f32,
    f64,
    i32,
    i64,
)

from linkwise.arrays import Floats, Ints
from linkwise.text.lexicon import PUNCTUATION, UNSEEN, Lexicon

PROSE, OTHER_WORDS, MARKS, STOP_WORDS, IS_JOINED = range(5)
"""The rows of `places_of`: 1 in a sentence, and less for each reason to doubt it; the words in the
line beside the phrase; the shares of punctuation and of stop words in the line, the second NaN for
a language that has none; and whether it touches a sign that is no part of a sentence, as in
`--dry-run` or `a/b`."""

_FEWEST_OTHER_WORDS = cython.declare(i64, 4)
_MOST_SYMBOLS = cython.declare(f64, 0.3)
_DOUBT = cython.declare(f32, 0.3)


def places_of(
    all_forms: Ints,
    all_terms: Ints,
    all_lines: Ints,
    spans: tuple[Ints, Ints],
    lexicon: Lexicon,
    sentence_marks: Ints | None,
) -> Floats:
    """(5, spans) for spans of tokens. `all_lines` has the first token of each line, and the end of
    the last. `sentence_marks` is as `marks_of` gives it; without it, signs are not looked for."""
    forms: I32s = all_forms
    terms: I32s = all_terms
    lines: I64s = np.ascontiguousarray(all_lines, np.int64)
    firsts: I64s = np.ascontiguousarray(spans[0], np.int64)
    ends: I64s = np.ascontiguousarray(spans[1], np.int64)
    is_stop: U8s = lexicon.stop.view(np.uint8)
    marks: I8s = sentence_marks  # type: ignore[assignment]
    has_stop_words: cython.bint = bool(lexicon.analyser.stop_words)
    punctuation: i32 = PUNCTUATION
    unseen: i32 = UNSEEN
    counts: OutI32s = zero_i32s(2 * len(lines))  # by line: punctuation and stop words
    is_counted: OutU8s = zero_u8s(len(lines))
    found = np.empty((5, len(firsts)), np.float32)
    out: OutF32Table = found
    at: i64
    token: i64
    side: i32
    for at in range(len(firsts)):
        line: i64 = 0
        high: i64 = len(lines) - 1
        while high - line > 1:
            middle: i64 = (line + high) >> 1
            if lines[middle] <= firsts[at]:
                line = middle
            else:
                high = middle
        opens: i64 = lines[line]
        closes: i64 = lines[line + 1]
        if not is_counted[line]:
            is_counted[line] = True
            for token in range(opens, closes):
                counts[2 * line] += terms[token] == punctuation
                counts[2 * line + 1] += 0 <= terms[token] < len(is_stop) and is_stop[terms[token]]
        is_joined: cython.bint = False
        for side in range(2):
            token = ends[at] if side else firsts[at] - 1
            if (
                sentence_marks is not None
                and opens <= token < closes
                and terms[token] == punctuation
            ):
                is_joined |= not marks[min(forms[token] - unseen, len(marks) - 1)]
        length: f64 = max(closes - opens, 1)
        others: i64 = max(closes - opens - counts[2 * line] - (ends[at] - firsts[at]), 0)
        prose: f32 = _DOUBT if others < _FEWEST_OTHER_WORDS else 1
        prose *= _DOUBT if counts[2 * line] / length > _MOST_SYMBOLS else 1
        prose *= _DOUBT if is_joined or ends[at] > closes else 1
        out[0, at], out[1, at], out[2, at] = prose, others, counts[2 * line] / length
        out[3, at], out[4, at] = counts[2 * line + 1] / length if has_stop_words else NAN, is_joined
    return found
