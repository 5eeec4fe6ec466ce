"""Put the features of a query's candidates together, from what each signal has measured."""

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import NAN, isnan, log1p, sqrt
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I32s,
    I64s,
    OutF32s,
    OutF32Table,
    OutF64Table,
    U8s,
    f32,
    f64,
    i32,
    i64,
)

from linkwise.arrays import Floats, Ints, Mask
from linkwise.ranking.suggest.mentions import FEATURES as OF_MENTIONS

if TYPE_CHECKING:
    from linkwise.ranking.query import Query
    from linkwise.ranking.suggest.folders import Folders
    from linkwise.ranking.suggest.mentions import Mentions
    from linkwise.ranking.suggest.paths import Paths

PLAIN = (
    *[f"mention.{name}" for name in OF_MENTIONS[: len(OF_MENTIONS) - 1]],
    *("shared-words.title-share", "shared-words.title-rarest", "shared-words.own-title-share"),
    *("shared-words.both-titles", "backlink.found", "backlink.share", "popularity.behind"),
    *("popularity.ahead", "popularity.any", "nearby-id.own", "nearby-id.linked"),
    *("nearby-id.folder", "nearby-id.below", "nearby-id.above", "context.length", "context.title"),
)
"""Features to use as they are."""
AMOUNTS = (
    "mention.strength",
    *[f"shared-words.{name}" for name in ("cosine", "names", "top", "coverage", "rarity", "title")],
    *[f"shared-neighbours.{name}" for name in ("onward", "coupled", "cocited", "backward")],
    *("shared-neighbours.two-steps", "shared-neighbours.three-steps"),
    *[f"similar-documents.{name}" for name in ("votes", "mean-vote", "votes-behind", "word-votes")],
    *("similar-documents.mean-word-vote", "similar-documents.telling-word"),
)
"""Features that are also set against the best of the query's pool."""
CONTEXT = "context"
"""The signal of features that are no reason for a link, but tell how to read the others."""
_OF_QUERY = ("unseen", "own-ahead", "own-behind", "own-length", "links-each", "documents")
NAMES = (
    *PLAIN,
    *AMOUNTS,
    *[f"{name}-of-best" for name in AMOUNTS],
    *[f"{CONTEXT}.{name}" for name in _OF_QUERY],
)

_PLAIN = cython.declare(i64, len(PLAIN))
_AMOUNTS = cython.declare(i64, len(AMOUNTS))
_OF_MENTIONS = cython.declare(i64, len(OF_MENTIONS) - 1)  # the last is an amount
_MOST_LINKED = 1000
_MOST_DEVIATIONS = cython.declare(f64, 6)


def measure(
    query: "Query",
    paths: "Paths",
    folders: "Folders",
    mentions: "Mentions",
    wanted: Ints,
    table: Floats,
) -> None:
    """Begin a table of (`NAMES`, rows): `PLAIN`, and the square roots of `AMOUNTS`."""
    view, count = query.view, len(wanted)
    rows: I32s = np.ascontiguousarray(wanted, np.int32)
    title = query.tokens.terms[: query.tokens.title_length]
    words: OutF32Table = query.tfidf.overlap(wanted, title)
    by_names: F32s = query.tfidf.cosines_with_lists(*view.names.words_of(wanted), count)
    sums: OutF32Table = paths.sums(wanted)
    behind: I64s = paths.behind.lengths(wanted)
    ahead: I64s = paths.ahead.lengths(wanted)
    backlinks: I32s = paths.own_behind
    above: I32s = folders.above
    all_ranks = view.catalogue.id_ranks
    ranks: I32s = all_ranks
    own: I32s = all_ranks.take(query.own_rows)
    linked: I32s = np.sort(all_ranks.take(paths.own_ahead[:_MOST_LINKED]))
    of_mentions = mentions.features(wanted)
    table[:_OF_MENTIONS], table[_PLAIN] = of_mentions[:_OF_MENTIONS], of_mentions[_OF_MENTIONS]
    plain: OutF32Table = table[_OF_MENTIONS:]
    roots = table[_PLAIN : _PLAIN + _AMOUNTS]
    amounts: OutF32Table = roots
    at: i64
    other: i64
    for at in range(len(rows)):
        row: i32 = rows[at]
        for other in range(4):
            plain[other, at] = words[5 + other, at]
        place: i64 = _first_from(backlinks, row)
        is_backlink: cython.bint = place < len(backlinks) and backlinks[place] == row
        plain[4, at], plain[5, at] = is_backlink, is_backlink / sqrt(max(ahead[at], 1))
        plain[6, at], plain[7, at], plain[8, at] = (
            log1p(behind[at]),
            log1p(ahead[at]),
            behind[at] > 0,
        )
        plain[9, at], plain[10, at] = _closeness(own, ranks[row]), _closeness(linked, ranks[row])
        plain[11, at] = _within(folders.around, ranks[row])
        plain[12, at], plain[13, at] = _within(folders.below, ranks[row]), 0
        for other in range(len(above)):
            if above[other] == row:
                plain[13, at] = 1
        plain[14, at], plain[15, at] = log1p(words[9, at]), log1p(words[10, at])

        amounts[1, at], amounts[2, at] = words[0, at], by_names[at]
        for other in range(4):
            amounts[3 + other, at] = words[1 + other, at]
        for other in range(7):
            amounts[7 + other, at] = sums[at, other]
        amounts[14, at], amounts[15, at] = sums[at, 6] / (behind[at] + 1), sums[at, 7]
        amounts[16, at], amounts[17, at] = sums[at, 8], sums[at, 8] / sqrt(behind[at] + 1)
        amounts[18, at] = sums[at, 9]
    np.sqrt(roots, out=roots)


def highest_roots(table: OutF32Table, among: Mask) -> Floats:
    """By amount, over some rows of a table that `measure` has begun."""
    counts: U8s = among.view(np.uint8)
    found = np.empty(_AMOUNTS, np.float32)
    out: OutF32s = found
    amount: i64
    at: i64
    for amount in range(_AMOUNTS):
        highest: f32 = 1e-6
        for at in range(len(counts)):
            highest = max(highest, table[_PLAIN + amount, at] * counts[at])
        out[amount] = highest
    return found


def finish(table: Floats, highest: F32s, of_query: tuple[float, ...]) -> None:
    """Fill in the rest of `NAMES`."""
    out: OutF32Table = table
    feature: i64
    at: i64
    for feature in range(_AMOUNTS):
        for at in range(out.shape[1]):
            share: f32 = out[_PLAIN + feature, at] / highest[feature]
            out[_PLAIN + _AMOUNTS + feature, at] = min(share, 1)
    for feature in range(len(of_query)):
        value: f32 = of_query[feature]
        for at in range(out.shape[1]):
            out[_PLAIN + 2 * _AMOUNTS + feature, at] = value
    roots = table[_PLAIN : _PLAIN + _AMOUNTS]
    np.log1p(roots, out=roots)


def subject_cosines(vector: Floats, others: Floats, has_prominence: cython.bint) -> Floats:
    """Between unit vectors, as if they did not end in `prominence_axis`. NaN if one is zero."""
    found: Floats = np.vecdot(others, vector)
    out: OutF32s = found
    rows: F32s = others.ravel()
    width: i64 = len(vector)
    is_placed: cython.bint = bool(np.count_nonzero(vector))
    own: f64 = vector[width - 1] if has_prominence else 0
    at: i64
    for at in range(len(out)):
        lean: f64 = rows[(at + 1) * width - 1] if has_prominence else 0
        if out[at] or (is_placed and others[at].any()):
            out[at] = (out[at] - own * lean) / sqrt((1 - own * own) * (1 - lean * lean))
        else:
            out[at] = NAN
    return found


def standardised(table: Floats, wanted: Ints, all_means: Floats, all_scales: Floats) -> Floats:
    """(rows, wanted) from (features, rows). A missing value, or feature -1, counts as average.

    In double precision, so that a row's score does not depend on its place in the matrix.
    """
    values: OutF32Table = np.require(table, np.float32, ["C", "W"])
    places: I64s = wanted
    means: F32s = np.ascontiguousarray(all_means, np.float32)
    scales: F32s = np.ascontiguousarray(all_scales, np.float32)
    found = np.zeros((values.shape[1], len(places)))
    out: OutF64Table = found
    feature: i64
    at: i64
    for feature in range(len(places)):
        place: i64 = places[feature]
        mean: f64 = means[feature]
        factor: f64 = 1 / cython.cast(f64, scales[feature])
        for at in range(values.shape[1] if place >= 0 else 0):
            value: f64 = (values[place, at] - mean) * factor
            if not isnan(value):
                out[at, feature] = max(min(value, _MOST_DEVIATIONS), -_MOST_DEVIATIONS)
    return found


@cython.cfunc
@cython.inline
def _first_from(ascending: I32s, value: i32) -> i64:
    low: i64 = 0
    high: i64 = len(ascending)
    while low < high:
        middle: i64 = (low + high) >> 1
        if ascending[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@cython.cfunc
def _closeness(others: I32s, rank: i32) -> f32:
    """How near an id sorts to one of the others: pages of a folder, tickets of a week."""
    below: i64 = _first_from(others, rank) - 1
    above: i64 = below + 1 + (below + 1 < len(others) and others[below + 1] == rank)
    gap: i64 = rank - others[below] if below >= 0 else 0
    if above < len(others) and (not gap or others[above] - rank < gap):
        gap = others[above] - rank
    closeness: f32 = 1 / sqrt(gap) if gap else 0
    return closeness


@cython.cfunc
def _within(ranges: list[tuple[int, int]], rank: i32) -> f32:
    """Of the last range that holds it: a small folder says more."""
    size: f64 = 0
    first: i64
    end: i64
    for first, end in ranges:
        if first <= rank < end:
            size = end - first + 1
    share: f32 = 1 / sqrt(sqrt(size)) if size else 0
    return share
