"""Are nearest words told apart, and do a page's words find it again?"""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from benchmarks.insights.trained import Collections
from benchmarks.tables import print_table
from linkwise.errors import NotFoundError
from linkwise.index.view import View
from linkwise.ranking.query import Query, StoredQuery
from linkwise.ranking.search.scoring import Search
from linkwise.services.queries.ranked import ResultPage
from linkwise.services.queries.words import Word, WordHit, nearest_in
from linkwise.text.search_query import parse_query

_MOST_PAGES = 300
_COMMON_WORDS = 300


def nearest(view: View, subject: Word | Query, model: str) -> list[WordHit]:
    try:
        return nearest_in(view, subject, ResultPage(), model)[1]
    except NotFoundError:
        return []


def _are_distinct(hits: Sequence[WordHit]) -> bool:
    return len({round(hit.score, 6) for hit in hits}) == 10


def _find_again(view: View, row: int, words: Sequence[str]) -> bool:
    if not words:
        return False
    assert view.search
    query = parse_query(" ".join(words), view.search.analyser)
    return row in Search(view, query, view.everything).first(3).rows


def _cells(view: View, model: str) -> Iterator[float]:
    words = view.words
    rows = np.random.default_rng(0).permutation(view.everything.rows)[:_MOST_PAGES].tolist()
    of_pages = {row: nearest(view, StoredQuery(view, row), model) for row in rows}
    common = np.argsort(-words.own_counts * (words.idf > 0), kind="stable")[:_COMMON_WORDS]
    yield fmean(map(_are_distinct, of_pages.values()))
    yield fmean(
        _are_distinct(nearest(view, Word(word), model))
        for word in words.lexicon.usual_forms(common)
    )
    found = {r: _find_again(view, r, [hit.word for hit in hits]) for r, hits in of_pages.items()}
    yield fmean(found.values())
    yield fmean(found[row] for row in rows if np.count_nonzero(words.bag(row).weights) >= 10)


def report(collections: Collections) -> None:
    def row(name: str) -> list[str]:
        cells = zip(*(_cells(collections.view(name), m) for m in ("auto", "geld")), strict=True)
        return [f"`{name}`", *(f"{ours:.0%} / {geld:.0%}" for ours, geld in cells)]

    header = ["Collection", "Distinct: pages", "Common words", "Found again", "Without stubs"]
    print_table("Nearest words, by `auto` / by `geld`", header, map(row, collections.names))
