"""An Adjacent-Encoder's topics, their words and their documents."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from linkwise.arrays import Floats
from linkwise.errors import ConflictError, InvalidInputError, NotFoundError
from linkwise.models.registry import TOPIC_MODELS
from linkwise.models.version import Version
from linkwise.ranking.pages import rank_all
from linkwise.services.backend import Backend
from linkwise.services.queries.ranked import AUTO, Provenance, Ranking, ResultPage, hits, trained

_TOPICS_OF_A_DOCUMENT = 5
_WORDS_FOR_A_LABEL = 3

TopicWords = Annotated[
    list[str], Field(description="Strongest first", examples=[["backup", "restore"]])
]
TopicLabel = Annotated[
    str, Field(description="A few words to know it by", examples=["base backup, WAL archiving"])
]


@dataclass
class Topic:
    topic: Annotated[int, Field(description="Counted from 0, within one version", examples=[3])]
    label: TopicLabel
    words: TopicWords
    coherence: Annotated[
        float,
        Field(
            description="Mean NPMI of its words in this collection, from -1 to 1", examples=[0.2]
        ),
    ]


@dataclass
class Topics(Provenance):
    results: list[Topic]


@dataclass
class TopicDocuments(Ranking, Topic):
    """A `score` is the document's weight on the topic, from -1 to 1."""


@dataclass
class DocumentTopic:
    topic: int
    weight: Annotated[float, Field(description="From 0 to 1")]
    label: TopicLabel
    words: TopicWords


def topic_model(version: Version, model: str) -> str:
    if model == AUTO:
        if found := next((name for name in TOPIC_MODELS if name in version.models), None):
            return found
        raise ConflictError(
            f"This version has no topics: name {' or '.join(TOPIC_MODELS)} in POST /train",
            code="model_not_ready",
        )
    if model not in TOPIC_MODELS:
        raise InvalidInputError(f"model: {model} has no topics; use {' or '.join(TOPIC_MODELS)}")
    return trained(version, model)[1]


def list_topics(backend: Backend, collection: str, model: str) -> Topics:
    live = backend.views.current(collection)
    version, _ = trained(live.view.version, AUTO)
    model = topic_model(version, model)
    topics = [_topic(version, model, number) for number in range(len(version.coherence[model]))]
    return Topics(model, live.version, live.pending, topics)


def topic_documents(
    backend: Backend, collection: str, number: int, page: ResultPage, model: str
) -> TopicDocuments:
    live = backend.views.current(collection)
    view = live.view
    version, _ = trained(view.version, AUTO)
    model = topic_model(version, model)
    if number >= (count := len(version.coherence[model])):
        raise NotFoundError(
            f"There is no topic {number}: they run from 0 to {count - 1}", code="topic_not_found"
        )
    assert view.placement is not None
    rows = (view.select(page.filter).mask & view.spaces[model].placed).nonzero()[0]
    weights = view.placement.coordinates(model, number)[rows]
    ranked = page.cut(rank_all(rows, weights, view.catalogue, page.end))
    return TopicDocuments(
        **vars(_topic(version, model, number)),
        **vars(Ranking(model, live.version, live.pending, hits(live, ranked))),
    )


def strongest_topics(version: Version, model: str, vector: Floats) -> list[DocumentTopic]:
    weights = vector[: len(version.coherence[model])]
    strongest = np.argsort(-weights, kind="stable")[:_TOPICS_OF_A_DOCUMENT].tolist()
    topics = (_topic(version, model, number) for number in strongest if weights[number] > 0)
    return [DocumentTopic(t.topic, float(weights[t.topic]), t.label, t.words) for t in topics]


def _topic(version: Version, model: str, number: int) -> Topic:
    words = [version.words[column] for column in version.topic_words[model][number].tolist()]
    labels = version.topic_labels.get(model)
    label = (labels[number] if labels else "") or ", ".join(words[:_WORDS_FOR_A_LABEL])
    return Topic(number, label, words, float(version.coherence[model][number]))
