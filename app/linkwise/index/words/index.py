"""The words of every live document: the base's segment, and a few small ones written since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints, Mask, prefixed, section, unit_rows
from linkwise.arrays.loops import looked_up, occurrences
from linkwise.arrays.ragged import NO_ROWS, padded, span_positions
from linkwise.index.segments import SegmentMap
from linkwise.index.words.counting import Bags, boilerplate_tokens, count_terms
from linkwise.index.words.segment import Segment
from linkwise.text.boilerplate import Boilerplate, blanked_page, hidden, learn_boilerplate
from linkwise.text.lexicon import UNSEEN, Lexicon, Tokens
from linkwise.text.texts import Text, Texts

# Up to this many entries, a base's norms follow the word weights; above it they wait for a merge.
_FRESH_NORM_ENTRIES = 1_000_000
_BLOCK_TOKENS = 2_000_000


@dataclass(frozen=True)
class Bag:
    """A text's distinct known terms, ascending."""

    terms: Ints
    counts: Ints
    weights: Floats
    """Its TF-IDF vector, of length 1. Stop words weigh 0."""


@dataclass(frozen=True)
class Words:
    lexicon: Lexicon
    segments: tuple[Segment, ...]
    map: SegmentMap
    document_counts: Ints
    """By term: how many live documents use it."""
    own_counts: Ints
    """By term: how many use it outside their boilerplate."""
    base_inverse_norms: Floats
    base_boilerplate: Boilerplate
    boilerplate: Boilerplate
    """The base's, and what the texts written since share. The base's texts wait for a merge."""

    @classmethod
    def build(cls, lexicon: Lexicon, texts: Texts, size: int) -> Self:
        boilerplate = learn_boilerplate(texts, lexicon, len(texts))
        segment = Segment.build(texts, lexicon, boilerplate)
        counts = np.zeros(len(lexicon.terms), np.int32)
        counts[segment.posted_terms] = np.diff(segment.posting_offsets)
        arrays = {
            **prefixed("segment", segment.export()),
            "document_counts": counts,
            "own_counts": occurrences(segment.terms, len(counts)).astype(np.int32),
            "inverse_norms": np.empty(0, np.float32),
            **prefixed("boilerplate", boilerplate.export()),
        }
        words = cls.restore(lexicon, arrays, size)
        return replace(words, base_inverse_norms=segment.inverse_norms(words.idf))

    @classmethod
    def restore(cls, lexicon: Lexicon, arrays: Arrays, size: int) -> Self:
        base = Segment.restore(section("segment", arrays))
        boilerplate = Boilerplate(**section("boilerplate", arrays))
        return cls(
            lexicon=lexicon,
            segments=(base,),
            map=SegmentMap.of_base(len(base.texts), size),
            document_counts=arrays["document_counts"],
            own_counts=arrays["own_counts"],
            base_inverse_norms=arrays["inverse_norms"],
            base_boilerplate=boilerplate,
            boilerplate=boilerplate,
        )

    def export(self) -> dict[str, Array]:
        (segment,) = self.segments
        return {
            **prefixed("segment", segment.export()),
            "document_counts": self.document_counts,
            "own_counts": self.own_counts,
            "inverse_norms": self.base_inverse_norms,
            **prefixed("boilerplate", self.boilerplate.export()),
        }

    def updated(self, texts: Mapping[int, Text], removed: Sequence[int], size: int) -> Self:
        weight = sum(len(text.forms) + 1 for text in texts.values())
        before, after = self.map, self.map.updated(texts, removed, size, weight)
        if after.segment_of is before.segment_of:
            return replace(self, map=after)
        lexicon, boilerplate, one = self.lexicon, self.boilerplate, np.int32(1)
        counts = padded(self.document_counts, len(lexicon.terms))
        own_counts = padded(self.own_counts, len(lexicon.terms))
        rows = after.rows[-1].tolist() if after.has_new else []
        for row in (*rows, *removed):
            if row < len(before.segment_of) and before.segment_of[row] >= 0:
                segment, number = self._entry(row)
                counts[segment.all_terms_of(number, lexicon.form_terms)] -= one
                own_counts[segment.terms[segment.entries_of(number)]] -= one
        segments = self.segments
        if rows:
            joined = Texts.of([texts.get(row) or self.text(row) for row in rows])
            if len(after.rows) == 2:  # every text since the base is at hand
                boilerplate = self.base_boilerplate | learn_boilerplate(
                    joined, lexicon, after.count
                )
            new = Segment.build(joined, lexicon, boilerplate)
            segments = after.pieces(segments, lambda _: new)
            counts[new.posted_terms] += np.diff(new.posting_offsets)
            np.add.at(own_counts, new.terms, one)
        return replace(
            self,
            segments=segments,
            map=after,
            document_counts=counts,
            own_counts=own_counts,
            boilerplate=boilerplate,
        )

    def with_other_boilerplate(self, before: Self) -> list[int]:
        """The rows that `before` holds too, and whose boilerplate has changed since."""
        if self.boilerplate.is_like(before.boilerplate):
            return []
        rows = (before.map.segment_of > 0).nonzero()[0]
        return [
            row
            for row in rows[self.map.segment_of[rows] > 0].tolist()
            if not np.array_equal(self.boilerplate_of(row), before.boilerplate_of(row))
        ]

    @property
    def count(self) -> int:
        return self.map.count

    @property
    def size(self) -> int:
        """Bytes of text, with those of dead entries."""
        return sum(len(segment.texts.bodies.values) for segment in self.segments)

    @cached_property
    def idf(self) -> Floats:
        """By term. Stop words, and terms that are no live document's own, get 0."""
        counts = self.own_counts.astype(np.float32)
        idf: Floats = np.log((1 + self.count) / (1 + counts)) + 1
        idf[self.lexicon.stop[: len(idf)] | (counts == 0)] = 0
        return idf

    @cached_property
    def inverse_norms(self) -> tuple[Floats, ...]:
        """By segment and document; 0 for a text that has been replaced."""
        base = self.segments[0]
        if self.count == len(base.texts) and len(self.segments) == 1:
            return (self.base_inverse_norms,)
        return tuple(
            self.map.live(number)
            * (
                self.base_inverse_norms
                if segment is base and len(base.terms) > _FRESH_NORM_ENTRIES
                else segment.inverse_norms(self.idf)
            )
            for number, segment in enumerate(self.segments)
        )

    @cached_property
    def mean_length(self) -> float:
        """Of a document, in words."""
        total = sum(
            segment.word_counts.sum(where=self.map.live(number), dtype=np.float64)
            for number, segment in enumerate(self.segments)
        )
        return float(total / max(self.count, 1))

    def read(self, title: str, text: str) -> Tokens:
        """Tokenise a draft. Terms that were stored after this snapshot count as unseen."""
        tokens = self.lexicon.read(title, text)
        known = tokens.terms < len(self.document_counts)
        return replace(tokens, terms=np.where(known, tokens.terms, np.int32(UNSEEN)))

    def tokens(self, row: int) -> Tokens:
        forms, title_length, lines, _ = self.text(row)
        return Tokens(forms, self.lexicon.form_terms.take(forms), title_length, lines)

    def own_tokens(self, row: int) -> Tokens:
        """Its boilerplate's terms are `UNSEEN`."""
        return hidden(self.tokens(row), self.boilerplate_of(row))

    def boilerplate_of(self, row: int) -> Ints:
        """Pairs, end to end: a first token and the one after the last."""
        segment, number = self._entry(row)
        return segment.boilerplate[number]

    def body(self, row: int) -> str:
        """Its text, as it was indexed."""
        return str(self.text(row).body.data, "utf-8")

    def read_own(self, title: str, text: str) -> tuple[Tokens, tuple[str, str]]:
        """A draft's `own_tokens`, and its title and text with spaces for their boilerplate."""
        tokens = self.read(title, text)
        spans = self.boilerplate.spans_of(tokens, self.lexicon)
        return hidden(tokens, spans), blanked_page(title, text, tokens.lines, spans)

    def text(self, row: int) -> Text:
        segment, number = self._entry(row)
        return segment.texts[number]

    def _entry(self, row: int) -> tuple[Segment, int]:
        return self.segments[self.map.segment_of.item(row)], self.map.number_of.item(row)

    def bag(self, row: int) -> Bag:
        segment, number = self._entry(row)
        entries = segment.entries_of(number)
        return self._bag(
            segment.terms[entries], segment.counts[entries], segment.frequencies[entries]
        )

    def bag_of(self, tokens: Tokens) -> Bag:
        bounds, terms = np.array([0, len(tokens.terms)]), tokens.terms
        found, _ = count_terms(bounds, terms, terms, np.array([tokens.title_length], np.int32))
        return self._bag(found.terms, found.counts, found.frequencies)

    def _bag(self, terms: Ints, counts: Ints, frequencies: Floats) -> Bag:
        return Bag(terms, counts, unit_rows(frequencies * self.idf.take(terms)))

    @property
    def base_texts(self) -> Texts:
        return self.segments[0].texts

    @property
    def base_blocks(self) -> list[slice]:
        """The base's rows, in runs small enough to work on at once."""
        return self.base_texts.forms.runs(_BLOCK_TOKENS)

    def base_terms(self, rows: slice = slice(None)) -> Ints:
        """For the tokens of the base's `rows`, as `own_tokens` gives them."""
        base = self.segments[0]
        first, end, _ = rows.indices(len(base.texts))
        tokens = base.texts.forms.part(first, end)
        terms = looked_up(self.lexicon.form_terms, tokens.values)
        terms[boilerplate_tokens(tokens, base.boilerplate.part(first, end))] = UNSEEN
        return terms

    @property
    def base_bags(self) -> Bags:
        base = self.segments[0]
        return Bags(base.offsets, base.terms, base.counts, base.title_counts)

    def is_as_in_base(self, rows: Ints) -> Mask:
        return np.asarray(self.map.segment_of.take(rows, mode="clip") == 0)

    def sizes(self, rows: Ints) -> tuple[Floats, Floats]:
        """Of live rows: their numbers of words, and one over the lengths of their TF-IDF."""
        lengths, inverse_norms = np.zeros((2, len(rows)), np.float32)
        for number, positions, documents in self.map.by_segment(rows):
            lengths[positions] = self.segments[number].word_counts.take(documents)
            inverse_norms[positions] = self.inverse_norms[number].take(documents)
        return lengths, inverse_norms

    def entries(self, rows: Ints, *columns: str) -> tuple[Array, ...]:
        """The bags of live rows, joined: each entry's position in `rows`, then the named
        `Segment` columns (`terms`, `counts`, `title_counts`, `frequencies`)."""
        parts = [(NO_ROWS, *(getattr(self.segments[0], name)[:0] for name in columns))]
        for number, positions, documents in self.map.by_segment(rows):
            segment = self.segments[number]
            starts = segment.offsets.take(documents)
            lengths = segment.offsets.take(documents + 1) - starts
            entries = span_positions(starts, lengths)
            values = (getattr(segment, name).take(entries) for name in columns)
            parts.append((positions.repeat(lengths), *values))
        return parts[1] if len(parts) == 2 else tuple(map(np.concatenate, zip(*parts, strict=True)))
