"""Search."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import ConfigDict, Field, FiniteFloat, field_validator
from starlette.types import Receive, Scope, Send

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.fields import FieldLists, FieldOptions
from linkwise.api.hot_route import HotRoute
from linkwise.api.options import ModelOption, QueryBody, RankingOptions, merged
from linkwise.errors import InvalidInputError
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Text
from linkwise.services.queries.search import SearchResults, search
from linkwise.text.search_query import QUOTES, READ_CHARACTERS

router = APIRouter(tags=["Queries"], route_class=HotRoute)

_Q_HELP = (
    "The words to look for. Those in double quotes must stand side by side. "
    "With none, `filter`, `sort` or `facets` browses"
)
_UNQUOTED = dict.fromkeys(map(ord, QUOTES), " ")
_QUICK_CHARACTERS = 200


class SearchOptions(FieldOptions, RankingOptions):
    q: Text | None = Field(None, description=_Q_HELP, examples=["restore a backup"])
    model: ModelOption = "auto"
    alpha: FiniteFloat | None = Field(
        None, ge=0, le=1, description="From 0 (words alone) to 1 (vectors alone)"
    )
    typos: bool = Field(True, description="A rare or unknown word also matches near spellings")
    prefix: bool = Field(False, description="The last word may be unfinished")
    exclude: Text = Field(
        "", max_length=READ_CHARACTERS, description="Words that a result must not hold"
    )

    @property
    def is_quick(self) -> bool:
        """Phrases are looked for in the texts themselves."""
        q = self.q or ""
        is_plain = len(q) <= _QUICK_CHARACTERS and QUOTES.isdisjoint(q) and not self.exclude
        return is_plain and super().is_quick


class SearchQuery(QueryBody, FieldLists, SearchOptions):  # type: ignore[misc]
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"q": "restore a backup", "filter": {"team": "infra"}, "limit": 5}]
        }
    )

    @field_validator("exclude", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _join_phrases(cls, given: object) -> object:
        """Each element of an array is a word or a phrase."""
        if isinstance(given, list) and all(isinstance(phrase, str) for phrase in given):
            return " ".join(f'"{phrase.translate(_UNQUOTED)}"' for phrase in given)
        return given


class _CountedReply(Response):
    """It counts itself in the server's metrics as it is sent."""

    def __init__(self, collection: str, results: SearchResults) -> None:
        super().__init__(orjson.dumps(results), media_type="application/json")
        self._collection, self._has_match = collection, results.total > 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["app"].state.metrics.count_search(self._collection, has_match=self._has_match)
        await super().__call__(scope, receive, send)


@router.get("/search", response_model=SearchResults)
def search_documents(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[SearchOptions, Query()],
) -> Response:
    """The documents that match a query best, by words, links and vectors, each with a snippet."""
    return _answer(backend, collection, options)


@router.post("/search", response_model=SearchResults)
def search_by_body(
    backend: CurrentBackend,
    collection: CollectionName,
    request: Request,
    options: Annotated[SearchOptions, Query()],
    body: SearchQuery | None = None,
) -> Response:
    """The same, with room for a long query or filter."""
    return _answer(backend, collection, merged(request, options, body) if body else options)


def _answer(backend: Backend, collection: str, options: SearchOptions) -> Response:
    q, by_fields = options.q or "", options.by_fields()
    if not (q.strip() or options.filter is not None or by_fields.sort or by_fields.facets):
        raise InvalidInputError(
            "q: a search needs some words to look for, or `filter`, `sort` or `facets` to browse by"
        )
    page = options.page(backend)
    return _CountedReply(
        collection,
        search(
            backend,
            collection,
            q,
            page,
            model=options.model,
            alpha=options.alpha,
            typos=options.typos,
            prefix=options.prefix,
            exclude=options.exclude,
            by_fields=by_fields,
        ),
    )
