"""The words of a fixed set of documents, by document and by term."""

from dataclasses import dataclass, fields
from functools import partial
from typing import Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints, prefixed, section
from linkwise.arrays.loops import occurrences
from linkwise.arrays.ragged import Ragged, distinct, offsets_of, runs_of
from linkwise.arrays.shards import over_shards
from linkwise.arrays.spool import spooled_each
from linkwise.index.words.counting import Entries, count_texts, post_terms, row_sums
from linkwise.text.boilerplate import Boilerplate
from linkwise.text.lexicon import Lexicon
from linkwise.text.texts import Texts

_SHARD_TOKENS = 1_000_000
_SHARD_POSTINGS = 2_000_000
_MOST_TERM_RANGES = 24  # each passes over all the entries


@dataclass(frozen=True, eq=False)
class Segment:
    """The words of a batch of documents, which it knows by their document numbers."""

    texts: Texts
    boilerplate: Ragged
    word_counts: Floats
    """Less stop words and punctuation."""
    # By document, as in `Bags`: a document's own words, without its boilerplate
    offsets: Ints
    terms: Ints
    counts: Ints
    title_counts: Ints
    frequencies: Floats
    # By term, with the boilerplate; the heaviest first, so that a long list can be cut short
    posted_terms: Ints
    posting_offsets: Ints
    posting_numbers: Ints
    posting_frequencies: Floats
    """Of the document's own uses, so 0 for a word that only its boilerplate has."""

    @classmethod
    def build(cls, texts: Texts, lexicon: Lexicon, boilerplate: Boilerplate) -> Self:
        span_lengths, spans, word_counts, *counted = spooled_each(
            over_shards(
                "counting", partial(count_texts, lexicon, boilerplate), texts.blocks(_SHARD_TOKENS)
            )
        )
        every, own = Entries(*counted[:5]), Entries(*counted[-5:])
        posted_terms, posting_offsets = _posted(every.terms, len(lexicon.terms))
        size = max(_SHARD_POSTINGS, len(every.terms) // _MOST_TERM_RANGES)
        bounds = np.append(posted_terms, len(lexicon.terms)).tolist()
        ranges = [slice(bounds[r.start], bounds[r.stop]) for r in runs_of(posting_offsets, size)]
        documents, frequencies = spooled_each(
            over_shards("word index", partial(post_terms, every, word_counts), ranges)
        )
        return cls(
            texts=texts,
            boilerplate=Ragged(offsets_of(span_lengths), spans),
            word_counts=word_counts,
            offsets=offsets_of(own.lengths),
            terms=own.terms,
            counts=own.counts,
            title_counts=own.title_counts,
            frequencies=own.frequencies,
            posted_terms=posted_terms,
            posting_offsets=posting_offsets,
            posting_numbers=documents,
            posting_frequencies=frequencies,
        )

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        boilerplate = Ragged.restore(section("boilerplate", arrays))
        columns = {name: arrays[name] for name in _COLUMNS}
        return cls(Texts.restore(section("texts", arrays)), boilerplate, **columns)

    def export(self) -> dict[str, Array]:
        return {
            **prefixed("texts", self.texts.export()),
            **prefixed("boilerplate", self.boilerplate.export()),
            **{name: getattr(self, name) for name in _COLUMNS},
        }

    def all_terms_of(self, document: int, form_terms: Ints) -> Ints:
        """Distinct, with the boilerplate's."""
        if not len(self.boilerplate[document]):
            return self.terms[self.entries_of(document)]
        terms = distinct(form_terms.take(self.texts.forms[document]))
        return terms[terms >= 0]

    def entries_of(self, document: int) -> slice:
        return slice(self.offsets[document], self.offsets[document + 1])

    def posting_spans(self, terms: Ints) -> tuple[Ints, Ints]:
        """The start and length of each term's postings."""
        terms = terms.astype(np.int32, copy=False)  # or numpy would convert the long array
        starts = self.posting_offsets[self.posted_terms.searchsorted(terms)]
        return starts, self.posting_offsets[self.posted_terms.searchsorted(terms, "right")] - starts

    def inverse_norms(self, idf: Floats) -> Floats:
        """One over the length of each document's TF-IDF vector; 0 for one with no words."""
        squares = row_sums(self.offsets, self.terms, self.frequencies**2, idf**2)
        return np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)


_COLUMNS = [column.name for column in fields(Segment)][2:]


def _posted(terms: Ints, term_count: int) -> tuple[Ints, Ints]:
    """The distinct terms, and where the postings of each start."""
    if len(terms) < term_count:  # a write must not pay for the size of the lexicon
        posted, lengths = np.unique(terms, return_counts=True)
        return posted, offsets_of(lengths)
    counts = occurrences(terms, term_count)
    posted = counts.nonzero()[0].astype(np.int32)
    return posted, offsets_of(counts[posted])
