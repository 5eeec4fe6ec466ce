"""The keys under which search files a word, and by which a query finds it.

A *key* is the hash of a root, or of a part, with a language. So a document is only ever matched
by the rules of its own language, whatever other documents there are.
"""

import re
from typing import NamedTuple, TypeAlias

import cython
from xxhash import xxh3_64_intdigest

from linkwise.text.analyser import Analyser, is_stop_term, normalise
from linkwise.text.languages import AUTO, RECOGNISED
from linkwise.text.spelling import inner_runs, is_simple, plain

Keys: TypeAlias = tuple[tuple[int, float], ...]
"""Each with how well it stands for the word, up to 1."""

UNSPACED = re.compile(r"[\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff]+")
"""Chinese, Japanese and Korean, in which a word is also found by its pairs of characters."""
PART = 0.4
COMPOUND_PART = 0.6

_LONGEST_WORD = 64
_SHORTEST_CONSTANT = 5
_COMPOUNDING = {"danish", "dutch", "estonian", "finnish", "german", "hungarian", "norwegian"}
_COMPOUNDING |= {"swedish"}
_SHORTEST_PART, _SHORTEST_REST = 4, 3
# Snowball needs the vowels that searchers leave plain, and a Turkish root seldom has more letters.
_TURKISH_ROOT = 5
_VERSION = re.compile(r"v\d+\.\d[\d.]*")
_KEPT_WORDS, _KEPT_PARTS = 20_000, 100_000


Filed: TypeAlias = tuple[str, int, Keys, bool, bool]
"""A word of a document, as search files it: normalised; its root's key; its other keys; whether it
is a stop word; and whether it is written in capitals, as `ENOSPC` is. The collector passes over
plain tuples, where millions of named ones would stop every thread while it read them."""


class Read(NamedTuple):
    """A word of a query, in several languages."""

    keys: list[tuple[int, float]]
    """Its root's in each, with a weight of 1."""
    stops: int
    stops_in_any_case: int
    """A bit for the place of each in which it is a stop word; or would be, but for its capitals."""


@cython.ccall
def key_of(text: str, language: int = 0) -> int:
    return xxh3_64_intdigest(text.encode(), language)


def bigram_key(pair: str) -> int:
    return key_of("#" + pair)


def starts_of(start: str) -> tuple[str, ...]:
    """What a completion may start with: a version is written with or without its `v`."""
    number = start.removeprefix("v")
    return (number, "v" + number) if number[:1].isdigit() and "." in number else (start,)


@cython.final
@cython.cclass
class SearchAnalyser:
    """Reads words for search. Language 0 is the collection's; the rest are in `RECOGNISED`."""

    recognises = cython.declare(cython.bint, visibility="readonly")
    """Whether each document is read in its own language."""
    _analysers: dict[int, Analyser]
    _roots: dict[tuple[str, int], str]
    _parts: dict[tuple[str, int], Keys]
    _reads: dict[tuple[str, tuple[int, ...]], Read]

    def __init__(self, analyser: Analyser) -> None:
        self.recognises = analyser.language == AUTO
        self._analysers, self._roots, self._parts, self._reads = {0: analyser}, {}, {}, {}

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._analysers[0],)

    def name_of(self, language: int) -> str:
        return self._analyser(language).language

    def file(self, token: str, language: int) -> Filed | None:
        """None for punctuation."""
        bare = plain(token[:_LONGEST_WORD]).strip("_")
        root = self._root(bare, language)
        if not root:
            return None
        word = normalise(bare)
        is_stop: cython.bint = is_stop_term(root)
        others: list[tuple[int, float]] = []
        if is_stop:
            if _is_acronym(bare):
                others.append((key_of("^" + word, language), 1))
        elif not word.isascii() and UNSPACED.search(word):
            for run in UNSPACED.findall(word):
                others += [(bigram_key(run[at : at + 2]), 1) for at in range(len(run) - 1)]
                others += [
                    (key_of(one, language), PART) for one in run if "\u3400" <= one < "\uac00"
                ]
        else:
            if not is_simple(bare):
                for run in inner_runs(bare):
                    others += self._keys_of_part(run, language)
            others += self.compound_keys(root, language)
        is_constant = len(bare) >= _SHORTEST_CONSTANT and bare.isupper()
        return word, key_of(root, language), tuple(others), is_stop, is_constant

    @cython.ccall
    def root(self, token: str, language: int = 0) -> str:
        """Of a query's word; empty for punctuation. In capitals, `IT` is no stop word."""
        root = self._roots.get((token, language))
        if root is None:
            bare = plain(token[:_LONGEST_WORD]).strip("_")
            root = self._root(bare, language)
            if is_stop_term(root) and _is_acronym(bare):
                root = "^" + normalise(bare)
            if len(self._roots) >= _KEPT_WORDS:
                self._roots.clear()
            if len(token) <= _LONGEST_WORD:
                self._roots[token, language] = root
        return root

    def read(self, token: str, languages: tuple[int, ...]) -> Read:
        found = self._reads.get((token, languages))
        if found is None:
            keys, stops, acronyms = [], 0, 0
            for place, language in enumerate(languages):
                root = self.root(token, language)
                keys.append((key_of(root, language), 1.0))
                stops |= is_stop_term(root) << place
                acronyms |= (root.startswith("^") and len(root) > 3) << place
            if len(self._reads) * len(languages) >= _KEPT_WORDS:
                self._reads.clear()
            found = Read(keys, stops, stops | acronyms)
            if len(token) <= _LONGEST_WORD:
                self._reads[token, languages] = found
        return found

    @cython.ccall
    def compound_keys(self, root: str, language: int) -> list[tuple[int, float]]:
        """Its possible first and last parts, in a language that writes compounds as one word."""
        if self._analyser(language).language not in _COMPOUNDING or not root.isalpha():
            return []
        sizes = range(_SHORTEST_PART, len(root) - _SHORTEST_REST + 1)
        parts = [part for size in sizes for part in (root[:size], root[len(root) - size :])]
        return [(key_of(part, language), COMPOUND_PART) for part in parts]

    @cython.cfunc
    def _keys_of_part(self, run: str, language: int) -> Keys:
        """Identifiers are made of few parts."""
        keys = self._parts.get((run, language))
        if keys is None:
            root = self._root(run, language)
            keys = ((key_of(root, language), PART),) if root and not is_stop_term(root) else ()
            if len(self._parts) >= _KEPT_PARTS:
                self._parts.clear()
            self._parts[run, language] = keys
        return keys

    @cython.cfunc
    def _root(self, bare: str, language: int) -> str:
        """What all spellings of a word share: `max_size`, `maxSize` and `maxsizes`."""
        analyser = self._analyser(language)
        root: str = analyser.term(bare.replace("_", ""))
        if analyser.language == "turkish" and root.replace("'", "").isalpha():
            return normalise(bare).partition("'")[0].replace("_", "")[:_TURKISH_ROOT]
        if root.startswith("v") and _VERSION.fullmatch(root):
            return root[1:]
        # Loan words are written with and without their last long vowel.
        return root.removesuffix("ー") if len(root) > 3 else root

    @cython.cfunc
    def _analyser(self, language: int) -> Analyser:
        if language not in self._analysers:
            self._analysers[language] = Analyser.for_language(RECOGNISED[language])
        return self._analysers[language]


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper()
