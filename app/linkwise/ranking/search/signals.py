"""What the best matches of a search gain by being read more closely.

The index gives every match its relevance and naming. No gain is negative, so the matches that are
not read stay below those that are. benchmarks/search weighs each signal.
"""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.linkwise.arrays.arena import zero_f32s
from cython.cimports.linkwise.arrays.native import F32s, I32s, OutF32s, OutI32s, f32, i64
from cython.cimports.linkwise.arrays.top import Top
from rapidfuzz.distance import Indel

from linkwise.arrays import Floats, Ints
from linkwise.index.search import Factors, Reading, Shortlist, WordMatch, unnumbered
from linkwise.index.view import View
from linkwise.index.words import likeness_to_others
from linkwise.text.analyser import normalise

_READ, _READ_FOR_A_QUESTION = 16, 30
_NAMED_FROM = 0.05
_SUBJECT_WORDS = 5  # that documents hold
_EXAMPLES = 5
_SHORT_TEXT = cython.declare(f32, 100)
_LONG_TEXT = cython.declare(f32, 1000)  # words


class Weights(NamedTuple):
    passage: float = 0.5
    naming: float = 1
    title: float = 1
    links: float = 0.25
    subject: float = 1.5


DEFAULT_WEIGHTS = Weights()
GAINS = ("passage", "title", "links", "subject")
_PASSAGE = cython.declare(i64, 0)
_TITLE = cython.declare(i64, 1)
_LINKS = cython.declare(i64, 2)
_SUBJECT = cython.declare(i64, 3)


def closely_read(match: WordMatch) -> int:
    """How many of the best matches. Passages reorder a question's far more than a name's."""
    return _READ_FOR_A_QUESTION if match.query.is_question else _READ


@cython.final
@cython.cclass
class CloseReading:
    """The best matches, in the order that their gains give them."""

    rows = cython.declare(object, visibility="readonly")
    scores = cython.declare(object, visibility="readonly")
    reading = cython.declare(object, visibility="readonly")
    places = cython.declare(dict, visibility="readonly")
    """By row: its place in `reading`."""
    _gains: OutF32s
    """`GAINS` for each of those places."""

    def __init__(
        self, view: View, match: WordMatch, weights: Weights, factors: Factors | None
    ) -> None:
        best = match.scores.shortlist(closely_read(match))
        rows: I32s = best.rows
        ranks: I32s = best.ranks
        scores: F32s = best.scores
        self.reading, self.places = Reading(match, best.rows), {}
        self._gains = _gains_of(view, match, best, self.reading, weights)
        top: Top = Top(len(rows))
        at: i64
        for at in range(len(rows)):
            own = cython.address(self._gains[4 * at])
            gain: f32 = own[_PASSAGE] + own[_TITLE] + own[_LINKS] + own[_SUBJECT]
            factor: f32 = 1 if factors is None else factors.by_row[rows[at]]
            top.offer(scores[at] + gain * factor, ranks[at], at)
            self.places[rows[at]] = at
        top.sort()
        self.rows, self.scores = np.empty(top.count, np.int32), np.empty(top.count, np.float32)
        out_rows: OutI32s = self.rows
        out_scores: OutF32s = self.scores
        for at in range(top.count):
            out_rows[at], out_scores[at] = rows[top.entries[at].item], top.entries[at].score

    def gains(self, rows: Ints) -> Floats:
        """(`GAINS`, rows), of rows that were read."""
        places = [self.places[row] for row in rows.tolist()]
        return np.asarray(self._gains).reshape(-1, len(GAINS)).take(places, axis=0).T


@cython.cfunc
def _gains_of(
    view: View, match: WordMatch, best: Shortlist, reading: Reading, weights: Weights
) -> OutF32s:
    rows: I32s = best.rows
    naming: F32s = best.naming
    support: F32s = best.support
    passages: F32s = reading.best_scores
    gains: OutF32s = zero_f32s(4 * len(rows))
    by_passage: f32 = weights.passage
    by_links: f32 = weights.links
    most_named: f32 = 0
    at: i64
    for at in range(len(rows)):
        gains[4 * at + _PASSAGE] = by_passage * passages[at]
        gains[4 * at + _LINKS] = by_links * support[at]
        most_named = max(most_named, naming[at])
    if most_named > _NAMED_FROM:
        typed = "".join(match.query.text.replace('"', "").split())
        plain = normalise(typed)
        least: f32 = max(_NAMED_FROM, most_named / 4)
        for at in range(len(rows)):
            if naming[at] > least:
                likeness: f32 = _likeness(typed, plain, view.catalogue.title(rows[at]))
                gains[4 * at + _TITLE] = weights.title * naming[at] ** 0.25 * likeness
    if match.known_words >= _SUBJECT_WORDS and weights.subject and most_named < 0.5:
        _add_shared_subject(view, best, reading, weights.subject, gains)
    return gains


@cython.cfunc
def _likeness(typed: str, plain: str, title: str) -> f32:
    """Roots drop order and endings, so `Protocol` and `Protocols` name the same pages. Letters tell
    them apart; case and accents decide between titles that differ in nothing else."""
    title = "".join((title if typed[:1].isdigit() else unnumbered(title)).split())
    alike: f32 = Indel.normalized_similarity(plain, normalise(title))
    return 0.6 * alike**4 + 0.3 * (alike == 1) + 0.1 * (title == typed)


@cython.cfunc
def _add_shared_subject(
    view: View, best: Shortlist, reading: Reading, weight: f32, gains: OutF32s
) -> i64:
    """A short text may answer a question in other words, but then it resembles the best matches.
    A long one has the words somewhere, and resembles its neighbours whatever is asked."""
    rows: I32s = best.rows
    ranks: I32s = best.ranks
    relevance: F32s = best.relevance
    shortness: OutF32s = zero_f32s(len(rows))
    examples: Top = Top(_EXAMPLES)
    short = []
    at: i64
    for at in range(len(rows)):
        examples.offer(relevance[at], ranks[at], at)
        length: f32 = reading.word_count(at)
        if length < _LONG_TEXT:
            shortness[at] = min(_SHORT_TEXT / (length + 1), 1)
            short.append(at)
    examples.sort()
    most: f32 = examples.entries[0].score
    if len(short) < 2 or not most:
        return 0
    total: f32 = 0
    place: i64
    for place in range(examples.count):
        total += (examples.entries[place].score / most) ** 4
    shares: OutF32s = zero_f32s(len(short))
    has_examples: cython.bint = False
    for place in range(examples.count):
        at = examples.entries[place].item
        if shortness[at]:
            shares[short.index(at)] = (relevance[at] / most) ** 4 * most / total * shortness[at]
            has_examples = True
    if has_examples:
        short_rows = np.array([rows[at] for at in short], np.int32)
        likeness: F32s = likeness_to_others(view.words, short_rows, shares)
        for place, at in enumerate(short):
            gains[4 * at + _SUBJECT] = weight * likeness[place] * shortness[at]
    return 0
