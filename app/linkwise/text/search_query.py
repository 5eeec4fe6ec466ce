"""Read what a searcher typed into a value that the word index can match."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from linkwise.errors import InvalidInputError
from linkwise.text.analyser import Analyser, fold, is_stop_term
from linkwise.text.spelling import parts_of, plain, root_of
from linkwise.text.tokens import split_chunk

READ_CHARACTERS = 10_000
QUOTES = frozenset('"“”„')
MOST_PHRASES = 16
MOST_EXCLUDED = 32
_SENTENCE = 5  # words outside the quotes
_LONGEST_CACHED_CHUNK = 48
_LONGEST_SYNONYM = 8
_JOINED_UP_TO = 4  # words in a query; a longer one would join words by chance
_CHUNK = re.compile(r"\S+")
# A quote after a digit is inches, and opens nothing.
_QUOTED = re.compile(r'(?<!\d)["“„]([^"“”„]*)["”“]')
# An identifier, or letters with digits. A number or a version alone is an ordinary word.
_CODE = re.compile(r"(?!v?[\d.,]+$|\d+[a-z]{1,3}$)(?=.*\d)\w{5,}|[^_]+_+[^_].*|\d{5,}")
_CODE_IN_PARTS = re.compile(r"(?=.*[^\W\d]-).*-\d")  # `OPS-12`, but not `32-bit` or a date


class Word(NamedTuple):
    folded: str
    term: str
    root: str
    parts: tuple[str, ...]
    """Of an identifier; else none."""


Phrase: TypeAlias = tuple[Word, ...]
Synonyms: TypeAlias = Mapping[tuple[str, ...], Sequence[Phrase]]
"""From the roots of a word or phrase, to the others of its groups."""


@dataclass
class Sought:
    """One thing to look for, with all that may stand for it."""

    word: Word
    start: int
    end: int
    """In the query."""
    repeats: int = 1
    is_code: bool = False
    is_joined: bool = False
    """Two others, as a hyphen joins them."""
    may_be_misspelt: bool = False
    is_unfinished: bool = False
    alternatives: list[Phrase] = field(default_factory=list)


@dataclass(frozen=True)
class SearchQuery:
    text: str
    sought: Sequence[Sought]
    required: Sequence[Phrase]
    excluded: Sequence[Phrase]
    quotes_in_passing: bool
    """A sentence that quotes something, as pasted messages do. If no document holds what it
    quotes, its words are sought without the quotes."""


def parse_query(
    text: str,
    analyser: Analyser,
    *,
    typos: bool = True,
    prefix: bool = False,
    exclude: str = "",
    synonyms: Synonyms | None = None,
) -> SearchQuery:
    text = text[:READ_CHARACTERS]
    written = list(_written(text, analyser))
    required = []
    for sought in written:
        sought.may_be_misspelt = typos
    for quoted in _QUOTED.finditer(text):
        inside = [s for s in written if quoted.start() < s.start < quoted.end()]
        required += [tuple(sought.word for sought in inside)] * bool(inside)
        for sought in inside:
            sought.may_be_misspelt = False
    if prefix and written and written[-1].end == len(text):
        written[-1].is_unfinished = True
    _add_synonyms(written, synonyms or {})
    joined = list(_joined(written, text, analyser))
    wanted = [
        s for s in written if s.is_unfinished or not is_stop_term(s.word.root) or s.alternatives
    ]
    distinct: dict[tuple[str, bool], Sought] = {}
    for sought in (wanted or written) + joined:
        first = distinct.setdefault((sought.word.root, sought.is_unfinished), sought)
        first.repeats += first is not sought
    unquoted = len(written) - sum(map(len, required))
    in_passing = typos and bool(required) and unquoted >= _SENTENCE
    required = [*dict.fromkeys(required)][:MOST_PHRASES]
    excluded = _excluded(exclude, analyser)
    return SearchQuery(text, [*distinct.values()], required, excluded, in_passing)


def read_phrase(text: str, analyser: Analyser) -> Phrase:
    return tuple(sought.word for sought in _written(text, analyser))


@lru_cache(16)
def read_synonyms(groups: tuple[tuple[str, ...], ...], analyser: Analyser) -> Synonyms:
    found: dict[tuple[str, ...], list[Phrase]] = {}
    for group in groups:
        phrases = [phrase for member in group if (phrase := read_phrase(member, analyser))]
        for phrase in phrases:
            others = found.setdefault(tuple(word.root for word in phrase), [])
            others += (other for other in phrases if other != phrase and other not in others)
    return found


def word_of(token: str, analyser: Analyser) -> Word:
    bare = plain(token).strip("_")
    parts = parts_of(bare)
    term = analyser.term(token)
    root = term if bare == token and "_" not in bare else root_of(token, analyser)
    return Word(fold(bare), term, root, tuple(parts) if len(parts) > 1 else ())


def _written(text: str, analyser: Analyser) -> Iterator[Sought]:
    for chunk in _CHUNK.finditer(text):
        read = _cached_words if len(chunk[0]) <= _LONGEST_CACHED_CHUNK else _words
        for word, start, end, is_code in read(chunk[0], analyser):
            yield Sought(word, chunk.start() + start, chunk.start() + end, is_code=is_code)


def _words(chunk: str, analyser: Analyser) -> list[tuple[Word, int, int, bool]]:
    found, start = [], 0
    for token in split_chunk(chunk):
        if (word := word_of(token, analyser)).root:
            found.append((word, start, start + len(token), bool(_CODE.fullmatch(word.folded))))
        start += len(token)
    return found


_cached_words = lru_cache(20_000)(_words)


def _add_synonyms(written: Sequence[Sought], synonyms: Synonyms) -> None:
    roots = tuple(sought.word.root for sought in written) if synonyms else ()
    for first in range(len(roots)):
        for end in range(first + 1, min(first + _LONGEST_SYNONYM, len(roots)) + 1):
            if others := synonyms.get(roots[first:end]):
                span = written[first:end]
                for sought in [s for s in span if not is_stop_term(s.word.root)] or span:
                    sought.alternatives += others
                    sought.may_be_misspelt = False


def _joined(written: Sequence[Sought], text: str, analyser: Analyser) -> Iterator[Sought]:
    """`stand up` may be `standup`. With a hyphen, the pair also counts as a word of its own."""
    chunks = (chunk for chunk in _CHUNK.finditer(text) if "-" in chunk[0])
    codes = [range(*chunk.span()) for chunk in chunks if _CODE_IN_PARTS.match(chunk[0])]
    for left, right in pairwise(written):
        gap = text[left.end : right.start]
        if gap == "-" or (gap == " " and len(written) <= _JOINED_UP_TO):
            folded = left.word.folded + right.word.folded
            root = analyser.term(folded)
            if folded.isdigit() and gap == " ":
                continue
            word = Word(folded, root, root, ())
            for sought in (left, right):
                if not is_stop_term(sought.word.root) and not is_stop_term(root):
                    sought.alternatives.append((word,))
            if gap == "-":
                is_code = any(left.start in code for code in codes)
                yield Sought(word, left.start, right.end, is_code=is_code, is_joined=True)


def _excluded(text: str, analyser: Analyser) -> list[Phrase]:
    """A code in parts, or words in quotes, exclude only where they stand side by side."""
    pieces = [*_QUOTED.findall(text), *_QUOTED.sub(" ", text).replace(",", " ").split()]
    if len(pieces) > MOST_EXCLUDED:
        raise InvalidInputError(
            f"exclude: takes {MOST_EXCLUDED} words or phrases at most", code="limit_exceeded"
        )
    return [phrase for piece in pieces if (phrase := read_phrase(piece, analyser))]
