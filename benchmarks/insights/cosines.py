"""Does each model's cosine, alone, find hidden links as well as TF-IDF's?"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from benchmarks.corpora import Document
from benchmarks.insights.trained import Collections
from benchmarks.quality.exam import TOP, Question, recall, set_exam
from benchmarks.tables import print_table
from linkwise.index.view import View
from linkwise.ranking.pages import rank
from linkwise.ranking.query import DraftQuery, Query, StoredQuery
from linkwise.ranking.similar.blend import WORDS, by_vector, by_weights

_MODELS = ("geld", "adjenc-x")
_FORMS: dict[str, dict[str, Any]] = {
    "": {},
    ", no `prominence`": {"prominence": 0},
    ", `paper`": {"form": "paper"},
}
_QUERIES, _MOST_EXAMS = 600, 5
"""A small collection is examined several times, towards that many queries."""


def _ranking(view: View, question: Question, space: str) -> list[str]:
    row = None if question.id is None else view.catalogue.row(question.id)
    draft = question.draft
    query: Query = (
        DraftQuery.of_text(view, draft["title"], draft["text"])
        if row is None
        else StoredQuery(view, row)
    )
    if space == WORDS:
        scorer = by_weights(query, {WORDS: 1})
    else:
        scorer = by_vector(view.spaces[space], query.vector(space))
    selection = view.everything.without(query.own_rows, query.neighbours)
    return [*map(view.catalogue.id, rank(scorer, selection, view.catalogue, TOP).rows.tolist())]


def _exams(collections: Collections, corpus: Sequence[Document]) -> Iterator[list[list[float]]]:
    """For each exam and method: the recall of stored documents, and of unseen texts."""
    asked = 0
    for seed in range(_MOST_EXAMS):
        exam = set_exam(corpus, seed)
        views = [
            collections.train(exam.documents, **dict.fromkeys(_MODELS, settings))
            for settings in _FORMS.values()
        ]
        methods = [(views[0], WORDS), *((view, model) for view in views for model in _MODELS)]
        yield [
            [recall(task, (_ranking(view, q, space) for q in task)) for task in exam.tasks]
            for view, space in methods
        ]
        if (asked := asked + sum(map(len, exam.tasks))) >= _QUERIES:
            return


def report(collections: Collections) -> None:
    def row(name: str) -> list[str]:
        found = np.mean([*_exams(collections, collections.documents(name))], axis=0).round(3)
        cells = (
            " / ".join(
                f"**{ours:.3f}**" if ours < words else f"{ours:.3f}"
                for ours, words in zip(method, found[0], strict=True)
            )
            for method in found
        )
        return [f"`{name}`", *cells]

    header = ["Collection", "TF-IDF", *(f"`{m}`{form}" for form in _FORMS for m in _MODELS)]
    print_table("Recall@10, as stored document / unseen text", header, map(row, collections.names))
