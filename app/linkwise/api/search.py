"""Search."""

from typing import Annotated, Literal

import orjson
from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, SkipValidation, field_validator

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.fields import FieldLists, FieldOptions
from linkwise.api.options import (
    ModelOption,
    QueryBody,
    RankingOptions,
    ShownFields,
    listed,
    read_boost_option,
)
from linkwise.api.permissions import check_collection, check_writer
from linkwise.api.query_routes import QueryRoute
from linkwise.errors import InvalidInputError
from linkwise.ids import is_collection_name
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Text
from linkwise.services.live.trials import on_trial
from linkwise.services.queries.search import Extras, SearchResults, search
from linkwise.services.queries.search_start import Wording
from linkwise.services.steering.inputs import BoostList, SearchSettings
from linkwise.text.search_query import QUOTES, READ_CHARACTERS

router = APIRouter(tags=["Queries"], route_class=QueryRoute)

_Q_HELP = (
    "The words to look for. Those in double quotes must stand side by side. "
    "With none, `filter`, `sort` or `facets` browses"
)
_UNQUOTED = dict.fromkeys(map(ord, QUOTES), " ")
_QUICK_CHARACTERS = 300


class WordOptions(BaseModel):
    """How `/search` and `/passages` read a query."""

    q: Text | None = Field(None, description=_Q_HELP, examples=["restore a backup"])
    alpha: FiniteFloat | None = Field(
        None, ge=0, le=1, description="From 0 (words alone) to 1 (vectors alone)"
    )
    typos: bool = Field(True, description="A rare or unknown word also matches near spellings")
    match: Literal["any", "all"] = Field(
        "any", description="`all`: a result must hold every word that is no stop word"
    )
    log: bool = Field(True, description="False keeps it out of the query log")

    @property
    def is_plain(self) -> bool:
        """A phrase of common words takes long to find."""
        return len(self.q or "") <= _QUICK_CHARACTERS and QUOTES.isdisjoint(self.q or "")


class SearchOptions(ShownFields, FieldOptions, WordOptions, RankingOptions):
    model: ModelOption = "auto"
    prefix: bool = Field(False, description="The last word may be unfinished")
    exclude: Text = Field(
        "", max_length=READ_CHARACTERS, description="Words that a result must not hold"
    )
    boosts: str | None = Field(
        None,
        description="JSON, in the place of the collection's boosts",
        examples=['[{"filter": {"version": "current"}, "factor": 2}]'],
    )
    collections: str | None = Field(
        None, description="Names, comma-separated, in the place of `collection`: one ranked list"
    )
    explain: bool = Field(False, description="Adds each result's `signals`")

    @property
    def is_quick(self) -> bool:
        return self.is_plain and not (self.exclude or self.collections) and super().is_quick


class SearchQuery(QueryBody, FieldLists, SearchOptions):  # type: ignore[misc]
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"q": "restore a backup", "filter": {"team": "infra"}, "limit": 5}]
        }
    )

    boosts: SkipValidation[BoostList] | None = Field(  # type: ignore[assignment]
        None, description="In the place of the collection's"
    )
    collections: str | list[str] | None = Field(None, description="In the place of `collection`")  # type: ignore[assignment]
    settings: SkipValidation[SearchSettings] | None = Field(
        None,
        description="A patch of the search settings, for this search alone. It needs a key that "
        "may write",
    )

    @field_validator("exclude", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _join_phrases(cls, given: object) -> object:
        """Each element of an array is a word or a phrase."""
        if isinstance(given, list) and all(isinstance(phrase, str) for phrase in given):
            return " ".join(f'"{phrase.translate(_UNQUOTED)}"' for phrase in given)
        return given


@router.get("/search", response_model=SearchResults)
def search_documents(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[SearchOptions, Query()],
) -> bytes:
    """The documents that match a query best, by words, links and vectors, each with a snippet."""
    return _answer(backend, collection, options)


@router.post("/search", response_model=SearchResults)
def search_by_body(
    backend: CurrentBackend,
    collection: CollectionName,
    options: Annotated[SearchOptions, Query()],
    body: SearchQuery | None = None,
) -> bytes:
    """The same, with room for a long query or filter."""
    return _answer(backend, collection, options, body and body.settings)


def _answer(
    backend: Backend, collection: str, options: SearchOptions, trial: object = None
) -> bytes:
    names = [collection] if options.collections is None else _names(options.collections)
    for name in names:
        check_collection(backend.caller, name)
    q, by_fields = options.q or "", options.by_fields(backend.caller)
    if not (q.strip() or options.filter is not None or by_fields.sort or by_fields.facets):
        raise InvalidInputError(
            "q: a search needs some words to look for, or `filter`, `sort` or `facets` to browse by"
        )
    wording = Wording(
        q,
        options.typos,
        options.match,
        options.alpha,
        options.model,
        options.prefix,
        options.exclude,
        read_boost_option(options.boosts, backend),
        options.log and trial is None,
    )
    page = options.page(backend)
    if trial is None:
        lives = [backend.views.current(name).showing(page.fields) for name in names]
    else:
        check_writer(backend.caller, "tries other `settings`")
        lives = [on_trial(backend, name, trial).showing(page.fields) for name in names]
    extras = Extras(options.collections is not None, options.explain)
    return orjson.dumps(search(backend, lives, wording, page, by_fields, extras))


def _names(given: str | list[str]) -> list[str]:
    """In order, so that the reply does not depend on how they were listed."""
    names = sorted({*listed("collections", given)})
    if not (names and all(map(is_collection_name, names))):
        raise InvalidInputError("collections: a name has 1 to 64 of A-Z, a-z, 0-9, _ and -")
    return names
