"""The words of a fixed set of documents, by document and by term."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints
from linkwise.ragged import Ragged, distinct, offsets_of, run_starts
from linkwise.text.boilerplate import Boilerplate, span_tokens
from linkwise.text.lexicon import UNSEEN, Lexicon
from linkwise.text.texts import Texts

_BLOCK = 20_000  # documents counted at a time, which bounds the temporary arrays
_CACHED_ENTRIES = 1 << 15


@dataclass(frozen=True)
class Bags:
    """Each document's distinct terms, ascending, as one run of entries."""

    offsets: Ints
    terms: Ints
    counts: Ints
    """In the title and the text together."""
    title_counts: Ints


def _bags_of(offsets: Ints, terms: Ints, title_lengths: Ints) -> Bags:
    """`terms` holds every document's tokens; negative ones are left out."""
    blocks = [
        count_terms(offsets[first : first + _BLOCK + 1], terms, title_lengths[first:][:_BLOCK])
        for first in range(0, max(len(title_lengths), 1), _BLOCK)
    ]
    lengths, *entries = map(np.concatenate, zip(*blocks, strict=True))
    return Bags(offsets_of(lengths), *entries)


def count_terms(offsets: Ints, all_terms: Ints, title_lengths: Ints) -> tuple[Array, ...]:
    terms = all_terms[offsets[0] : offsets[-1]].astype(np.int64)
    owners = np.arange(len(title_lengths)).repeat(offsets[1:] - offsets[:-1])
    in_title = np.arange(offsets[0], offsets[-1]) < (offsets[:-1] + title_lengths)[owners]
    keys = (owners << 33 | terms << 1 | in_title)[terms >= 0]
    keys.sort()
    bounds = np.append(run_starts(keys >> 1), len(keys))
    entries = keys[bounds[:-1]] >> 1
    titled = offsets_of(keys & 1)[bounds]
    return (
        np.bincount(entries >> 32, minlength=len(title_lengths)),
        entries.astype(np.int32),
        np.minimum(bounds[1:] - bounds[:-1], 65535).astype(np.uint16),
        np.minimum(titled[1:] - titled[:-1], 255).astype(np.uint8),
    )


def _entry_keys(bags: Bags) -> Ints:
    return np.arange(len(bags.offsets) - 1).repeat(np.diff(bags.offsets)) << 32 | bags.terms


def boilerplate_tokens(tokens: Ragged, spans: Ragged) -> Ints:
    """Positions in `tokens.values`."""
    return span_tokens(spans.values + tokens.offsets[:-1].repeat(np.diff(spans.offsets)))


def term_frequency(counts: Ints, title_counts: Ints) -> Floats:
    """The TF of TF-IDF. A word in the title counts twice."""
    frequency: Floats = np.log(np.add(counts, title_counts, dtype=np.float32))
    frequency += 1
    return frequency


@dataclass(frozen=True, eq=False)
class Segment:
    """A *slot* is a document's position here; `rows` gives its row in the view."""

    rows: Ints
    token_offsets: Ints
    token_forms: Ints
    title_lengths: Ints
    """In tokens."""
    line_offsets: Ints
    lines: Ints
    boilerplate_offsets: Ints
    boilerplate_spans: Ints
    word_counts: Floats
    title_word_counts: Floats
    """Less stop words and punctuation."""
    # By slot, as in `Bags`: a document's own words, without its boilerplate
    offsets: Ints
    terms: Ints
    counts: Ints
    title_counts: Ints
    frequencies: Floats
    # By term, with the boilerplate; the heaviest first, so that a long list can be cut short
    posted_terms: Ints
    posting_offsets: Ints
    posting_slots: Ints
    posting_counts: Ints
    posting_title_counts: Ints
    posting_frequencies: Floats
    """Of the document's own uses, so 0 for a word that only its boilerplate has."""

    @classmethod
    def build(cls, rows: Ints, texts: Texts, lexicon: Lexicon, boilerplate: Boilerplate) -> Self:
        tokens, title_lengths = texts.forms, texts.title_lengths
        spans = boilerplate.spans(texts, lexicon)
        terms = lexicon.form_terms[tokens.values]
        own = bags = _bags_of(tokens.offsets, terms, title_lengths)
        own_frequencies = frequencies = term_frequency(bags.counts, bags.title_counts)
        if len(spans.values):
            terms[boilerplate_tokens(tokens, spans)] = UNSEEN
            own = _bags_of(tokens.offsets, terms, title_lengths)
            own_frequencies = term_frequency(own.counts, own.title_counts)
            frequencies = np.zeros_like(frequencies)
            frequencies[_entry_keys(bags).searchsorted(_entry_keys(own))] = own_frequencies
        del terms
        slots = np.arange(len(rows), dtype=np.int32).repeat(np.diff(bags.offsets))
        is_content = (~lexicon.stop).astype(np.float32)
        word_counts = _row_sums(bags.offsets, bags.terms, bags.counts, is_content)
        title_word_counts = _row_sums(bags.offsets, bags.terms, bags.title_counts, is_content)

        impacts = frequencies / np.sqrt(word_counts + 1)[slots]
        keys = bags.terms.astype(np.int64)
        keys <<= 32
        keys -= impacts.view(np.int32)  # the bits of a positive float sort as it does
        del impacts
        order = keys.argsort()
        del keys
        ordered_terms = bags.terms[order]
        starts = run_starts(ordered_terms)
        return cls(
            rows=rows.astype(np.int32),
            token_offsets=tokens.offsets,
            token_forms=tokens.values,
            title_lengths=title_lengths,
            line_offsets=texts.lines.offsets,
            lines=texts.lines.values,
            boilerplate_offsets=spans.offsets,
            boilerplate_spans=spans.values,
            word_counts=word_counts,
            title_word_counts=title_word_counts,
            offsets=own.offsets,
            terms=own.terms,
            counts=own.counts,
            title_counts=own.title_counts,
            frequencies=own_frequencies,
            posted_terms=ordered_terms[starts],
            posting_offsets=np.append(starts, len(order)),
            posting_slots=slots[order],
            posting_counts=bags.counts[order],
            posting_title_counts=bags.title_counts[order],
            posting_frequencies=frequencies[order],
        )

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(**arrays)

    def export(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def texts(self) -> Texts:
        forms = Ragged(self.token_offsets, self.token_forms)
        return Texts(forms, self.title_lengths, Ragged(self.line_offsets, self.lines))

    @cached_property
    def boilerplate(self) -> Ragged:
        return Ragged(self.boilerplate_offsets, self.boilerplate_spans)

    def all_terms_of(self, slot: int, form_terms: Ints) -> Ints:
        """Distinct, with the boilerplate's."""
        if not len(self.boilerplate[slot]):
            return self.terms[self.entries_of(slot)]
        terms = distinct(form_terms.take(self.forms_of(slot)))
        return terms[terms >= 0]

    def forms_of(self, slot: int) -> Ints:
        return self.token_forms[self.token_offsets[slot] : self.token_offsets[slot + 1]]

    def entries_of(self, slot: int) -> slice:
        return slice(self.offsets[slot], self.offsets[slot + 1])

    def posting_spans(self, terms: Ints) -> tuple[Ints, Ints]:
        """The start and length of each term's postings."""
        terms = terms.astype(np.int32, copy=False)  # or numpy would convert the long array
        starts = self.posting_offsets[self.posted_terms.searchsorted(terms)]
        return starts, self.posting_offsets[self.posted_terms.searchsorted(terms, "right")] - starts

    def inverse_norms(self, idf: Floats) -> Floats:
        """One over the length of each document's TF-IDF vector; 0 for one with no words."""
        squares = _row_sums(self.offsets, self.terms, self.frequencies**2, idf**2)
        return np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)


def _row_sums(offsets: Ints, terms: Ints, values: Array, term_weights: Floats) -> Floats:
    sums = np.zeros(len(offsets) - 1, np.float32)
    filled = (offsets[1:] > offsets[:-1]).nonzero()[0]
    blocks = len(terms) // _CACHED_ENTRIES + 1
    for slots in np.array_split(filled, min(blocks, len(filled))) if len(filled) else ():
        starts = offsets[slots]
        entries = slice(starts[0], offsets[slots[-1] + 1])
        products = term_weights.take(terms[entries])
        products *= values[entries]
        sums[slots] = np.add.reduceat(products, starts - starts[0])
    return sums
