"""One score for each document that matches a search by its words.

The index gives every match its relevance and naming. The best are then read more closely. No
signal is negative, so those that are not read stay below. benchmarks/search weighs each signal.
"""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from linkwise.arrays import Floats, Ints
from linkwise.index.view import View
from linkwise.index.words import Occurrences, WordMatch
from linkwise.text.analyser import fold

CLOSELY_READ = 30
_NAMED_FROM = 0.05
_QUESTION_WORDS = 5
_EXAMPLES = 5


class Weights(NamedTuple):
    naming: float = 0.8
    title: float = 1
    nearness: float = 0.2
    links: float = 0.4
    subject: float = 1


DEFAULT_WEIGHTS = Weights()


def word_scores(view: View, match: WordMatch, weights: Weights) -> Floats:
    """For `match.rows`."""
    naming = match.naming
    scores: Floats = match.relevance + naming * (naming * 0.6 + 0.4) * weights.naming
    if len(scores) > CLOSELY_READ:
        # Ties go by id, so that the order in which documents were written makes no difference.
        places = (scores >= np.partition(scores, -CLOSELY_READ)[-CLOSELY_READ]).nonzero()[0]
        if len(places) > CLOSELY_READ:
            places = places[view.catalogue.order(match.rows[places], scores[places])[:CLOSELY_READ]]
    elif len(places := np.arange(len(scores))) == 0:
        return scores
    rows, relevance, naming = match.rows[places], match.relevance[places], naming[places]
    gains = weights.title * _title_likeness(view, match.query.text, rows, naming)
    gains += weights.links * _link_support(view, match, rows)
    if match.known_words > 1 and weights.nearness:
        gains += weights.nearness * Occurrences(match, rows).nearness()
    if match.known_words >= _QUESTION_WORDS and weights.subject and naming.max() < 0.5:
        gains += weights.subject * _shared_subject(view, rows, relevance)
    scores[places] += gains
    return scores


def _title_likeness(view: View, text: str, rows: Ints, naming: Floats) -> Floats:
    """Terms drop order, endings and punctuation, so `C` and `C++` name the same pages. Letters
    tell them apart; case and accents decide between titles that differ in nothing else."""
    likeness = np.zeros(len(rows), np.float32)
    typed = "".join(text.replace('"', "").split())
    folded = fold(typed)
    for place, (row, named) in enumerate(zip(rows.tolist(), naming.tolist(), strict=True)):
        if named > _NAMED_FROM:
            title = "".join(view.catalogue.title(row).split())
            alike = Indel.normalized_similarity(folded, fold(title))
            likeness[place] = named**0.25 * (
                0.6 * alike**4 + 0.3 * (alike == 1) + 0.1 * (title == typed)
            )
    return likeness


def _link_support(view: View, match: WordMatch, rows: Ints) -> Floats:
    """The pages that use a term link to the one that defines it. Hidden pages lend nothing."""
    owners, sources = view.graph.incoming.gather(rows)
    if not len(sources):
        return np.zeros(len(rows), np.float32)
    admitted = match.scope.mask.take(sources) if match.scope.is_filtered else None
    relevance = np.zeros(view.catalogue.size, np.float32)
    relevance[match.rows] = match.relevance
    best = match.relevance.max()
    support = np.bincount(owners, (relevance.take(sources) / best) ** 2, len(rows))
    links = np.bincount(owners, admitted, len(rows))
    return np.asarray(support / (support + links + 2) * (1.5 * best), np.float32)


def _shared_subject(view: View, rows: Ints, relevance: Floats) -> Floats:
    """The answers to a question resemble one another: TF-IDF cosine with the best few others."""
    words = view.words
    examples = np.zeros(len(rows), np.float32)
    first = view.catalogue.order(rows, relevance)[:_EXAMPLES]
    examples[first] = (relevance[first] / relevance[first[0]]) ** 4
    examples *= relevance[first[0]] / examples.sum()
    owners, terms, frequencies = words.entries(rows, "terms", "frequencies")
    values = frequencies * words.idf.take(terms) * words.sizes(rows)[1].take(owners)
    lent = values * examples.take(owners)
    others = np.bincount(terms, lent).take(terms) - lent
    return np.bincount(owners, values * others.clip(0), len(rows)).astype(np.float32)
