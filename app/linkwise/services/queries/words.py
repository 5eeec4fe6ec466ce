"""Nearest words: by the thesaurus, or in the space that a model's words and documents share."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from linkwise.arrays import Floats, Ints, Mask, unit_rows
from linkwise.arrays.strings import StringIndex, Strings
from linkwise.errors import NotFoundError
from linkwise.index.filters import Filter
from linkwise.index.selection import best
from linkwise.index.view import View
from linkwise.models.registry import ENCODED
from linkwise.models.thesaurus import Thesaurus
from linkwise.models.version import Version
from linkwise.ranking.keywords import group_weights, word_scores
from linkwise.ranking.pages import Ranked
from linkwise.ranking.query import Query
from linkwise.services.backend import Backend
from linkwise.services.queries.drafts import Draft
from linkwise.services.queries.encoded import encode, encoded_space, vector_of
from linkwise.services.queries.ranked import AUTO, Provenance, ResultPage, trained
from linkwise.services.queries.subjects import query_about
from linkwise.text.wordlike import is_wordlike
from linkwise.validation import shorten

_CENTROID_SAMPLE = 20_000
_NEAREST_PAGES, _ENCODED_WORDS = 10, 128


@dataclass(frozen=True)
class Word:
    written: str


@dataclass
class WordHit:
    word: Annotated[str, Field(description="As it is most often written", examples=["restore"])]
    score: Annotated[
        float, Field(description="Cosine. With `auto`, a rare word's is shrunk", examples=[0.74])
    ]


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
    """The words nearest to a word, a document's id, a text, or the filter of a group."""
    live = backend.views.current(collection)
    about = query_about(backend, live, subject) if isinstance(subject, str | Draft) else subject
    model, results = nearest_in(live.view, about, page, model)
    return NearestWords(model, live.version, live.pending, results)


def nearest_in(
    view: View, subject: Word | Query | Filter, page: ResultPage, model: str
) -> tuple[str, list[WordHit]]:
    """The name of the model that answered, and the nearest words."""
    words: Strings | list[str]
    if model in ENCODED:
        name, (words, scores, eligible) = model, _by_encoder(view, model, subject)
    elif model == AUTO and view.version and view.version.thesaurus:
        name, words = AUTO, view.version.thesaurus.words
        scores, eligible = _by_thesaurus(view, view.version.thesaurus, subject)
    else:
        version, name = trained(view.version, model)
        words = version.words
        scores, eligible = _by_model(view, version, name, subject)
    columns: Ints = eligible.nonzero()[0]
    columns, scores = best(columns, scores[columns], page.end)
    order = np.argsort(-scores, kind="stable")
    columns, scores = page.cut(Ranked(columns[order], scores[order]))
    pairs = zip(columns.tolist(), scores.tolist(), strict=True)
    return name, [WordHit(words[column], score) for column, score in pairs]


def _by_thesaurus(
    view: View, thesaurus: Thesaurus, subject: Word | Query | Filter
) -> tuple[Floats, Mask]:
    if isinstance(subject, Word):
        entry = _number(view, thesaurus.terms, subject, "This version")
        scores = thesaurus.likeness(thesaurus.vectors[entry])
        eligible = thesaurus.readable & thesaurus.vectors[entry].any()
        eligible[entry] = False
        return scores, eligible
    if isinstance(subject, Query):
        terms, weights = subject.bag.terms, subject.bag.weights
    else:
        terms, weights = group_weights(view.words, view.select(subject).rows)
    if (found := word_scores(thesaurus, view.words, terms, weights)) is not None:
        return found, thesaurus.readable
    if isinstance(subject, Query) and len(subject.neighbours):  # it is known by its links alone
        found = word_scores(thesaurus, view.words, *group_weights(view.words, subject.neighbours))
    return (thesaurus.trust if found is None else found), thesaurus.readable & (found is not None)


def _by_model(
    view: View, version: Version, model: str, subject: Word | Query | Filter
) -> tuple[Floats, Mask]:
    vectors, lengths = version.models[model].word_vectors, version.word_lengths[model]
    eligible = (lengths > 0) & version.wordlike
    if isinstance(subject, Word):
        column = _number(view, version.vocabulary.terms.frozen, subject, model, lengths > 0)
        target, eligible[column] = unit_rows(vectors[column]), False
    elif isinstance(subject, Query):
        target = subject.vector(model)
    else:
        target = _centroid(view, subject, model)
    return ((vectors @ target) / (lengths + (lengths == 0))).clip(-1, 1), eligible & target.any()


def _by_encoder(
    view: View, model: str, subject: Word | Query | Filter
) -> tuple[list[str], Floats, Mask]:
    """The encoder has no list of words, so it is given the telling ones of the nearest pages."""
    space, lexicon = encoded_space(view, model), view.words.lexicon
    if isinstance(subject, Word):
        target = encode(space, [("", subject.written)], is_query=True)[0]
    elif isinstance(subject, Query):
        target = vector_of(subject, model)
    else:
        target = _centroid(view, subject, model)
    pages = space.nearest(target, view.everything, _NEAREST_PAGES)
    terms, weights = best(*group_weights(view.words, pages), _ENCODED_WORDS)
    if isinstance(subject, Word):
        weights[np.isin(terms, view.words.read("", subject.written).terms)] = 0
    written = lexicon.usual_forms(terms[weights > 0])
    words = [word for word in written if is_wordlike(word, lexicon.analyser)]
    vectors = encode(space, [("", word) for word in words], is_query=True)
    return words, (vectors @ target).clip(-1, 1), np.asarray(vectors.any(axis=1))


def _number(
    view: View, terms: StringIndex, word: Word, knower: str, known: Mask | None = None
) -> int:
    read = view.words.lexicon.analyser.content_terms(word.written)
    number = terms.find(read[0]) if len(read) == 1 else -1
    if number < 0 or (known is not None and not known[number]):
        raise NotFoundError(
            f"{knower} does not know the word {shorten(word.written)!r}. Stop words are left out, "
            "as may be very rare, very common or new ones; for several words, use text=",
            code="word_not_found",
        )
    return number


def _centroid(view: View, group: Filter, model: str) -> Floats:
    rows = view.select(group).rows
    return unit_rows(
        view.spaces[model].vectors(rows[:: len(rows) // _CENTROID_SAMPLE + 1]).sum(axis=0)
    )
