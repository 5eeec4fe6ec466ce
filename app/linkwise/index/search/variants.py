"""Everything in the index that may stand for a word of a query.

Each is a word as some document writes it, never a root alone. So a document matches only through
words that it holds itself, and what a hidden or a deleted one holds changes nothing.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import i64

from linkwise.arrays.ragged import Ragged
from linkwise.index.search.census import Census
from linkwise.index.search.holders import Gatherer, Holders, Variant
from linkwise.index.search.index import SearchIndex
from linkwise.index.search.phrases import find_phrase
from linkwise.index.search.vocabulary import can_be_misspelt, choice_of
from linkwise.index.selection import Selection
from linkwise.text.dictionary import has_word_list, is_real_word
from linkwise.text.search_query import BIGRAM, MOST_PHRASES, WORD, Phrase, SearchQuery, Sought
from linkwise.text.search_terms import Keys, Read, bigram_key

_Wanted: TypeAlias = tuple[Keys, str, tuple[tuple[Phrase, float], ...]]
"""Keys, the start of words to complete, and phrases."""

_RARE_CODE = 10  # documents
_LONGEST_PHRASE = 32  # words. In a text that repeats itself, each is checked at every position
_COMPLETION = 0.8
_PARTS_APART = 0.5
_ALTERNATIVE = 0.7
_FIRST_LETTER_WRONG = 0.7
_INFLECTED = 0.6
_SECOND_EDIT = 0.5
_SHORTEST_RESPELT, _SHORTEST_WITH_A_WRONG_LETTER, _SHORTEST_WITH_TWO_EDITS = 3, 5, 6


@cython.final
@cython.cclass
class Variants:
    _index: SearchIndex
    _visible: Selection
    _gatherer: Gatherer
    _scope: object
    """The same for all who see the same documents and fields."""
    _languages: tuple[int, ...]
    _counts: dict[int, int]
    _read: Callable[[str, tuple[int, ...]], Read]
    _all_stop: i64
    """A bit for each language in which the query has only stop words, which then count."""
    _sources: list[tuple[bool, int, Any, Any]]
    _phrases: int

    def __init__(
        self,
        index: SearchIndex,
        visible: Selection,
        census: Census,
        query: SearchQuery,
        gatherer: Gatherer,
    ) -> None:
        self._index, self._visible, self._gatherer = index, visible, gatherer
        self._scope = visible.cache.setdefault((Holders, gatherer.unsearched), object())
        self._counts, self._languages = census.languages, tuple(census.languages)
        self._read, self._phrases, self._sources = index.analyser.read, 0, []
        self._all_stop = -1
        for sought in query.sought:
            if self._all_stop:
                self._all_stop &= self._read(sought.token, self._languages).stops_in_any_case
        for number, texts in enumerate(index.texts):
            self._sources.append((True, number, texts.postings, texts.postings.vocabulary))
        for number, labels in enumerate(index.labels):
            self._sources.append((False, number, labels, labels.postings.vocabulary))

    def counts(self, sought: Sought) -> bool:
        """Whether it is sought in any language."""
        return self.unsought(sought) < self._visible.count

    def unsought(self, sought: Sought) -> int:
        """The visible documents in whose language it is a stop word. They count as its holders,
        so that it weighs little in the others."""
        count: i64 = 0
        ignored: i64 = self._ignored(sought, self._read(sought.token, self._languages))
        place: i64
        for place in range(len(self._languages) if ignored else 0):
            if ignored >> place & 1:
                count += self._counts[self._languages[place]]
        return count

    def holders(self, sought: Sought) -> Holders | None:
        """None for a word that is sought in no language."""
        wanted = self._wanted(sought)
        return None if wanted is None else self._holders(wanted, sought)

    def holders_of_phrase(self, phrase: Phrase) -> Holders:
        return self._holders(((), "", ((phrase, 1),)), None)

    def count(self, sought: Sought) -> int:
        """Of its holders."""
        wanted = self._wanted(sought)
        return 0 if wanted is None else self._count(self._found(wanted))

    def gathered(self, variants: list[Variant], sought: Sought | None) -> Holders:
        """If they stand for a word, it may prove to be a rare code."""
        is_rare = self._gatherer.add(variants) <= _RARE_CODE
        return self._gatherer.take(
            sought is not None and is_rare and self._is_code(sought, variants)
        )

    def allow_phrases(self) -> None:
        """As many again as at the start."""
        self._phrases = 0

    def parts_of_compound(self, sought: Sought) -> list[Variant]:
        """For a word that no visible document holds whole."""
        analyser, keys = self._index.analyser, []
        if sought.kind == WORD and sought.may_be_misspelt:
            for language in self._languages:
                keys += analyser.compound_keys(analyser.root(sought.token, language), language)
        return self._with_keys(keys, "", 1) if keys else []

    def by_stem(self, sought: Sought, variants: list[Variant]) -> bool:
        """Whether only its stem matches, as `invertion` matches `invert`. That casts doubt on a
        word only in languages whose inflections a word list knows."""
        for is_text, _, piece, choices in variants:
            if (piece if is_text else piece.postings).vocabulary.has(choices, sought.word):
                return False
        if not (variants and sought.word.isascii()) or sought.is_unfinished:
            return False
        return all(map(has_word_list, self._index.main_languages(self._visible)))

    def may_be_misspelt(self, sought: Sought, held: int) -> bool:
        """An acronym, a code or a real word is what was meant."""
        typed = sought.word
        if not (sought.may_be_misspelt and sought.kind == WORD and can_be_misspelt(typed)):
            return False
        if len(typed) < _SHORTEST_RESPELT + 2 * bool(held) or is_real_word(typed, "english"):
            return False
        languages = self._index.main_languages(self._visible) + ["russian"] * (typed >= "\u0400")
        return not any(is_real_word(sought.token, language) for language in languages)

    def near(self, sought: Sought, is_held: bool) -> tuple[list[Variant], str]:
        """The visible words that are fewest edits away, with their inflections, and the nearest."""
        typed = sought.word
        own = dict(self._read(sought.token, self._languages).keys)
        edits = 2 if len(typed) >= _SHORTEST_WITH_TWO_EDITS and not is_held else 1
        for distance in range(1, edits + 1):
            roots: dict[int, float] = {}
            weights: dict[str, float] = {}
            holders: dict[str, int] = {}
            for is_text, segment, piece, vocabulary in self._sources:
                for word, letters, _ in vocabulary.near(typed, distance):
                    key = vocabulary.arrays["roots"].item(word)
                    weight = _likeness(typed, letters, distance)
                    if not weight or key in own:
                        continue
                    if count := self._count(
                        [(is_text, segment, piece, np.array([choice_of(word, 1)]))]
                    ):
                        weights[letters] = weight * (_SECOND_EDIT if distance > 1 else 1)
                        roots[key] = max(roots.get(key, 0), _INFLECTED * weights[letters])
                        holders[letters] = holders.get(letters, 0) + count
            if weights:
                found = self._with_keys([*roots.items()], "", 1)
                for is_text, _, piece, choices in found:
                    written = (piece if is_text else piece.postings).vocabulary.words
                    for place, word in enumerate((choices >> 16).tolist()):
                        if own_weight := weights.get(written[word], 0):
                            choices[place] = choice_of(word, own_weight)
                return found, max([(weights[w], holders[w], w) for w in weights])[2]
        return [], ""

    @cython.cfunc
    def _wanted(self, sought: Sought) -> _Wanted | None:
        if sought.kind == BIGRAM:
            return ((bigram_key(sought.word), 1),), "", ()
        read = self._read(sought.token, self._languages)
        ignored: i64 = self._ignored(sought, read)
        keys: list[tuple[int, float]] = []
        others: list[tuple[int, float]] = []
        phrases = [(sought.parts, _PARTS_APART)] if sought.parts else []
        _add_keys(keys, read, ignored, 1)
        if self._all_stop:  # `THE WHO`
            _add_keys(keys, self._read(sought.word, self._languages), ~self._all_stop, 1)
        if not keys:
            return None
        for phrase in sought.alternatives:
            if len(phrase) == 1:
                read = self._read(phrase[0], self._languages)
                _add_keys(others, read, ignored | read.stops, _ALTERNATIVE)
            else:
                phrases.append((phrase, _ALTERNATIVE))
        # Most are the word joined to its neighbour. Without those, queries share its holders.
        for other in others:
            for _, _, _, vocabulary in self._sources:
                if vocabulary.knows(other[0]):
                    keys.append(other)
                    break
        del phrases[MOST_PHRASES - self._phrases :]
        self._phrases += len(phrases)
        return tuple(keys), sought.word if sought.is_unfinished else "", tuple(phrases)

    @cython.cfunc
    def _holders(self, wanted: _Wanted, sought: Sought | None) -> Holders:
        key = self._scope, wanted, sought and (sought.is_code, sought.kind)
        holders: Holders | None = self._index.holders.get(key)
        if holders is None:
            holders = self.gathered(self._found(wanted), sought)
            size = holders.size
            for is_text, segment, piece, _ in holders.variants if wanted[2] else ():
                if is_text and piece is not self._index.texts[segment].postings:
                    size += 5 * piece.positions.nbytes  # a phrase's postings are its own
            self._index.holders.put(key, holders, size)
        return holders

    @cython.cfunc
    def _found(self, wanted: _Wanted) -> list[Variant]:
        keys, start, phrases = wanted
        found = self._with_keys([*keys], start)
        for phrase, weight in phrases:
            found += self._of_phrase(phrase, weight)
        return found

    @cython.cfunc
    def _count(self, variants: list[Variant]) -> int:
        count = self._gatherer.add(variants)
        self._gatherer.discard()
        return count

    def _of_phrase(self, phrase: Phrase, weight: float) -> list[Variant]:
        words, phrase = self._index.words, phrase[:_LONGEST_PHRASE]
        if len(phrase) > 1 or not phrase[0].isupper():  # `"IT"`
            phrase = tuple([token.lower() for token in phrase])
        steps = [self._read(token, self._languages).keys for token in phrase]
        found: list[Variant] = []
        for number, segment in enumerate(self._index.texts):
            choices = [segment.postings.vocabulary.find(keys, 1) for keys in steps]
            pattern = [each >> 16 for each in choices if each is not None]
            if len(pattern) == len(steps):
                texts, form_terms = words.segments[number].texts, words.lexicon.form_terms
                if postings := find_phrase(Ragged.of(pattern), segment.postings, texts, form_terms):
                    found.append((True, number, postings, np.array([choice_of(0, weight)])))
        return found

    def _is_code(self, sought: Sought, variants: list[Variant]) -> bool:
        """By its shape, or since its holders only ever write it in capitals."""
        if sought.is_code or sought.kind != WORD or sought.is_unfinished:
            return sought.is_code
        is_constant = False
        for is_text, segment, piece, choices in variants:
            if words := is_text and [c >> 16 for c in choices.tolist() if c & 0xFFFF]:
                if piece is not self._index.texts[segment].postings:  # a phrase
                    return False
                constants = piece.vocabulary.arrays["is_constant"]
                for word in words:
                    if not constants[word]:
                        return False
                    is_constant = True
        return is_constant

    @cython.cfunc
    def _with_keys(
        self, keys: list[tuple[int, float]], start: str = "", least: float = 0
    ) -> list[Variant]:
        """With the completions of `start`, if it is given."""
        found: list[Variant] = []
        for is_text, segment, piece, vocabulary in self._sources:
            if (choices := vocabulary.find(keys, least, start, _COMPLETION)) is not None:
                found.append((is_text, segment, piece, choices))
        return found

    @cython.cfunc
    def _ignored(self, sought: Sought, read: Read) -> i64:
        """A bit for each language in which it is not sought."""
        stops: i64 = read.stops
        return stops & ~self._all_stop if stops and not sought.is_unfinished else 0


@cython.cfunc
def _add_keys(keys: list[tuple[int, float]], read: Read, ignored: i64, weight: float) -> i64:
    place: i64
    for place, entry in enumerate(read.keys):
        if not ignored >> place & 1:
            keys.append(entry if weight == 1 else (entry[0], weight))
    return 0


def _likeness(typed: str, word: str, edits: int) -> float:
    """0 where a short word has another letter: `vpn` is no `van`, though `teh` is `the`."""
    is_short = len(typed) < _SHORTEST_WITH_A_WRONG_LETTER
    if is_short and not (
        {*typed} <= {*word} and len(typed) + len(word) > 2 * _SHORTEST_RESPELT - 1
    ):
        return 0
    if word[0] in typed[:2]:
        return 1
    return _FIRST_LETTER_WRONG if edits == 1 else 0  # `ansible` is not `visible`
