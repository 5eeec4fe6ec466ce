"""Choose a base's vocabulary, and hand its documents to the trainers as a network."""

import numpy as np
from scipy import sparse

from linkwise.arrays import Ints, Sparse
from linkwise.arrays.ragged import NO_ROWS, offsets_of
from linkwise.arrays.spool import spooled_each
from linkwise.index.view import View
from linkwise.index.words import Words
from linkwise.text.lexicon import UNSEEN
from linkwise_worker.fitting.interface import DocumentNetwork
from linkwise_worker.fitting.matrices import from_blocks

MAX_VOCABULARY = 50_000
# Below this many documents every word counts. Above it, a word in one document relates nothing
# and a word in most documents tells nothing apart.
_PRUNED_FROM = 200
_COMMON_SHARE = 0.5


def choose_vocabulary(words: Words) -> Ints:
    """The terms that the models learn, ascending."""
    counts = words.own_counts
    usable = words.idf > 0
    telling = usable & (counts > 1) & (counts <= _COMMON_SHARE * words.count)
    if words.count >= _PRUNED_FROM and telling.any():
        usable = telling
    terms = usable.nonzero()[0]
    return np.sort(terms[np.argsort(-counts[terms], kind="stable")[:MAX_VOCABULARY]])


def word_counts(base: View, terms: Ints) -> Sparse:
    """(documents, terms), with a title counted twice."""
    bags, term_columns = base.words.base_bags, _columns(base, terms)

    def block(rows: slice) -> Sparse:
        offsets = bags.offsets[rows.start : rows.stop + 1]
        entries = slice(offsets[0], offsets[-1])
        columns = term_columns.take(bags.terms[entries])
        kept = columns >= 0
        uses = np.add(bags.counts[entries], bags.title_counts[entries], dtype=np.float32)
        starts = offsets_of(kept)[offsets - offsets[0]].astype(np.int32)
        return sparse.csr_array((uses[kept], columns[kept], starts), (len(starts) - 1, len(terms)))

    return from_blocks(map(block, base.words.base_blocks), len(terms))


def link_matrix(base: View) -> Sparse:
    size, outgoing = base.catalogue.base_documents, base.graph.outgoing
    starts = outgoing.offsets[: size + 1].astype(np.int32)
    parts = np.ones(len(outgoing.values), np.float32), outgoing.values, starts
    return sparse.csr_array(parts, shape=(size, size))


def network_of(base: View, terms: Ints, *, with_tokens: bool) -> DocumentNetwork:
    term_columns, offsets = _columns(base, terms), base.words.base_texts.forms.offsets

    def known_tokens(rows: slice) -> tuple[Ints, Ints]:
        columns = term_columns.take(base.words.base_terms(rows))
        bounds = offsets[rows.start : rows.stop + 1] - offsets[rows.start]
        return columns[columns >= 0], np.diff(offsets_of(columns >= 0)[bounds])

    tokens, lengths = NO_ROWS, np.zeros(base.catalogue.base_documents, np.int64)
    if with_tokens:
        tokens, lengths = spooled_each(map(known_tokens, base.words.base_blocks))
    return DocumentNetwork(
        counts=word_counts(base, terms),
        links=link_matrix(base),
        words=base.words.lexicon.usual_forms(terms),
        tokens=tokens,
        token_offsets=offsets_of(lengths),
    )


def _columns(base: View, terms: Ints) -> Ints:
    """By term, with more entries for the negative numbers of punctuation and boilerplate."""
    columns = np.full(len(base.words.lexicon.terms) - UNSEEN, -1, np.int32)
    columns[terms] = np.arange(len(terms))
    return columns
