"""Rank the passages of a search's best documents."""

from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.ranking.search.scoring import Search
from linkwise.ranking.search.signals import closely_read

_PAGE = 0.3  # beside a passage's own score, the weight of its page's


class RankedPassage(NamedTuple):
    row: int
    number: int
    """Within its document."""
    score: float


def best_passages(search: Search, count: int, per_document: int) -> list[RankedPassage]:
    """Best first; ties by the documents' order, and then by their place in the text."""
    rows = search.first(max(count, closely_read(search.words))).rows
    if not len(rows):
        return []
    reading, places = search.reading_of(rows)
    found = []
    pages = search.word_scores(rows).tolist()
    for row, place, page in zip(rows.tolist(), places, pages, strict=True):
        own, is_held = reading.passage_scores(place)
        scores = (search.boosted(row, own) + _PAGE * page) / (1 + _PAGE)
        numbers = is_held.nonzero()[0]
        if search.space:
            scores = search.fused(row, scores, _cosines(search, row, scores))
            numbers = np.arange(len(own)) if search.by_passage else numbers
        if not len(numbers):  # it matched by a name alone
            numbers = np.array([reading.opening(place)])
        best = numbers[(-scores[numbers]).argsort(kind="stable")[:per_document]]
        found += [RankedPassage(row, number, scores.item(number)) for number in best.tolist()]
    return sorted(found, key=lambda passage: -passage.score)[:count]


def _cosines(search: Search, row: int, words: Floats) -> Floats:
    """By passage: of the encoder's passage that holds its middle, or else of the whole page."""
    assert search.space and search.view.search
    space, rows = search.view.spaces[search.space], np.array([row])
    if not space.placed[row]:
        return words.clip(max=1)
    if (by_passage := search.by_passage) is None:
        return space.scores(search.vector, rows).repeat(len(words))
    starts: Ints = search.view.search.passage_starts(row)
    middles = starts + np.diff(starts, append=starts[-1]) // 2
    return by_passage.cosines_at(search.vector, row, middles)
