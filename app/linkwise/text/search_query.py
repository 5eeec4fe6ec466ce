"""Read what a searcher typed into the words, phrases and conditions that the index can match."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

import cython
from cython.cimports.linkwise.arrays.native import i64
from cython.cimports.linkwise.text.sought import BIGRAM, JOINED, Sought

from linkwise.errors import InvalidInputError
from linkwise.text.analyser import is_stop_term, normalise
from linkwise.text.search_terms import UNSPACED, SearchAnalyser
from linkwise.text.sought import Phrase
from linkwise.text.spelling import parts_of, plain
from linkwise.text.tokens import split_chunk

READ_CHARACTERS = 10_000
QUOTES = frozenset('"“”„')
MOST_PHRASES = 16
MOST_EXCLUDED = 32

_SENTENCE = 5  # words
_LONGEST_KEPT_CHUNK, _KEPT_CHUNKS = 48, 20_000
_LONGEST_SYNONYM = 8
_JOINED_UP_TO = 4  # words in a query; a longer one would join words by chance
_BESIDE_BIGRAMS, _PARTICLE = 0.3, 0.3
_BESIDE_ITS_WORDS = 0.25
_SHOUTED = 4  # words, all in capitals, among which capitals mark no acronym
_LONGEST_PARTICLE = 2  # syllables, in Korean
# A quote after a digit is inches, and opens nothing.
_QUOTED = re.compile(r'(?<!\d)["“„]([^"“”„]*)["”“]')
# An identifier, or letters with digits. A number or a version alone is an ordinary word.
_CODE = re.compile(r"(?!v?[\d.,]+$|\d+[a-z]{1,3}$)(?=.*\d)\w{5,}|[^_]+_+[^_].*|\d{5,}")
_CODE_IN_PARTS = re.compile(r"(?=.*[^\W\d]-).*-\d")  # `OPS-12`, but not `32-bit` or a date
# Question words, in languages with no stop words. Documents seldom use them, so they would weigh
# most.
_ASKS = re.compile(
    "ใคร|อะไร|ใด|ไหน|กี่|อย่างไร|ทำไม|เท่าไ|เท่าใ|เมื่อใด|เมื่อไ|ที่ไหน|ที่ใด"
    "|何$|誰|どこ|いつ$|どの|なぜ|什么|哪|谁|多少|怎么|为什么|如何|무엇|누구|어디|언제|어느|어떤|어떻|몇"
)
_ASKING = 0.1
_SIGNS = re.compile(r"(?:(?<=[^\W\d_])\+\+|(?<=(?<!\w)[^\W\d_])#)(?!\w)")  # of `C++` and `C#`

Synonyms: TypeAlias = Mapping[tuple[str, ...], Sequence[Phrase]]
"""From the roots of a word or phrase, to the others of its groups."""

_Word: TypeAlias = tuple[str, str, Phrase, int, int, bool]
_chunks: dict[str, list[_Word]] = {}


class SearchQuery:
    """A query as it was understood. It does not depend on the collection's documents."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.sought: list[Sought] = []
        self.is_question = False
        """Whether it is as long as a sentence, and so is hardly the name of a page."""
        self.needs: list[list[list[Sought]]] = []
        """For each typed word or code, the ways to hold it: each by holding all that it lists."""
        self.needs_all = False
        """Whether a match must hold every one of them, and not just any."""
        self.required: list[Phrase] = []
        self.excluded: list[Phrase] = []
        self.quotes_in_passing = False
        """A sentence that quotes something, as pasted messages do. If no document holds what it
        quotes, its words are sought without the quotes."""


def parse_query(
    text: str,
    analyser: SearchAnalyser,
    *,
    typos: bool = True,
    prefix: bool = False,
    exclude: str = "",
    needs_all: bool = False,
    synonyms: Synonyms | None = None,
) -> SearchQuery:
    text = text[:READ_CHARACTERS]
    query = SearchQuery(text)
    written: list[Sought] = _written(text)
    sought: Sought
    first: Sought
    for sought in written:
        sought.may_be_misspelt = typos and not sought.token.isupper()
    if text.isupper() and len([s for s in written if s.token.isupper()]) >= _SHOUTED:
        for sought in written:
            sought.token = sought.token.lower()
    if not QUOTES.isdisjoint(text):
        _read_quotes(query, written, typos)
    if prefix and written:
        last: Sought = written[len(written) - 1]
        if text[last.end :] == "." and last.word[len(last.word) - 1].isdigit():
            last.word += "."  # `3.8.` goes on, and only as a version
            last.end += 1
        last.is_unfinished = last.end == len(text)
    roots = [analyser.root(sought.token) for sought in written]
    if synonyms:
        _add_synonyms(written, roots, synonyms)
    codes, joined = _joined(written, text, analyser)
    bigrams, by_bigrams = ([], {}) if text.isascii() else _bigrams(written)
    alone = [sought for sought in written if not sought.is_in_code] if codes else written

    roots += [analyser.root(sought.token) for sought in joined]
    roots += [sought.word for sought in bigrams]
    distinct: dict[tuple[str, int, bool], Sought] = {}
    firsts = {}
    for sought, root in zip([*written, *joined, *bigrams], roots, strict=True):
        first = firsts[sought] = distinct.setdefault(
            (root, sought.kind, sought.is_unfinished), sought
        )
        if first is not sought:
            first.weight += sought.weight
    query.sought = [*distinct.values()]
    query.is_question, query.needs_all = len(distinct) >= _SENTENCE, needs_all
    query.needs = [[[firsts[sought] for sought in code]] for code in codes]
    for sought in alone:
        query.needs.append(ways := [[firsts[sought]]])
        if sought in by_bigrams:
            ways.append([firsts[bigram] for bigram in by_bigrams[sought]])
    query.excluded = _excluded(exclude) if exclude else []
    return query


def read_phrase(text: str) -> Phrase:
    return tuple([sought.token for sought in _written(text)])


def words_of(text: str) -> frozenset[str]:
    """Alike for queries that differ only in case, accents, punctuation or the order of words."""
    return frozenset([sought.word for sought in _written(text)])


def analyse_synonyms(groups: Iterable[Iterable[str]], analyser: SearchAnalyser) -> Synonyms:
    found: dict[tuple[str, ...], dict[Phrase, None]] = {}
    for group in groups:
        phrases = dict.fromkeys(filter(None, map(read_phrase, group)))
        for phrase in phrases:
            others = found.setdefault(tuple(map(analyser.root, phrase)), {})
            others.update({other: None for other in phrases if other != phrase})
    return {roots: tuple(others) for roots, others in found.items()}


@cython.cfunc
def _written(text: str) -> list[Sought]:
    found = []
    offset: i64 = 0
    for chunk in text.split():
        offset = text.find(chunk, offset)
        words = _chunks.get(chunk)
        for token, word, parts, start, end, is_code in _words(chunk) if words is None else words:
            sought: Sought = Sought(token, word, offset + start, offset + end)
            sought.parts, sought.is_code = parts, is_code
            found.append(sought)
        offset += len(chunk)
    return found


@cython.cfunc
def _words(chunk: str) -> list[_Word]:
    found, start = [], 0
    for token in split_chunk(chunk):
        end, bare = start + len(token), plain(token).strip("_")
        word = normalise(bare)
        if word.isalnum() or any(map(str.isalnum, word)):
            match = _SIGNS.match(chunk, end) if end < len(chunk) else None
            signs = match[0] if match else ""
            parts = tuple(parts_of(bare))
            is_code = not word.isalpha() and bool(_CODE.fullmatch(word))
            parts = parts if len(parts) > 1 else ()
            found.append((token + signs, word + signs, parts, start, end + len(signs), is_code))
        start = end
    if len(_chunks) >= _KEPT_CHUNKS:
        _chunks.clear()
    if len(chunk) <= _LONGEST_KEPT_CHUNK:
        _chunks[chunk] = found
    return found


def _read_quotes(query: SearchQuery, written: list[Sought], typos: bool) -> None:
    required = []
    sought: Sought
    starts = [sought.start for sought in written]
    for quoted in _QUOTED.finditer(query.text):
        inside = written[bisect_left(starts, quoted.start()) : bisect_left(starts, quoted.end())]
        required += [tuple([sought.token for sought in inside])] * bool(inside)
        for sought in inside:
            sought.may_be_misspelt = False
    unquoted = len(written) - sum(map(len, required))
    query.quotes_in_passing = typos and bool(required) and unquoted >= _SENTENCE
    query.required = [*dict.fromkeys(required)][:MOST_PHRASES]


def _add_synonyms(written: list[Sought], roots: list[str], synonyms: Synonyms) -> None:
    sought: Sought
    for first in range(len(roots)):
        for end in range(first + 1, min(first + _LONGEST_SYNONYM, len(roots)) + 1):
            if others := synonyms.get(tuple(roots[first:end])):
                for sought in written[first:end]:
                    sought.alternatives += tuple(others)
                    sought.may_be_misspelt = False


def _joined(
    written: list[Sought], text: str, analyser: SearchAnalyser
) -> tuple[list[list[Sought]], list[Sought]]:
    """`stand up` may be `standup`. With a hyphen, the pair also counts as a word of its own.

    Returns the pairs of each code in parts, and all the pairs.
    """
    runs: list[tuple[list[Sought], list[Sought]]] = []  # of words, and their pairs
    is_open = False
    left: Sought
    right: Sought
    pair: Sought
    sought: Sought
    for left, right in pairwise(written):
        gap = text[left.end : right.start]
        if gap == "-" or (gap == " " and len(written) <= _JOINED_UP_TO):
            word = left.word + right.word
            if gap == "-" or not word.isdigit():
                left.alternatives += ((word,),)
                right.alternatives += ((word,),)
        if gap == "-":
            pair = Sought(word, word, left.start, right.end)
            pair.kind, pair.is_unfinished = JOINED, right.is_unfinished
            # In a short query, `read-only` is not to be taken for `read`.
            has_stop_word = any(is_stop_term(analyser.root(part.token)) for part in (left, right))
            if not has_stop_word or len(written) > _JOINED_UP_TO:
                pair.weight = _BESIDE_ITS_WORDS
            runs += [] if is_open else [([left], [])]
            words, pairs = runs[len(runs) - 1]
            words.append(right)
            pairs.append(pair)
        is_open = gap == "-"
    codes, joined = [], []
    for words, pairs in runs:
        joined += pairs
        if _CODE_IN_PARTS.match(text[words[0].start : words[len(words) - 1].end]):
            codes.append(pairs)
            parts = tuple([sought.token for sought in words])
            for pair in pairs:
                pair.is_code, pair.parts, pair.weight = True, parts, 1.0
            for sought in words:
                sought.is_in_code, sought.may_be_misspelt = True, False
    return codes, joined


def _bigrams(written: list[Sought]) -> tuple[list[Sought], dict[Sought, list[Sought]]]:
    """Of Chinese, Japanese and Korean: all of them, and those that together stand for a word."""
    found: list[Sought] = []
    ways = {}
    last, end = "", -1
    sought: Sought
    for sought in written:
        if last and sought.start == end and UNSPACED.match(sought.word):
            found.append(_bigram(last + sought.word[0], sought))
        runs = UNSPACED.findall(sought.word)
        if _ASKS.match(sought.word):
            sought.weight, last = _ASKING, ""
            continue
        own: list[Sought] = [
            _bigram(run[at : at + 2], sought) for run in runs for at in range(len(run) - 1)
        ]
        if own:
            has_particles = own[0].word >= "\uac00"
            sought.weight = _BESIDE_BIGRAMS
            if has_particles and len(own) > 1:
                own[len(own) - 1].weight = _PARTICLE
            ways[sought] = own[: max(len(own) - _LONGEST_PARTICLE * has_particles, 1)]
        found += own
        last, end = sought.word[len(sought.word) - 1], sought.end
        last = last if UNSPACED.match(last) else ""
    return found, ways


def _bigram(pair: str, within: Sought) -> Sought:
    sought: Sought = Sought(pair, pair, within.start, within.end)
    sought.kind = BIGRAM
    return sought


def _excluded(text: str) -> list[Phrase]:
    """A code in parts, or words in quotes, exclude only where they stand side by side."""
    pieces = [*_QUOTED.findall(text), *_QUOTED.sub(" ", text).replace(",", " ").split()]
    if len(pieces) > MOST_EXCLUDED:
        raise InvalidInputError(
            f"exclude: takes {MOST_EXCLUDED} words or phrases at most", code="limit_exceeded"
        )
    return [*filter(None, map(read_phrase, pieces))]
