"""Split text into words and punctuation marks, exactly as they were written."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from unicodedata import is_normalized, normalize

import cython
from cython.cimports.linkwise.arrays.native import i64
from icu4py.breakers import WordBreaker

_CHUNK = re.compile(r"\S+")
# ICU keeps `numpy.linalg.norm` whole, but people search for its parts. `3.14` stays whole.
_DOT_IN_NAME = re.compile(r"((?<=\D)[.:．：]|[.:．：](?=\D))")


def split_chunk(chunk: str) -> list[str]:
    """Split a run of text that holds no white space. The tokens add up to the chunk."""
    if chunk.isascii():
        return _split_ascii(chunk)
    words = WordBreaker(chunk, "en") if is_normalized("NFC", chunk) else _as_if_composed(chunk)
    return [token for word in words for token in _DOT_IN_NAME.split(word) if token]


@cython.cfunc
def _split_ascii(chunk: str) -> list[str]:
    """As ICU would, which is too slow: `don't` and `1,000.5` stay whole."""
    tokens = []
    start: i64 = 0
    at: i64
    for at in range(len(chunk)):
        if not (_is_in_word(chunk, at) and at + 1 < len(chunk) and _is_in_word(chunk, at + 1)):
            tokens.append(chunk[start : at + 1])
            start = at + 1
    return tokens


@cython.cfunc
@cython.inline
def _is_in_word(chunk: str, at: i64) -> cython.bint:
    character: cython.Py_UCS4 = chunk[at]
    if character.isalnum() or character == "_":
        return True
    if not 0 < at < len(chunk) - 1 or character not in ".,;'":
        return False
    before: cython.Py_UCS4 = chunk[at - 1]
    after: cython.Py_UCS4 = chunk[at + 1]
    if before.isdigit() and after.isdigit():
        return True
    return character == "'" and before.isalpha() and after.isalpha()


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
