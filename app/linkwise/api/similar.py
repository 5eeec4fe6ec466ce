"""Nearest documents."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import (
    DraftFields,
    ModelOption,
    QueryBody,
    RankingOptions,
    ShownFields,
    the_one,
)
from linkwise.api.query_routes import QueryRoute
from linkwise.errors import InvalidInputError
from linkwise.ids import DocumentId, DocumentIds
from linkwise.services.backend import Backend
from linkwise.services.queries.drafts import Draft
from linkwise.services.queries.ranked import Ranking
from linkwise.services.queries.similar import Examples, similar

router = APIRouter(tags=["Queries"], route_class=QueryRoute)

MAX_EXAMPLES = 100


class SimilarOptions(ShownFields, RankingOptions):
    model: ModelOption = "auto"
    include_linked: bool = Field(True, description="False hides documents linked either way")


class SimilarQuery(QueryBody, DraftFields, SimilarOptions):  # type: ignore[misc]
    """One of: `id`; an unsaved `title`, `text` and `links`; `positive` and `negative`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"text": "Promote the standby", "filter": {"team": "infra"}, "limit": 5}]
        }
    )

    id: DocumentId | None = None
    positive: DocumentIds | None = Field(None, min_length=1, max_length=MAX_EXAMPLES)
    negative: DocumentIds | None = Field(None, max_length=MAX_EXAMPLES)


@router.get("/similar/{id:path}", response_model=Ranking)
def similar_to_document(
    backend: CurrentBackend,
    collection: CollectionName,
    id: DocumentId,
    options: Annotated[SimilarOptions, Query()],
) -> bytes:
    """The documents nearest to a stored one.

    A named model ranks by the cosine of its vectors alone. `auto` blends vectors and words.
    """
    return _answer(backend, collection, id, options)


@router.post("/similar", response_model=Ranking)
def similar_to_query(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[SimilarOptions, Query()],
    body: SimilarQuery,
) -> bytes:
    """The documents nearest to a stored one, to an unsaved text, or to some examples.

    With examples, it looks near the mean of `positive`, less half the mean of `negative`.
    """
    if body.negative and not body.positive:
        raise InvalidInputError("negative: needs at least one `positive` example beside it")
    examples = Examples(body.positive, body.negative or ()) if body.positive else None
    subject = the_one(id=body.id, text=body.draft(), positive=examples)
    return _answer(backend, collection, subject, options)


def _answer(
    backend: Backend, collection: str, subject: str | Draft | Examples, options: SimilarOptions
) -> bytes:
    page = options.page(backend)
    return orjson.dumps(
        similar(
            backend,
            collection,
            subject,
            page,
            model=options.model,
            include_linked=options.include_linked,
        )
    )
