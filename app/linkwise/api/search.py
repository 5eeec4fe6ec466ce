"""Search."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import ConfigDict, Field, FiniteFloat

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.hot_route import HotRoute
from linkwise.api.options import ModelOption, QueryBody, RankingOptions, json_reply, merged
from linkwise.errors import InvalidInputError
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Text
from linkwise.services.queries.search import SearchResults, search
from linkwise.text.search_query import QUOTES, READ_CHARACTERS

router = APIRouter(tags=["Queries"], route_class=HotRoute)

_Q_HELP = "The words to look for. Those in double quotes must stand side by side"
_QUICK_CHARACTERS = 200


class SearchOptions(RankingOptions):
    q: Text | None = Field(None, description=_Q_HELP)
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


class SearchParameters(SearchOptions):
    q: Text = Field(description=_Q_HELP, examples=["restore a backup"])


class SearchQuery(QueryBody, SearchOptions):  # type: ignore[misc]
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"q": "restore a backup", "filter": {"team": "infra"}, "limit": 5}]
        }
    )


@router.get("/search", response_model=SearchResults)
def search_documents(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[SearchParameters, Query()],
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
    if not options.q or options.q.isspace():
        raise InvalidInputError("q: a search needs some words to look for")
    page = options.page(backend)
    return json_reply(
        search(
            backend,
            collection,
            options.q,
            page,
            model=options.model,
            alpha=options.alpha,
            typos=options.typos,
            prefix=options.prefix,
            exclude=options.exclude,
        )
    )
