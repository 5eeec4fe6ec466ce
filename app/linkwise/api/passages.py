"""Passages."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import FilterText, QueryBody, ShownFields, read_fields, read_filter
from linkwise.api.query_routes import QueryRoute
from linkwise.api.search import WordOptions
from linkwise.errors import InvalidInputError
from linkwise.ranking.pages import FIRST_TIER
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Text
from linkwise.services.queries.passages import Passages, find_passages
from linkwise.services.queries.ranked import ResultPage
from linkwise.services.queries.search_start import Wording

router = APIRouter(tags=["Queries"], route_class=QueryRoute)


class PassageOptions(ShownFields, WordOptions):
    q: Text | None = Field(
        None, description="A question, or the words to look for", examples=["restore a backup"]
    )
    limit: int = Field(5, ge=1, le=1000)
    per_document: int = Field(3, ge=1, le=1000, description="The most passages of one document")
    filter: FilterText = None

    @property
    def is_quick(self) -> bool:
        return self.is_plain and self.limit <= FIRST_TIER


class PassageQuery(QueryBody, PassageOptions):  # type: ignore[misc]
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"q": "How do I restore a backup?", "limit": 3}]}
    )


@router.get("/passages", response_model=Passages)
def search_passages(
    backend: CurrentBackend, collection: CollectionName, options: Annotated[PassageOptions, Query()]
) -> bytes:
    """The passages that answer a query best, whole, each with its page and its headings."""
    return _answer(backend, collection, options)


@router.post("/passages", response_model=Passages)
def search_passages_by_body(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[PassageOptions, Query()],
    body: PassageQuery | None = None,
) -> bytes:
    """The same, with room for a long query or filter."""
    return _answer(backend, collection, options)


def _answer(backend: Backend, collection: str, options: PassageOptions) -> bytes:
    if not (options.q and options.q.strip()):
        raise InvalidInputError("q: needs some words to look for")
    wording = Wording(options.q, options.typos, options.match, options.alpha, is_logged=options.log)
    filter, fields = read_filter(options.filter, backend), read_fields(options.fields)
    page = ResultPage(options.limit, filter=filter, fields=fields)
    return orjson.dumps(find_passages(backend, collection, wording, page, options.per_document))
