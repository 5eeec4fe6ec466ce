"""What the models say about a collection: words, variance, topics and its map."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import (
    FilterText,
    ModelOption,
    RankingOptions,
    json_reply,
    read_filter,
    the_one,
)
from linkwise.ids import DocumentId
from linkwise.services.documents.inputs import Text
from linkwise.services.queries import topics, variance, words
from linkwise.services.queries.drafts import Draft
from linkwise.services.queries.map import Map, map_of
from linkwise.services.queries.ranked import Ranking

router = APIRouter(tags=["Insights"])


class WordOptions(RankingOptions):
    word: Text | None = Field(None, examples=["backup"])
    id: DocumentId | None = None
    text: Text | None = None
    model: ModelOption = "auto"


class VarianceModel(BaseModel):
    model: variance.VarianceModel = Field("auto", description="Only GELD has a variance")


class VarianceOptions(VarianceModel, RankingOptions):
    order: Literal["desc", "asc"] = "desc"


class TopicModel(BaseModel):
    model: ModelOption = "auto"


class TopicOptions(TopicModel, RankingOptions):
    pass


class MapOptions(BaseModel):
    filter: FilterText = None
    include: Literal["metadata"] | None = None


@router.get("/words", response_model=words.NearestWords)
def nearest_words(
    backend: CurrentBackend, collection: CollectionName, options: Annotated[WordOptions, Query()]
) -> Response:
    """The words nearest to one of: a `word`, a document's `id`, a `text`, or a `filter`'s group.

    `auto` uses a thesaurus that each training learns, so it does not know newer words. A named
    `model` gives the plain cosine in that model's space.
    """
    page = options.page(backend)
    subject = the_one(
        word=None if options.word is None else words.Word(options.word),
        id=options.id,
        text=None if options.text is None else Draft(text=options.text),
        filter=page.filter,
    )
    return json_reply(words.nearest_words(backend, collection, subject, page, options.model))


@router.get("/variance", response_model=Ranking)
def rank_by_variance(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[VarianceOptions, Query()],
) -> Response:
    """Documents ranked by GELD's total variance, which is their `score`."""
    return json_reply(
        variance.rank_by_variance(
            backend, collection, options.page(backend), options.order, options.model
        )
    )


@router.get("/variance/{id:path}", response_model=variance.Variance)
def document_variance(
    backend: CurrentBackend,
    collection: CollectionName,
    id: DocumentId,
    options: Annotated[VarianceModel, Query()],
) -> Response:
    """How widely a document's words and links spread. `text` and `links` add up to `total`."""
    return json_reply(variance.document_variance(backend, collection, id, options.model))


@router.get("/topics", response_model=topics.Topics)
def list_topics(
    backend: CurrentBackend, collection: CollectionName, options: Annotated[TopicModel, Query()]
) -> Response:
    """Every topic of an Adjacent-Encoder, with its label and ten strongest words."""
    return json_reply(topics.list_topics(backend, collection, options.model))


@router.get("/topics/{n}", response_model=topics.TopicDocuments)
def topic_documents(
    backend: CurrentBackend,
    collection: CollectionName,
    n: Annotated[int, Path(ge=0)],
    options: Annotated[TopicOptions, Query()],
) -> Response:
    """One topic, with the documents that weigh most on it."""
    return json_reply(
        topics.topic_documents(backend, collection, n, options.page(backend), options.model)
    )


@router.get("/map", response_model=Map)
def read_map(
    backend: CurrentBackend, collection: CollectionName, options: Annotated[MapOptions, Query()]
) -> Response:
    """Documents in two dimensions, near those they resemble. Above 20,000, a sample."""
    condition = read_filter(options.filter, backend)
    return json_reply(map_of(backend, collection, condition, with_metadata=bool(options.include)))
