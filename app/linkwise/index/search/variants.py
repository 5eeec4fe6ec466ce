"""Everything in the index that may stand for a word of a query.

Each is a word as some document writes it, never a root alone. So a document matches only through
words that it holds itself, and what a hidden or a deleted one holds changes nothing.
"""

from collections.abc import Callable
from typing import TypeAlias

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import OutI64s, i64
from cython.cimports.linkwise.index.search.columns import Lists, Scope
from cython.cimports.linkwise.index.search.holders import Holders
from cython.cimports.linkwise.text.sought import BIGRAM, WORD, Sought

from linkwise.arrays.ragged import Ragged
from linkwise.index.search.gatherer import Gatherer, Variant
from linkwise.index.search.phrases import find_phrase
from linkwise.index.search.vocabulary import can_be_misspelt, choice_of
from linkwise.text.dictionary import has_word_list, is_real_word
from linkwise.text.search_query import MOST_PHRASES
from linkwise.text.search_terms import Keys, Read, bigram_key
from linkwise.text.sought import Phrase

_Wanted: TypeAlias = tuple[Keys, str, tuple[tuple[Phrase, float], ...]]
"""Keys, the start of words to complete, and phrases."""

_RARE_CODE = 10  # documents
_LONGEST_PHRASE = 32  # words. In a text that repeats itself, each is checked at every position
_PHRASE_BYTES = 6000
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
    _scope: Scope
    _gatherer: Gatherer
    _languages: tuple[int, ...]
    _read: Callable[[str, tuple[int, ...]], Read]
    _reads: dict[Sought, Read]
    _all_stop: i64
    """A bit for each language in which the query has only stop words, which then count."""
    _phrases: i64

    def __init__(self, scope: Scope, words: list[Sought], gatherer: Gatherer) -> None:
        self._scope, self._gatherer, self._languages = scope, gatherer, scope.languages
        self._read, self._phrases, self._all_stop = scope.index.analyser.read, 0, -1
        self._reads = {}
        sought: Sought
        for sought in words:
            if self._all_stop:
                self._all_stop &= self._read_of(sought).stops_in_any_case

    def counts(self, sought: Sought) -> bool:
        """Whether it is sought in any language."""
        return self.unsought(sought) < self._scope.count

    def unsought(self, sought: Sought) -> int:
        """The visible documents in whose language it is a stop word. They count as its holders,
        so that it weighs little in the others."""
        count: i64 = 0
        ignored: i64 = self._ignored(sought, self._read_of(sought))
        place: i64
        for place in range(len(self._languages) if ignored else 0):
            if ignored >> place & 1:
                count += self._scope.census.languages[self._languages[place]]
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
        holders: Holders = self._gatherer.add(variants)
        self._gatherer.take(sought is not None and _is_code(sought, holders))
        return holders

    def allow_phrases(self) -> None:
        """As many again as at the start."""
        self._phrases = 0

    def parts_of_compound(self, sought: Sought) -> list[Variant]:
        """For a word that no visible document holds whole."""
        analyser, keys = self._scope.index.analyser, []
        if sought.kind == WORD and sought.may_be_misspelt:
            for language in self._languages:
                keys += analyser.compound_keys(analyser.root(sought.token, language), language)
        return self._with_keys(keys, "", 1) if keys else []

    def by_stem(self, sought: Sought, holders: Holders) -> bool:
        """Whether only its stem matches, as `invertion` matches `invert`. That casts doubt on a
        word only in languages whose inflections a word list knows."""
        if not (holders.sources and sought.word.isascii()) or sought.is_unfinished:
            return False
        if holders.has_more_than_a_stem(sought.word):
            return False
        return all(map(has_word_list, self._scope.main_languages))

    def may_be_misspelt(self, sought: Sought, held: int) -> bool:
        """An acronym, a code or a real word is what was meant."""
        typed = sought.word
        if not (sought.may_be_misspelt and sought.kind == WORD and can_be_misspelt(typed)):
            return False
        if len(typed) < _SHORTEST_RESPELT + 2 * bool(held) or is_real_word(typed, "english"):
            return False
        languages = self._scope.main_languages + ["russian"] * (typed >= "\u0400")
        return not any(is_real_word(sought.token, language) for language in languages)

    def near(self, sought: Sought, is_held: bool) -> tuple[list[Variant], str]:
        """The visible words that are fewest edits away, with their inflections, and the nearest."""
        typed = sought.word
        own = dict(self._read_of(sought).keys)
        edits = 2 if len(typed) >= _SHORTEST_WITH_TWO_EDITS and not is_held else 1
        lists: Lists
        choices: OutI64s
        place: i64
        for distance in range(1, edits + 1):
            roots: dict[int, float] = {}
            weights: dict[str, float] = {}
            holders: dict[str, int] = {}
            for lists in self._scope.lists:
                for word, letters, _ in lists.vocabulary.near(typed, distance):
                    key = lists.vocabulary.arrays["roots"].item(word)
                    weight = _likeness(typed, letters, distance)
                    if not weight or key in own:
                        continue
                    if count := self._count([(lists, np.array([choice_of(word, 1)]))]):
                        weights[letters] = weight * (_SECOND_EDIT if distance > 1 else 1)
                        roots[key] = max(roots.get(key, 0), _INFLECTED * weights[letters])
                        holders[letters] = holders.get(letters, 0) + count
            if weights:
                found = self._with_keys([*roots.items()], "", 1)
                for lists, choices in found:
                    written = lists.vocabulary.words
                    for place in range(len(choices)):
                        if own_weight := weights.get(written[choices[place] >> 16], 0):
                            choices[place] = choice_of(choices[place] >> 16, own_weight)
                return found, max([(weights[w], holders[w], w) for w in weights])[2]
        return [], ""

    @cython.cfunc
    def _read_of(self, sought: Sought) -> Read:
        read = self._reads.get(sought)
        if read is None:
            read = self._reads[sought] = self._read(sought.token, self._languages)
        return read

    @cython.cfunc
    def _wanted(self, sought: Sought) -> _Wanted | None:
        if sought.kind == BIGRAM:
            return ((bigram_key(sought.word), 1),), "", ()
        read = self._read_of(sought)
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
        lists: Lists
        for other in others:
            for lists in self._scope.lists:
                if lists.vocabulary.knows(other[0]):
                    keys.append(other)
                    break
        del phrases[MOST_PHRASES - self._phrases :]
        self._phrases += len(phrases)
        return tuple(keys), sought.word if sought.is_unfinished else "", tuple(phrases)

    @cython.cfunc
    def _holders(self, wanted: _Wanted, sought: Sought | None) -> Holders:
        key = self._scope.token, wanted, sought and (sought.is_code, sought.kind)
        cache = self._scope.index.holders
        holders: Holders | None = cache.get(key)
        if holders is None:
            holders = self.gathered(self._found(wanted), sought)
            size: i64 = holders.size
            lists: Lists
            for lists in holders.sources:
                if lists.is_phrase:  # its postings are its own
                    size += _PHRASE_BYTES + 20 * len(lists.positions)
            cache.put(key, holders, size)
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
        holders: Holders = self._gatherer.add(variants)
        self._gatherer.discard()
        return holders.count

    def _of_phrase(self, phrase: Phrase, weight: float) -> list[Variant]:
        index, phrase = self._scope.index, phrase[:_LONGEST_PHRASE]
        if len(phrase) > 1 or not phrase[0].isupper():  # `"IT"`
            phrase = tuple([token.lower() for token in phrase])
        steps = [self._read(token, self._languages).keys for token in phrase]
        found: list[Variant] = []
        for number, segment in enumerate(index.texts):
            choices = [segment.postings.vocabulary.find(keys, 1) for keys in steps]
            if None in choices:
                continue
            pattern = Ragged.of([np.asarray(each) >> 16 for each in choices])
            texts, form_terms = index.words.segments[number].texts, index.words.lexicon.form_terms
            if postings := find_phrase(pattern, segment.postings, texts, form_terms):
                lists: Lists = Lists(number, postings, index.words.map.rows[number])
                lists.is_phrase = True
                found.append((lists, np.array([choice_of(0, weight)])))
        return found

    @cython.cfunc
    def _with_keys(
        self, keys: list[tuple[int, float]], start: str = "", least: float = 0
    ) -> list[Variant]:
        """With the completions of `start`, if it is given."""
        found: list[Variant] = []
        lists: Lists
        for lists in self._scope.lists:
            if (choices := lists.vocabulary.find(keys, least, start, _COMPLETION)) is not None:
                found.append((lists, choices))
        return found

    @cython.cfunc
    def _ignored(self, sought: Sought, read: Read) -> i64:
        """A bit for each language in which it is not sought."""
        stops: i64 = read.stops
        return stops & ~self._all_stop if stops and not sought.is_unfinished else 0


@cython.cfunc
def _is_code(sought: Sought, holders: Holders) -> cython.bint:
    """A rare one: by its shape, or since its holders only ever write it in capitals."""
    if holders.count > _RARE_CODE:
        return False
    if sought.is_code or sought.kind != WORD or sought.is_unfinished:
        return sought.is_code
    return holders.is_constant()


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
