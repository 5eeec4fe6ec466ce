"""Links that join pages which have little to do with each other.

Some pages link widely and others narrowly. So a link's likeness is measured in standard deviations
of the other links at each of its ends. GELD's fitted means were pulled by the very link in
question, so each end is placed anew without it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Array, Floats, Ints, Sparse, expit, unit_rows
from linkwise.arrays.ragged import distinct, pair_keys, span_positions
from linkwise.index.view import View
from linkwise.index.words import term_frequency
from linkwise.ranking.audit.findings import Findings
from linkwise.ranking.audit.weights import TermWeights, once_a_base

_NEIGHBOUR_WEIGHT = 0.5
_USUAL_LINKS = 3
"""A page's links are pooled with this many of the collection's, as it may have no others."""
_LOOSE_AND_CLOSE = np.array([[0.3, 0.2], [0.7, 0.5]], np.float32)
"""The likeness of two typical links, which are all the measure that a base without links has."""
_LEAST_VARIANCE = 0.03**2
_MOST_DEVIATIONS = 10  # or the oddest links would all tie at 1
# Log-odds, rounded from logistic fits to links that were planted in seven collections.
_PER_DEVIATION = np.array([0.625, 0.4], np.float32)
_PER_MEASURE = np.array([2, 3, 2.35], np.float32)
_BIAS, _LINKED_BACK = 1.5, 3.2
_HUB = 0.3
"""Contents and glossaries have many links, and rightly so to anything."""
_BLOCK = 5000

Entries = tuple[Array, ...]
"""Of some rows' words: each one's position among the rows, its term, count, and count in title."""


class _Texts(NamedTuple):
    directions: Floats
    """Of GELD's mean, from words alone."""
    tfidf: Sparse
    titles: Sparse
    """Each title word's share of the title's IDF."""


@dataclass(frozen=True)
class _BaseLinks:
    keys: Ints
    """Ascending."""
    measures: Floats
    """(links, 3): the ends' cosine in GELD's space, the root of their TF-IDF cosine, and the share
    of the target's title that the source's text holds. The first two are their likeness."""
    tallies: Floats
    """(rows + 1, 3, 2): `_moments` summed over a row's links. The last is for newer rows."""


def odd_links(view: View) -> Findings:
    """Score every link, and put the oddest first."""
    base, rows = _base_links(view), view.everything.rows
    owners, targets = view.graph.outgoing.gather(rows)
    sources = rows[owners]
    keys = pair_keys(sources, targets)
    was_there = np.isin(keys, base.keys)
    measures = np.zeros((len(keys), 3), np.float32)
    measures[was_there] = base.measures[base.keys.searchsorted(keys[was_there])]
    own_share = _moments(measures) * was_there[:, None, None]

    is_new = ~(was_there & view.words.is_as_in_base(sources) & view.words.is_as_in_base(targets))
    measures[is_new] = _measure(view, sources[is_new], targets[is_new], _live_entries)
    is_mutual = np.isin(pair_keys(targets, sources), keys)
    odds = _BIAS - np.vecdot(measures, _PER_MEASURE) - _LINKED_BACK * is_mutual
    for ends in (sources, targets):
        others = base.tallies.take(ends, axis=0, mode="clip") - own_share
        odds -= np.vecdot(_deviations(measures, others), _PER_DEVIATION)
        odds -= _HUB * np.log(others[:, 0, 0])
    return Findings.ordered(view.catalogue, sources, targets, expit(odds))


@once_a_base
def _base_links(view: View) -> _BaseLinks:
    size = view.catalogue.base_documents
    sources, targets = view.graph.base.outgoing.gather(np.arange(size))
    measures = _measure(view, sources, targets, _base_entries)
    moments = _moments(measures)
    tallies = np.zeros((size + 1, 3, 2))
    tallies += _USUAL_LINKS * np.concatenate([moments, _moments(_LOOSE_AND_CLOSE)]).mean(axis=0)
    for ends in (sources, targets):
        np.add.at(tallies, ends, moments)
    return _BaseLinks(pair_keys(sources, targets), measures, tallies)


def _moments(measures: Floats) -> Floats:
    """(links, 3, 2): each likeness to the powers 0, 1 and 2."""
    return measures[:, None, :2] ** np.arange(3, dtype=np.float32)[:, None]


def _deviations(measures: Floats, others: Floats) -> Floats:
    mean, square = others[:, 1] / others[:, 0], others[:, 2] / others[:, 0]
    spread = np.sqrt(np.maximum(square - mean**2, _LEAST_VARIANCE))
    return np.asarray(np.maximum((measures[:, :2] - mean) / spread, -_MOST_DEVIATIONS))


def _measure(
    view: View, sources: Ints, targets: Ints, read: Callable[[View, Ints], Entries]
) -> Floats:
    """As `_BaseLinks.measures`. Neighbours are always the base's, with the base's words."""
    from scipy import sparse

    measures = np.zeros((len(sources), 3), np.float32)
    if not len(sources):
        return measures
    weights, ends = TermWeights.of(view), distinct(sources, targets)
    texts = _read_texts(weights, len(ends), read(view, ends))
    owners, linked = view.graph.base.neighbours.gather(ends)
    known = distinct(linked, ends)
    around = _directions(weights, len(known), _base_entries(view, known))
    ones = np.ones(len(owners), np.float32)
    shape = len(ends), len(known)
    adjacency = sparse.csr_array((ones, (owners, known.searchsorted(linked))), shape)
    sums, degrees = adjacency @ around, np.diff(adjacency.indptr)

    def placed(at: Ints, left_out: Ints) -> Floats:
        other = known.searchsorted(left_out)
        is_neighbour = adjacency[at, other]
        rest = sums[at] - is_neighbour[:, None] * around[other]
        # Unrelated directions add up to the root of their number.
        scale = _NEIGHBOUR_WEIGHT / np.sqrt((degrees[at] - is_neighbour).clip(1), dtype=np.float32)
        return unit_rows(texts.directions[at] + scale[:, None] * rest)

    for first in range(0, len(sources), _BLOCK):
        block = slice(first, first + _BLOCK)
        source, target = ends.searchsorted(sources[block]), ends.searchsorted(targets[block])
        own = texts.tfidf[source]
        measures[block, 0] = np.vecdot(
            placed(source, targets[block]), placed(target, sources[block])
        )
        measures[block, 1] = np.sqrt(own.multiply(texts.tfidf[target]).sum(axis=1))
        measures[block, 2] = texts.titles[target].multiply(own.sign()).sum(axis=1)
    return measures


def _directions(weights: TermWeights, count: int, entries: Entries) -> Floats:
    owners, terms, counts, in_title = entries
    return unit_rows(weights.vector_sums(count, owners, terms, term_frequency(counts, in_title)))


def _read_texts(weights: TermWeights, count: int, entries: Entries) -> _Texts:
    from scipy import sparse

    owners, terms, counts, in_title = entries
    idf = weights.idf[terms]

    def normalised(values: Floats, power: int) -> Sparse:
        kept = values > 0
        norms = np.bincount(owners, values**power, count) ** (1 / power)
        places = owners[kept], terms[kept]
        shape = count, len(weights.idf)
        return sparse.csr_array((values[kept] / norms[places[0]], places), shape, np.float32)

    return _Texts(
        _directions(weights, count, entries),
        normalised(term_frequency(counts, in_title) * idf, 2),
        normalised((in_title > 0) * idf, 1),
    )


def _live_entries(view: View, rows: Ints) -> Entries:
    return view.words.entries(rows, "terms", "counts", "title_counts")


def _base_entries(view: View, rows: Ints) -> Entries:
    """Also of pages that have been rewritten or deleted since."""
    bags = view.words.base_bags
    starts = bags.offsets.take(rows, mode="clip")
    lengths = bags.offsets.take(rows + 1, mode="clip") - starts
    owners, at = np.arange(len(rows)).repeat(lengths), span_positions(starts, lengths)
    return owners, bags.terms[at], bags.counts[at], bags.title_counts[at]
