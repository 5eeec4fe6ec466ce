"""Nearest words. Words and documents share each model's space."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from linkwise.arrays import Floats, Ints, unit_rows
from linkwise.errors import NotFoundError
from linkwise.index.filters import Filter
from linkwise.index.selection import best
from linkwise.index.view import View
from linkwise.models.version import Version
from linkwise.ranking.pages import Ranked
from linkwise.services.backend import Backend
from linkwise.services.queries.drafts import Draft
from linkwise.services.queries.ranked import Provenance, ResultPage, query_about, trained
from linkwise.validation import shorten

_CENTROID_SAMPLE = 20_000


@dataclass(frozen=True)
class Word:
    written: str


@dataclass
class WordHit:
    word: Annotated[str, Field(description="As it is most often written", examples=["restore"])]
    score: Annotated[float, Field(description="Cosine", examples=[0.74])]


@dataclass
class NearestWords(Provenance):
    results: list[WordHit]


def nearest_words(
    backend: Backend,
    collection: str,
    subject: Word | str | Draft | Filter,
    page: ResultPage,
    model: str,
) -> NearestWords:
    """`subject` is a word, a document's id, a text, or the filter of a group."""
    live = backend.views.current(collection)
    version, model = trained(live.view.version, model)
    vectors, lengths = version.models[model].word_vectors, version.word_lengths[model]
    eligible = lengths > 0
    if isinstance(subject, Word):
        column = _column(version, subject.written)
        if column < 0 or not eligible[column]:
            raise NotFoundError(
                f"{model} does not know the word {shorten(subject.written)!r}. Stop words and "
                "very rare or very common words are left out; for several words, use text=",
                code="word_not_found",
            )
        target, eligible[column] = unit_rows(vectors[column]), False
    elif isinstance(subject, str | Draft):
        target = query_about(backend, live, subject).vector(model)
    else:
        target = _centroid(live.view, subject, model)

    columns: Ints = (eligible & target.any()).nonzero()[0]
    cosines = ((vectors @ target)[columns] / lengths[columns]).clip(-1, 1)
    columns, cosines = best(columns, cosines, page.end)
    order = np.argsort(-cosines, kind="stable")
    columns, cosines = page.cut(Ranked(columns[order], cosines[order]))
    results = [
        WordHit(version.words[column], cosine)
        for column, cosine in zip(columns.tolist(), cosines.tolist(), strict=True)
    ]
    return NearestWords(model, live.version, live.pending, results)


def _column(version: Version, word: str) -> int:
    terms = version.analyser.content_terms(word)
    return version.vocabulary.terms.find(terms[0]) if len(terms) == 1 else -1


def _centroid(view: View, group: Filter, model: str) -> Floats:
    rows = view.select(group).rows
    return unit_rows(
        view.spaces[model].vectors(rows[:: len(rows) // _CENTROID_SAMPLE + 1]).sum(axis=0)
    )
