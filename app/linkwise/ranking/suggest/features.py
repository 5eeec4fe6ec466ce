"""Put the features of a query's candidates together, from what each signal has measured."""

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import NAN, exp, isnan, log1p, sqrt
from cython.cimports.linkwise.arrays.arena import zero_i32s
from cython.cimports.linkwise.arrays.native import (
    F32s,
    F64s,
    I32s,
    I64s,
    OutF32s,
    OutF32Table,
    OutF64Table,
    OutI32s,
    f32,
    f64,
    i32,
    i64,
)

from linkwise.arrays import Floats, Ints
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
_FOUND = cython.declare(i64, NAMES.index("mention.found"))
_DOUBT = cython.declare(i64, NAMES.index("mention.doubt"))
# Holds a stored page's doubtful mentions under a score of one in this many, and so off the top of
# the collection's list. Low scores hardly move, so neither does recall.
_CAUTION = cython.declare(f64, 25)


def measure(
    query: "Query",
    paths: "Paths",
    folders: "Folders",
    mentions: "Mentions",
    wanted: Ints,
    table: Floats,
) -> None:
    """Begin a table of zeros, (`NAMES`, rows): `PLAIN`, and the square roots of `AMOUNTS`."""
    view, tokens, tfidf = query.view, query.tokens, query.tfidf
    rows: I32s = np.ascontiguousarray(wanted, np.int32)
    words: OutF32Table = tfidf.overlap(wanted, tokens.terms[: tokens.title_length])
    by_names: F32s = tfidf.cosines_with_lists(*view.names.words_of(wanted), len(rows))
    sums: OutF32Table = paths.sums(wanted)
    backlinks: I32s = paths.own_behind
    ranks: I32s = view.catalogue.id_ranks
    above: OutI32s = _ascending_ranks(folders.above, ranks)
    own: OutI32s = _ascending_ranks(query.own_rows, ranks)
    linked: OutI32s = _ascending_ranks(paths.own_ahead[:_MOST_LINKED], ranks)
    around, below = folders.around, folders.below
    mentions.measure(wanted, table)
    out: OutF32Table = table
    plain = cython.declare(cython.float[16])
    amounts = cython.declare(cython.float[19])
    at: i64
    feature: i64
    for at in range(len(rows)):
        rank: i32 = ranks[rows[at]]
        is_backlink: cython.bint = _holds(backlinks, rows[at])
        behind: f64 = sums[at, 11]
        ahead: f64 = sums[at, 12]
        plain = [
            words[5, at],  # title-share
            words[6, at],
            words[7, at],
            words[8, at],
            is_backlink,
            is_backlink / sqrt(max(ahead, 1)),
            log1p(behind),
            log1p(ahead),
            behind > 0,
            _closeness(own, rank),
            _closeness(linked, rank),
            _within(around, rank),
            _within(below, rank),
            _holds(above, rank),
            log1p(words[9, at]),  # length
            log1p(words[10, at]),
        ]
        amounts = [
            out[_OF_MENTIONS, at],  # strength, which `plain` is about to replace
            words[0, at],  # cosine
            by_names[at],
            words[1, at],
            words[2, at],
            words[3, at],
            words[4, at],
            sums[at, 0],  # onward
            sums[at, 1],
            sums[at, 2],
            sums[at, 3],
            sums[at, 4],
            sums[at, 5],
            sums[at, 6],  # votes
            sums[at, 6] / (behind + 1),
            sums[at, 7],
            sums[at, 8],  # word-votes
            sums[at, 8] / sqrt(behind + 1),
            sums[at, 9],
        ]
        for feature in range(_PLAIN - _OF_MENTIONS):
            out[_OF_MENTIONS + feature, at] = plain[feature]
        for feature in range(_AMOUNTS):
            out[_PLAIN + feature, at] = sqrt(amounts[feature])


def highest_roots(table: OutF32Table) -> Floats:
    """By amount, over the rows of a table that `measure` has begun."""
    found = np.empty(_AMOUNTS, np.float32)
    out: OutF32s = found
    amount: i64
    at: i64
    for amount in range(_AMOUNTS):
        highest: f32 = 1e-6
        for at in range(table.shape[1]):
            highest = max(highest, table[_PLAIN + amount, at])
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
    own: f64 = vector.item(width - 1) if has_prominence else 0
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
    values: F32s = np.ascontiguousarray(table, np.float32).ravel()
    count: i64 = table.shape[1]
    places: I64s = wanted
    means: F32s = np.ascontiguousarray(all_means, np.float32)
    scales: F32s = np.ascontiguousarray(all_scales, np.float32)
    found = np.empty((len(places), count))
    out: OutF64Table = found
    most: f64 = _MOST_DEVIATIONS
    feature: i64
    at: i64
    for feature in range(len(places)):
        first: i64 = places[feature] * count
        mean: f64 = means[feature]
        factor: f64 = 1 / cython.cast(f64, scales[feature])
        for at in range(count):
            value: f64 = (values[first + at] - mean) * factor if first >= 0 else 0
            out[feature, at] = 0 if isnan(value) else max(min(value, most), -most)
    return found.T


def expected_links(all_logits: Floats) -> float:
    logits: F64s = np.ascontiguousarray(all_logits, np.float64)
    total: f64 = 0
    at: i64
    for at in range(len(logits)):
        total += _chance(logits[at])
    return total


def chances(logits: F64s, table: OutF32Table, habit: float | None) -> Floats:
    """The scores of some rows, with their features. `habit` is a stored page's `naming_habit`."""
    found = np.empty(len(logits), np.float32)
    out: OutF32s = found
    caution: f64 = 0 if habit is None else _CAUTION
    unnamed: f64 = habit or 0
    at: i64
    for at in range(len(logits)):
        chance: f64 = _chance(logits[at])
        doubt: f64 = table[_DOUBT, at] if table[_FOUND, at] else unnamed
        out[at] = chance / (1 + caution * chance * doubt * doubt)
    return found


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _chance(logit: f64) -> f64:
    chance: f64 = 1 / (1 + exp(-logit))
    return chance


@cython.cfunc
def _ascending_ranks(some: Ints, ranks: I32s) -> OutI32s:
    """By insertion, since ascending rows have ascending ranks, but for the newest."""
    found: OutI32s = zero_i32s(len(some))
    count: i64 = 0
    row: i64
    for row in some.tolist():
        place: i64 = count
        while place and found[place - 1] > ranks[row]:
            found[place] = found[place - 1]
            place -= 1
        found[place], count = ranks[row], count + 1
    return found


@cython.cfunc
@cython.inline
@cython.exceptval(-1)
def _holds(ascending: I32s, value: i32) -> cython.bint:
    place: i64 = _first_from(ascending, value)
    is_held: cython.bint = place < len(ascending) and ascending[place] == value
    return is_held


@cython.cfunc
@cython.inline
@cython.exceptval(-1)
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
@cython.exceptval(-1)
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
@cython.exceptval(-1)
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
