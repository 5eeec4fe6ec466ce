"""Does each model's cosine, alone, find hidden links as well as TF-IDF's?"""

from collections.abc import Iterator, Sequence
from itertools import starmap

import numpy as np

from benchmarks.corpora import Document
from benchmarks.insights.trained import Collections
from benchmarks.quality.exam import TOP, Question, recall, set_exam
from benchmarks.tables import print_table
from linkwise.index.selection import best
from linkwise.index.view import View
from linkwise.ranking.pages import rank
from linkwise.ranking.query import DraftQuery, Query, StoredQuery
from linkwise.ranking.similar.blend import WORDS, by_vector, by_weights
from linkwise.ranking.suggest.features import subject_cosines

_MODELS = ("geld", "adjenc-x")
_QUERIES, _MOST_EXAMS = 500, 8
"""A small collection is examined several times, towards that many queries."""


def _rankings(view: View, question: Question) -> Iterator[list[str]]:
    """By words, by each model, and by each without its prominence."""
    row = None if question.id is None else view.catalogue.row(question.id)
    query: Query = (
        DraftQuery.of_text(view, question.draft["title"], question.draft["text"])
        if row is None
        else StoredQuery(view, row)
    )
    selection = view.everything.without(query.own_rows, query.neighbours)
    spaces = [(view.spaces[model], query.vector(model)) for model in _MODELS]
    for scorer in (by_weights(query, {WORDS: 1}), *starmap(by_vector, spaces)):
        yield [*map(view.catalogue.id, rank(scorer, selection, view.catalogue, TOP).rows.tolist())]
    for space, vector in spaces:
        cosines = subject_cosines(vector, space.base_vectors, True)[selection.rows]
        yield [*map(view.catalogue.id, best(selection.rows, cosines, TOP)[0].tolist())]


def _exams(collections: Collections, corpus: Sequence[Document]) -> Iterator[list[list[float]]]:
    """For each exam and task, each method's recall."""
    asked = 0
    for seed in range(_MOST_EXAMS):
        exam = set_exam(corpus, seed)
        view = collections.fit(exam.documents)
        yield [
            [recall(task, own) for own in zip(*(_rankings(view, q) for q in task), strict=True)]
            for task in exam.tasks
        ]
        if (asked := asked + sum(map(len, exam.tasks))) >= _QUERIES:
            return


def report(collections: Collections) -> None:
    def row(name: str) -> list[str]:
        found = np.mean([*_exams(collections, collections.documents(name))], axis=0).round(3).T
        cells = (
            " / ".join(
                f"**{ours:.3f}**" if ours < words else f"{ours:.3f}"
                for ours, words in zip(method, found[0], strict=True)
            )
            for method in found
        )
        return [f"`{name}`", *cells]

    header = [
        "Collection",
        "TF-IDF",
        *(f"`{m}`{end}" for end in ("", ", subject") for m in _MODELS),
    ]
    print_table("Recall@10, as stored document / unseen text", header, map(row, collections.names))
