"""What the best matches of a search gain by being read more closely.

The index gives every match its relevance and naming. No gain is negative, so the matches that are
not read stay below those that are. benchmarks/search weighs each signal.
"""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import F32s, I32s, OutF32s, OutF32Table, f32, i64
from rapidfuzz.distance import Indel

from linkwise.arrays import Floats, Ints
from linkwise.arrays.top import first_by_score
from linkwise.index.search import Reading, WordMatch, unnumbered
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


def closely_read(match: WordMatch) -> int:
    """How many of the best matches. Passages reorder a question's far more than a name's."""
    return _READ_FOR_A_QUESTION if match.query.is_question else _READ


def gains_of(
    view: View, match: WordMatch, reading: Reading, read: Ints, weights: Weights
) -> Floats:
    """For the rows that were `read`: a line for each of `GAINS`, and a last for their sum."""
    rows: I32s = read
    passages: F32s = reading.best_scores
    signals: OutF32Table = match.scores.signals(read)
    gains = np.zeros((len(GAINS) + 1, len(rows)), np.float32)
    out: OutF32Table = gains
    best: f32 = 0
    most_named: f32 = 0
    at: i64
    for at in range(len(rows)):
        best, most_named = max(best, signals[2, at]), max(most_named, signals[3, at])
    if most_named > _NAMED_FROM:
        typed = "".join(match.query.text.replace('"', "").split())
        plain = normalise(typed)
        least: f32 = max(_NAMED_FROM, most_named / 4)
        for at in range(len(rows)):
            if signals[3, at] > least:
                likeness: f32 = _likeness(typed, plain, view.catalogue.title(rows[at]))
                out[1, at] = weights.title * signals[3, at] ** 0.25 * likeness
    if match.known_words >= _SUBJECT_WORDS and weights.subject and most_named < 0.5:
        _add_shared_subject(view, read, signals[2], weights.subject, out[3])
    support: F32s = match.support(read, best)
    by_passage: f32 = weights.passage
    by_links: f32 = weights.links
    for at in range(len(rows)):
        out[0, at], out[2, at] = by_passage * passages[at], by_links * support[at]
        out[4, at] = out[0, at] + out[1, at] + out[2, at] + out[3, at]
    return gains


@cython.cfunc
def _likeness(typed: str, plain: str, title: str) -> f32:
    """Roots drop order and endings, so `Protocol` and `Protocols` name the same pages. Letters tell
    them apart; case and accents decide between titles that differ in nothing else."""
    title = "".join((title if typed[:1].isdigit() else unnumbered(title)).split())
    alike: f32 = Indel.normalized_similarity(plain, normalise(title))
    return 0.6 * alike**4 + 0.3 * (alike == 1) + 0.1 * (title == typed)


@cython.cfunc
def _add_shared_subject(view: View, rows: Ints, relevance: F32s, weight: f32, out: OutF32s) -> i64:
    """A short text may answer a question in other words, but then it resembles the best matches.
    A long one has the words somewhere, and resembles its neighbours whatever is asked."""
    lengths: F32s = view.words.sizes(rows)[0]
    at: i64
    short = [at for at in range(len(lengths)) if lengths[at] < _LONG_TEXT]
    first = first_by_score(rows, relevance, view.catalogue.id_ranks, _EXAMPLES).tolist()
    best: f32 = relevance[first[0]]
    if len(short) < 2 or not best:
        return 0
    total: f32 = 0
    for at in first:
        total += (relevance[at] / best) ** 4
    shares = np.zeros(len(short), np.float32)
    examples: OutF32s = shares
    has_examples: cython.bint = False
    place: i64
    for place, at in enumerate(short):
        if at in first:
            examples[place] = (relevance[at] / best) ** 4 * best / total * _shortness(lengths[at])
            has_examples = True
    if has_examples:
        likeness: F32s = likeness_to_others(view.words, rows.take(short), shares)
        for place, at in enumerate(short):
            out[at] = weight * likeness[place] * _shortness(lengths[at])
    return 0


@cython.cfunc
def _shortness(length: f32) -> f32:
    shortness: f32 = min(_SHORT_TEXT / (length + 1), 1)
    return shortness
