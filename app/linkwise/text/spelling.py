"""The other ways in which people type a word. Only search uses them: the models' terms stay."""

import re
from unicodedata import normalize

import cython
from cython.cimports.linkwise.arrays.native import i64

# Hebrew points, Arabic and Syriac vowels with the tatweel, and the stress mark of Cyrillic.
_OPTIONAL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u0652"
    "\u0656-\u065f\u0670\u06d6-\u06ed\u0730-\u074a]|(?<=[\u0400-\u04ff])[\u0300\u0301]"
)
# French, Italian, Catalan and Irish.
_ELISION = re.compile(
    r"(?i)^(?:[bcdjlmnstv]|\w*qu|(?:a|co|da|de|ne|su|que)[gl]l|gl|un|quest|nessun)['’](?=\w\w)"
)
_THAI = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"  # and its neighbours, which ICU joins to Latin
_PART_BOUNDARY = re.compile(
    r"(?![a-z](?<=[A-Za-z].))"  # a quick no for most places
    r"(?:_+|(?<=[a-zß-ÿ\d])(?=[A-ZÀ-Þ][^\W\d]|[A-Z]$)(?<!\d)|(?<=[A-Z])(?=[A-Z][a-z]{2})"
    r"|(?<=[^\W\d]{2})(?=\d)|(?<=\d)(?=[^\W\d]{3})"
    rf"|(?<=[A-Za-z0-9])(?={_THAI})|(?<={_THAI})(?=[A-Za-z0-9]))"
)
_HASH = re.compile(r"(?i)(?:0x)?(?=[a-f]*\d)[\da-f]{4,}")
_MOST_PARTS = 8
_LONGEST_RUN = 4


def plain(token: str) -> str:
    """Without optional vowel marks, or an elided article."""
    if not token.isascii():
        token = _OPTIONAL_MARKS.sub("", normalize("NFC", token))
    return _ELISION.sub("", token) if "'" in token or "’" in token else token


@cython.ccall
def is_simple(word: str) -> bool:
    """Whether it plainly has no parts."""
    return word.isalpha() and word[1:].islower() and (word.isascii() or max(word) < "\u0e00")


@cython.ccall
def parts_of(word: str) -> list[str]:
    """`getUserName` has three, `max_size` and `utf8` have two, and most words one."""
    if is_simple(word) or word.isdigit() or _HASH.fullmatch(word):
        return [word]
    parts = [part for part in _PART_BOUNDARY.split(word) if part]
    return parts if 0 < len(parts) <= _MOST_PARTS else [word]


def inner_runs(word: str) -> list[str]:
    """Its parts, and runs of them joined, short of the whole."""
    parts, runs = parts_of(word), []
    length: i64
    first: i64
    for length in range(1, min(len(parts), _LONGEST_RUN + 1)):
        for first in range(len(parts) - length + 1):
            if len(run := "".join(parts[first : first + length])) > 1:
                runs.append(run)
    return runs
