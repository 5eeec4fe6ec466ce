"""Link suggestions."""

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
from linkwise.ids import DocumentId
from linkwise.services.backend import Backend
from linkwise.services.cursors import After
from linkwise.services.queries.drafts import Draft
from linkwise.services.queries.missing_links import CollectionSuggestions, collection_suggestions
from linkwise.services.queries.suggest import Direction, Suggestions, suggest_links

router = APIRouter(tags=["Queries"], route_class=QueryRoute)

_OPTIONS_OF_ONE_DOCUMENT = ("model", "direction", "include_linked")
_OPTIONS_OF_ANY_LIST = ("include_backlinks", "explain")


class SuggestOptions(ShownFields, RankingOptions):
    id: DocumentId | None = Field(None, description="A stored document")
    model: ModelOption = "auto"
    direction: Direction = Field("out", description="`in` asks who should link to the document")
    include_linked: bool = Field(False, description="True keeps documents linked either way")
    include_backlinks: bool = Field(
        False, description="True keeps documents that are linked only the other way"
    )
    explain: bool = Field(False, description="Adds `evidence`, `anchor` and `sentence`")

    @property
    def is_quick(self) -> bool:
        return super().is_quick and self.id is not None and not self.explain


class StoredSuggestOptions(SuggestOptions):
    after: After = None


class SuggestQuery(QueryBody, DraftFields, SuggestOptions):  # type: ignore[misc]
    """Either `id`, or an unsaved `title`, `text` and `links`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"title": "Failover", "text": "Check the backups first.", "explain": True}]
        }
    )


@router.get("/suggest-links", response_model=Suggestions | CollectionSuggestions)
def suggest_stored_links(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[StoredSuggestOptions, Query()],
) -> bytes:
    """The links that a document lacks. Without `id`, the whole collection's best missing links.

    That list holds each document's five best, for a sample of at most 50,000 documents. An edited
    document is left out until the worker makes it again. Verdicts shorten it, so page with `after`.
    """
    if options.id is not None:
        if options.after:
            raise InvalidInputError("after: applies to the collection's list, so it takes no `id`")
        return _answer(backend, collection, options.id, options)
    for name in _OPTIONS_OF_ONE_DOCUMENT:
        if getattr(options, name) != SuggestOptions.model_fields[name].default:
            raise InvalidInputError(f"{name}: applies to one document, so it needs `id`")
    choices = {name: getattr(options, name) for name in ("after", *_OPTIONS_OF_ANY_LIST)}
    return orjson.dumps(
        collection_suggestions(backend, collection, options.page(backend), **choices)
    )


@router.post("/suggest-links", response_model=Suggestions)
def suggest_draft_links(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[SuggestOptions, Query()],
    body: SuggestQuery,
) -> bytes:
    """The links that an unsaved draft, or a stored document, lacks."""
    return _answer(backend, collection, the_one(id=options.id, text=body.draft()), options)


def _answer(
    backend: Backend, collection: str, subject: str | Draft, options: SuggestOptions
) -> bytes:
    choices = {
        name: getattr(options, name) for name in _OPTIONS_OF_ONE_DOCUMENT + _OPTIONS_OF_ANY_LIST
    }
    return orjson.dumps(
        suggest_links(backend, collection, subject, options.page(backend), **choices)
    )
