"""The search index of every live document: a piece for each segment of texts, and of records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Ints, prefixed, section
from linkwise.caches import SizedCache
from linkwise.index.catalogue import Catalogue
from linkwise.index.search.census import Census, take_census
from linkwise.index.search.columns import Lists, Pages
from linkwise.index.search.labels import LabelSegment
from linkwise.index.search.names import SEARCHABLE
from linkwise.index.search.texts import TextSegment
from linkwise.index.selection import Selection
from linkwise.index.words import Words
from linkwise.records import Record
from linkwise.text.analyser import Analyser
from linkwise.text.dictionary import word_list
from linkwise.text.languages import DEFAULT_LANGUAGE
from linkwise.text.lexicon import Lexicon
from linkwise.text.search_terms import SearchAnalyser
from linkwise.text.texts import Texts

MAIN_SHARE = 0.05
"""Of the documents, for a language to be one that searchers are taken to write."""

# About a fifth of what the index takes.
_CACHE_BYTES_A_POSTING, _SMALLEST_CACHE, _LARGEST_CACHE = 16, 8 << 20, 512 << 20


class Indexing(NamedTuple):
    """The search settings that an index is built by."""

    language: str = DEFAULT_LANGUAGE
    searchable: tuple[str, ...] = SEARCHABLE

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Indexing":
        language = settings.get("language", DEFAULT_LANGUAGE)
        return cls(language, tuple(settings.get("searchable", SEARCHABLE)))

    @property
    def facts(self) -> dict[str, Any]:
        """With the stop words, which another release of their library might change."""
        return Analyser.for_language(self.language).export() | self._asdict()


@dataclass(frozen=True)
class SearchIndex:
    indexing: Indexing
    analyser: SearchAnalyser
    words: Words
    catalogue: Catalogue
    texts: tuple[TextSegment, ...]
    """By the segments of `words`."""
    labels: tuple[LabelSegment, ...]
    """By the segments of `catalogue`."""

    @staticmethod
    def base_arrays(
        records: Sequence[Record],
        rows: Mapping[str, int],
        texts: Texts,
        lexicon: Lexicon,
        indexing: Indexing,
    ) -> Arrays:
        """What `restore` takes. They need no other index."""
        analyser = SearchAnalyser(Analyser.for_language(indexing.language))
        own = TextSegment.build(records, texts, lexicon, analyser)
        numbers = np.arange(len(records))
        labels = LabelSegment.build(
            records, numbers, own.languages, rows.get, analyser, indexing.searchable
        )
        return _exported(own, labels)

    @classmethod
    def restore(
        cls, facts: dict[str, Any], arrays: Arrays, words: Words, catalogue: Catalogue
    ) -> Self:
        analyser = SearchAnalyser(Analyser.restore(facts))
        texts = TextSegment.restore(section("texts", arrays), words.base_texts)
        labels = LabelSegment.restore(section("labels", arrays))
        return cls(Indexing.of(facts), analyser, words, catalogue, (texts,), (labels,))

    def export(self) -> dict[str, Array]:
        (texts,), (labels,) = self.texts, self.labels
        return _exported(texts, labels)

    def updated(self, catalogue: Catalogue, words: Words) -> Self:
        """Both already hold the change."""

        def records(rows: Ints) -> list[Record]:
            return [*map(catalogue.record, rows.tolist())]

        def build_texts(rows: Ints) -> TextSegment:
            texts = words.segments[-1].texts
            return TextSegment.build(records(rows), texts, words.lexicon, self.analyser)

        def build_labels(rows: Ints) -> LabelSegment:
            languages, searchable = index.languages.take(rows), self.indexing.searchable
            return LabelSegment.build(
                records(rows), rows, languages, catalogue.name_row, self.analyser, searchable
            )

        texts = words.map.pieces(self.texts, build_texts)
        index = replace(self, words=words, catalogue=catalogue, texts=texts)
        return replace(index, labels=catalogue.map.pieces(self.labels, build_labels))

    def prepare(self, everything: Selection) -> None:
        """Load what a first search would otherwise wait for."""
        for language in {"english", *self.main_languages(everything)}:
            word_list(language)

    @cached_property
    def languages(self) -> Ints:
        """By live row."""
        languages = np.zeros(self.catalogue.size, np.uint8)
        for rows, segment in zip(self.words.map.rows, self.texts, strict=True):
            languages[rows] = segment.languages
        return languages

    @cached_property
    def holders(self) -> SizedCache[object, Any]:
        """Of the words that were sought lately. Queries differ, but their common words recur."""
        postings = sum(len(segment.postings.documents) for segment in self.texts)
        return SizedCache(min(_SMALLEST_CACHE + _CACHE_BYTES_A_POSTING * postings, _LARGEST_CACHE))

    @cached_property
    def columns(self) -> tuple[list[Lists], list[Pages]]:
        """By segment: the lists of texts and then those of labels; and the pages."""
        rows = self.words.map.rows
        lists = [Lists(n, texts.postings, rows[n]) for n, texts in enumerate(self.texts)]
        lists += [Lists(n, own.postings, own.targets, own) for n, own in enumerate(self.labels)]
        return lists, [Pages(self, number) for number in range(len(self.texts))]

    def census(self, visible: Selection) -> Census:
        found: Census | None = visible.cache.get(Census)
        if found is None:
            found = visible.cache[Census] = take_census(self, visible.mask)
        return found

    def language_counts(self, visible: Selection) -> dict[int, int]:
        return self.census(visible).languages

    def main_languages(self, visible: Selection) -> list[str]:
        counts = self.language_counts(visible).items()
        return [
            self.analyser.name_of(n) for n, held in counts if held >= MAIN_SHARE * visible.count
        ]

    def passage_starts(self, row: int) -> Ints:
        """The offsets of a document's passages in its text."""
        segment, first, end = self._passages_of(row)
        return segment.starts[first:end]

    def passage(self, row: int, number: int) -> tuple[int, str, int]:
        """Its offset, its text, and the place of its section among the document's, or -1."""
        segment, first, _ = self._passages_of(row)
        at = first + number
        return segment.starts.item(at), segment.passages[at], segment.sections.item(at)

    def _passages_of(self, row: int) -> tuple[TextSegment, int, int]:
        segments = self.words.map
        segment, number = self.texts[segments.segment_of[row]], segments.number_of[row]
        first, end = segment.passage_offsets[number : number + 2].tolist()
        return segment, first, end


def _exported(texts: TextSegment, labels: LabelSegment) -> dict[str, Array]:
    return prefixed("texts", texts.export()) | prefixed("labels", labels.export())
