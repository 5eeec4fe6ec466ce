"""Count a shard of texts' words, and list the documents of a range of terms."""

from dataclasses import dataclass
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I32s,
    I64s,
    OutF32s,
    OutI32s,
    OutI64s,
    f64,
    i64,
)

from linkwise.arrays import Array, Floats, Ints
from linkwise.arrays.loops import looked_up
from linkwise.arrays.ragged import Ragged, offsets_of
from linkwise.text.boilerplate import Boilerplate, span_tokens
from linkwise.text.lexicon import UNSEEN, Lexicon
from linkwise.text.texts import Texts


@dataclass(frozen=True)
class Bags:
    """Each document's distinct terms, ascending, as one run of entries."""

    offsets: Ints
    terms: Ints
    counts: Ints
    """In the title and the text together."""
    title_counts: Ints


class Entries(NamedTuple):
    """`Bags` in a form that joins end to end."""

    lengths: Ints
    terms: Ints
    counts: Ints
    title_counts: Ints
    frequencies: Floats


def count_texts(lexicon: Lexicon, boilerplate: Boilerplate, texts: Texts) -> list[Array]:
    """Each text's number of boilerplate bounds; those bounds; its words; then, if there is
    boilerplate, `Entries` that take in its terms too; and the `Entries` of its own words."""
    tokens, spans = texts.forms, boilerplate.spans(texts, lexicon)
    terms = looked_up(lexicon.form_terms, tokens.values)
    own_terms = terms.copy()
    own_terms[boilerplate_tokens(tokens, spans)] = UNSEEN
    every, totals = count_terms(tokens.offsets, terms, own_terms, texts.title_lengths)
    offsets, is_content = offsets_of(every.lengths), (~lexicon.stop).astype(np.float32)
    by_text = [np.diff(spans.offsets), spans.values]
    by_text.append(row_sums(offsets, every.terms, totals, is_content))
    if not boilerplate:
        return [*by_text, *every]
    own = every.counts.nonzero()[0]
    return [*by_text, *every, np.diff(own.searchsorted(offsets)), *[c.take(own) for c in every[1:]]]


def post_terms(entries: Entries, word_counts: Floats, wanted: slice) -> list[Array]:
    """Document numbers and frequencies: by term, and then the heaviest first."""
    is_wanted = entries.terms >= wanted.start
    is_wanted &= entries.terms < wanted.stop
    chosen = is_wanted.nonzero()[0]
    bounds = chosen.searchsorted(offsets_of(entries.lengths))
    documents = np.arange(len(word_counts), dtype=np.int32).repeat(np.diff(bounds))
    terms, frequencies = entries.terms.take(chosen), entries.frequencies.take(chosen)
    impacts = frequencies / np.sqrt(word_counts + 1).take(documents)
    keys = terms.astype(np.int64)
    keys <<= 32
    keys -= impacts.view(np.int32)  # the bits of a positive float sort as it does
    order = keys.argsort()
    return [documents.take(order), frequencies.take(order)]


def count_terms(
    all_offsets: Ints, all_terms: Ints, own_terms: Ints, all_title_lengths: Ints
) -> tuple[Entries, Ints]:
    """The entries count the tokens that `own_terms` has too. Beside them: the counts of all."""
    offsets: I64s = all_offsets
    terms: I32s = all_terms
    own: I32s = own_terms
    title_lengths: I32s = all_title_lengths
    ordered = np.empty(len(terms), np.int64)
    keys: OutI64s = ordered
    count: i64 = 0
    document: i64
    at: i64
    with cython.nogil:
        for document in range(len(title_lengths)):
            for at in range(offsets[document], offsets[document + 1]):
                term: i64 = terms[at]
                in_title: i64 = at - offsets[document] < title_lengths[document]
                keys[count] = document << 34 | term << 2 | in_title << 1 | (own[at] >= 0)
                count += term >= 0
    ordered[:count].sort()
    lengths, table = np.zeros(len(title_lengths), np.int64), np.zeros(4 * count, np.int32)
    out_lengths: OutI64s = lengths
    out: OutI32s = table
    entry: i64 = -4
    with cython.nogil:
        for at in range(count):
            is_new: i64 = at == 0 or keys[at] >> 2 != keys[at - 1] >> 2
            entry += 4 * is_new
            out_lengths[keys[at] >> 34] += is_new
            out[entry] = keys[at] >> 2 & 0x7FFFFFFF
            out[entry + 1] += 1
            out[entry + 2] += keys[at] & 1
            out[entry + 3] += keys[at] & 3 == 3
    found, totals, counts, titled = table[: entry + 4].reshape(-1, 4).T
    counts = np.minimum(counts, 65535).astype(np.uint16)
    titled = np.minimum(titled, 255).astype(np.uint8)
    frequencies = term_frequency(np.maximum(counts, 1), titled) * (counts > 0)
    return Entries(lengths, found.copy(), counts, titled, frequencies), totals


def boilerplate_tokens(tokens: Ragged, spans: Ragged) -> Ints:
    """Positions in `tokens.values`."""
    firsts = tokens.offsets[: len(spans.offsets) - 1]
    return span_tokens(spans.values + firsts.repeat(np.diff(spans.offsets)))


def term_frequency(counts: Ints, title_counts: Ints) -> Floats:
    """The TF of TF-IDF. A word in the title counts twice."""
    frequency: Floats = np.log(np.add(counts, title_counts, dtype=np.float32))
    frequency += 1
    return frequency


def row_sums(all_offsets: Ints, all_terms: Ints, values: Array, term_weights: Floats) -> Floats:
    """By document: the sum of its entries' values, each times its term's weight."""
    offsets: I64s = all_offsets
    terms: I32s = all_terms
    amounts: F32s = values.astype(np.float32, copy=False)
    weights: F32s = term_weights
    sums = np.empty(len(offsets) - 1, np.float32)
    out: OutF32s = sums
    document: i64
    entry: i64
    for document in range(len(out)):
        total: f64 = 0
        for entry in range(offsets[document], offsets[document + 1]):
            total += amounts[entry] * weights[terms[entry]]
        out[document] = total
    return sums
