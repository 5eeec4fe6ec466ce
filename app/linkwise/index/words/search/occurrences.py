"""How some documents write the words of a query, read from their tokens."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.index.words.search.match import WordMatch
from linkwise.index.words.search.phrases import Pattern, phrase_places, tokens_of
from linkwise.text.analyser import fold
from linkwise.text.search_query import Word
from linkwise.text.spelling import plain, root_of

Spelling: TypeAlias = tuple[str, ...]
"""Tokens as they are written, side by side."""

_MOST_PHRASE_PLACES = 100  # in each document


class Written(NamedTuple):
    """One word or phrase of the query, in one document."""

    weight: float
    spellings: list[Spelling]


class Occurrences:
    def __init__(self, match: WordMatch, rows: Ints) -> None:
        self._match, self._rows, self._count = match, rows, len(rows)
        self._passage = passage = tokens_of(match.words, rows)
        slots = match.variants.slots_by_term.take(passage.terms)
        self._places = slots.astype(bool).nonzero()[0]
        self._slots = slots.take(self._places) - 1
        self._owners = self._owners_of(self._places)

    def written(self) -> list[list[Written]]:
        """For each document, the weightiest first."""
        forms, weights = self._match.words.lexicon.forms, self._match.weights
        found: list[dict[int, Written]] = [{} for _ in range(self._count)]
        columns = (self._owners, self._slots, self._passage.forms.take(self._places))
        names: dict[int, Spelling] = {}
        for owner, slot, form in dict.fromkeys(zip(*(c.tolist() for c in columns), strict=True)):
            if not (spelling := names.get(form)):
                spelling = names[form] = (forms[form],)
            if slot in (some := found[owner]):
                some[slot].spellings.append(spelling)
            else:
                some[slot] = Written(weights[slot], [spelling])
        for slot, weight, spellings in self._in_several_tokens():
            for owner, spelling in dict.fromkeys(spellings):
                found[owner].setdefault(slot, Written(weight, [])).spellings.append(spelling)
        return [sorted(some.values(), reverse=True) for some in found]

    def nearness(self) -> Floats:
        """For each document, from 0 to 1: how often the query's words follow one another."""
        slots, count = self._slots, self._match.variants.slot_count
        is_pair = (slots[1:] != slots[:-1]) & (self._owners[1:] == self._owners[:-1])
        closeness = is_pair / (self._places[1:] - self._places[:-1]) ** 2
        cells = self._owners * count + slots
        sums = np.bincount(cells[1:], closeness, self._count * count)
        sums = sums + np.bincount(cells[:-1], closeness, self._count * count)
        shares = (sums / (sums + 1)).reshape(-1, count)
        return np.asarray(np.vecdot(shares, self._match.weights), np.float32)

    def respelling(self, later_slot: int, near: set[str]) -> str | None:
        """The first document's own word for a misspelt one: a `near` one, or one of their stem."""
        places = self._places[self._slots == later_slot]
        forms = self._match.words.lexicon.forms
        found = dict.fromkeys(self._passage.forms.take(places).tolist())
        words = [plain(forms[form]).strip("_").lower() for form in found]
        return next((word for word in words if fold(word) in near), words[0] if words else None)

    def _in_several_tokens(self) -> Iterator[tuple[int, float, Iterator[tuple[int, Spelling]]]]:
        match, variants = self._match, self._match.variants
        for number, phrase in enumerate(match.query.required):
            yield -1 - number, 1, self._spellings_of(variants.pattern(phrase))
        for slot, pattern, _ in variants.phrases:
            yield slot, match.weights[slot], self._spellings_of(pattern)
        for slot in match.hyphenated_slots(self._rows):
            yield slot, match.weights[slot], self._hyphenated(variants.sought[slot].word)

    def _hyphenated(self, word: Word) -> Iterator[tuple[int, Spelling]]:
        lexicon, forms = self._match.words.lexicon, self._passage.forms
        places = (forms[1:-1] == lexicon.forms.find("-")).nonzero()[0]
        columns = (self._owners_of(places), forms.take(places), forms.take(places + 2))
        for owner, left, right in dict.fromkeys(zip(*(c.tolist() for c in columns), strict=True)):
            if word.folded.startswith(fold(start := lexicon.forms[left])):
                end = lexicon.forms[right]
                if root_of(start + end, lexicon.analyser) == word.root:
                    yield owner, (start, "-", end)

    def _spellings_of(self, pattern: Pattern) -> Iterator[tuple[int, Spelling]]:
        forms = self._match.words.lexicon.forms
        firsts, lasts = phrase_places(self._passage, pattern)
        owners = self._owners_of(firsts)
        seen = np.arange(len(owners)) - owners.searchsorted(owners) < _MOST_PHRASE_PLACES
        for owner, first, last in zip(
            *(c[seen].tolist() for c in (owners, firsts, lasts)), strict=True
        ):
            yield (
                owner,
                tuple(forms[form] for form in self._passage.forms[first : last + 1].tolist()),
            )

    def _owners_of(self, places: Ints) -> Ints:
        return self._passage.offsets.searchsorted(places, "right") - 1
