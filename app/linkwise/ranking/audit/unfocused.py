"""Pages that turn from one subject to another.

A page's whole variance says little, since words scatter widely around any subject. So its text is
cut into passages, and only the variance *between* an earlier and a later run of them counts.
"""

import numpy as np

from linkwise.arrays import Floats, Ints, Mask, expit, unit_rows
from linkwise.arrays.ragged import NO_ROWS, Ragged, offsets_of, pair_keys, run_starts
from linkwise.index.view import View
from linkwise.ranking.audit.findings import Findings
from linkwise.ranking.audit.weights import TermWeights, once_a_base

PASSAGES = 12
_FEWEST_WORDS = 20
_CHANCE_WORDS = 10
"""Parts this short differ by chance about as much as by subject."""
_BORDER, _SLOPE = 0.38, 15
_BLOCK_PAGES, _BLOCK_TOKENS = 1000, 200_000

_BEFORE = np.tri(PASSAGES - 1, PASSAGES, dtype=np.float32)
_SHARES = _BEFORE.mean(axis=1, keepdims=True)
_CONTRASTS = (_BEFORE - _SHARES) / np.sqrt(_SHARES * (1 - _SHARES)) / PASSAGES
"""By cut: times the passages, a vector whose square is the variance between the two parts."""


def unfocused_pages(view: View) -> Findings:
    """Score every page that is long enough to tell."""
    rows = view.everything.rows
    in_base = view.words.is_as_in_base(rows)
    scores = np.empty(len(rows), np.float32)
    scores[in_base] = _base_scores(view)[rows[in_base]]
    written = Ragged.of([view.words.own_tokens(row).terms for row in rows[~in_base].tolist()])
    scores[~in_base] = _scores(TermWeights.of(view), written)
    rows, scores = rows[scores > 0], scores[scores > 0]
    return Findings.ordered(view.catalogue, rows, rows, scores)


@once_a_base
def _base_scores(view: View) -> Floats:
    texts = Ragged(view.words.base_texts.forms.offsets, view.words.base_terms())
    return _scores(TermWeights.of(view), texts)


def _scores(weights: TermWeights, texts: Ragged) -> Floats:
    numbers = np.arange(len(texts.offsets) - 1)
    starts = run_starts(numbers // _BLOCK_PAGES + texts.offsets[:-1] // _BLOCK_TOKENS).tolist()
    blocks = map(texts.part, starts, [*starts[1:], len(numbers)])
    scores = (cut_scores(weights, block).max(axis=1) for block in blocks)
    return np.concatenate([NO_ROWS, *scores], dtype=np.float32)


def cut_scores(weights: TermWeights, texts: Ragged) -> Floats:
    """(texts, cuts): a score for the cut after each passage; zeros for a text that is too short."""
    count = len(texts.offsets) - 1
    owners, terms = np.arange(count).repeat(np.diff(texts.offsets)), texts.values
    is_word = weights.are_words(terms)
    is_long = np.bincount(owners[is_word], minlength=count) >= _FEWEST_WORDS
    scores = np.zeros((count, PASSAGES - 1), np.float32)
    if is_long.any():
        kept = (terms >= 0) & is_long[owners]
        scores[is_long] = _long_scores(weights, (is_long.cumsum() - 1)[owners[kept]], terms[kept])
    return scores


def _long_scores(weights: TermWeights, owners: Ints, terms: Ints) -> Floats:
    is_word = weights.are_words(terms)
    lengths = np.bincount(owners[is_word])
    ranks = offsets_of(is_word)[:-1] - offsets_of(lengths)[owners]
    passages = owners * PASSAGES + np.minimum(ranks * PASSAGES // lengths[owners], PASSAGES - 1)
    between = _variance_between(weights, passages[is_word], terms[is_word])
    overlap = _overlap(weights, passages[is_word], terms[is_word])
    size = _prose_size(weights, passages, is_word)
    return expit(_SLOPE * ((0.5 + between - overlap) * size / (size + _CHANCE_WORDS) - _BORDER))


def _prose_size(weights: TermWeights, passages: Ints, is_word: Mask) -> Floats:
    """About the words of the smaller part. Code, tables and lists differ from the prose beside
    them without being on another subject. They lack stop words, and count for that much less."""
    words, stops = (
        np.bincount(passages, kind).reshape(-1, PASSAGES) for kind in (is_word, ~is_word)
    )

    def prose(part: Floats) -> Floats:
        count = words @ part.T
        share = (stops @ part.T + 1) / (count * weights.stops_a_word + 1)
        return np.asarray(count * np.minimum(share, 1))

    before, after = prose(_BEFORE), prose(1 - _BEFORE)
    return before * after / (before + after)


def _variance_between(weights: TermWeights, passages: Ints, terms: Ints) -> Floats:
    # A word that few pages use has learnt its vector from this very page, both subjects at once.
    users = weights.users[terms]
    sums = weights.vector_sums(passages[-1] + 1, passages, terms, (users - 1).clip(0) / (users + 2))
    gaps = _CONTRASTS @ unit_rows(sums).reshape(-1, PASSAGES, sums.shape[1])
    return np.asarray(np.vecdot(gaps, gaps))


def _overlap(weights: TermWeights, passages: Ints, terms: Ints) -> Floats:
    """The TF-IDF cosine of the two parts, which keeps the rare words that vectors blur."""
    keys, entries = np.unique(pair_keys(passages // PASSAGES, terms), return_inverse=True)
    counts = np.bincount(entries * PASSAGES + passages % PASSAGES, minlength=len(keys) * PASSAGES)
    so_far = counts.reshape(-1, PASSAGES).cumsum(axis=1, dtype=np.float32)
    idf = weights.idf[keys.astype(np.int32), None]
    before, after = np.log1p(so_far[:, :-1]) * idf, np.log1p(so_far[:, -1:] - so_far[:, :-1]) * idf
    starts = run_starts(keys >> 32)
    shared, first, second = (
        np.add.reduceat(product, starts) for product in (before * after, before**2, after**2)
    )
    return np.asarray(shared / np.sqrt(first * second))
