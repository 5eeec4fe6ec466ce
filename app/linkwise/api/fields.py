"""The fields of metadata, and the options that count and sort by them."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import Paging, json_reply
from linkwise.errors import InvalidInputError
from linkwise.ranking.search.sorting import SortKey
from linkwise.services.queries.facets import ByFields, FieldSummaries, list_fields
from linkwise.validation import shorten

router = APIRouter(tags=["Queries"])

MOST_FIELDS = 20
MOST_CHARACTERS = 4000  # names are kept, as the keys of cached columns


class FieldOptions(BaseModel):
    """Mixed into a search's options."""

    facets: str | None = Field(
        None,
        description="Metadata fields, comma-separated, to count over all matches",
        examples=["team,tags"],
    )
    facet_limit: int = Field(100, ge=1, le=1000, description="The most values for each facet")
    sort: str | None = Field(
        None,
        description="`field:asc` or `field:desc`, comma-separated. Relevance breaks ties",
        examples=["year:desc"],
    )

    def by_fields(self) -> ByFields:
        keys = [_sort_key(text) for text in _listed("sort", self.sort)]
        return ByFields(_listed("facets", self.facets), self.facet_limit, keys)


class FieldLists(BaseModel):
    """Mixed in ahead of `FieldOptions` in a body, where a name may also hold a comma."""

    facets: str | list[str] | None = Field(None, description="Comma-separated, or an array")
    sort: str | list[str] | None = Field(None, description="Comma-separated, or an array")


class ListingOptions(Paging):
    limit: int = Field(100, ge=1, le=1000, description="The most fields")
    facet_limit: int = Field(10, ge=1, le=1000, description="The most values for each field")


@router.get("/fields", response_model=FieldSummaries)
def describe_fields(
    backend: CurrentBackend, collection: CollectionName, options: Annotated[ListingOptions, Query()]
) -> Response:
    """The metadata fields, each with its type, its count and its commonest values."""
    return json_reply(list_fields(backend, collection, options.page(backend), options.facet_limit))


def _listed(option: str, given: str | list[str] | None) -> list[str]:
    if not given:
        return []
    if (len(given) if isinstance(given, str) else sum(map(len, given))) > MOST_CHARACTERS:
        raise InvalidInputError(
            f"{option}: has more than {MOST_CHARACTERS} characters", code="limit_exceeded"
        )
    if isinstance(given, str):
        given = [name for part in given.split(",") if (name := part.strip())]
    if len(given) > MOST_FIELDS:
        raise InvalidInputError(
            f"{option}: has more than {MOST_FIELDS} fields", code="limit_exceeded"
        )
    return given


def _sort_key(text: str) -> SortKey:
    field, _, direction = text.rpartition(":")
    if not field or direction not in ("asc", "desc"):
        raise InvalidInputError(f"sort: {shorten(text)!r} should be `field:asc` or `field:desc`")
    return SortKey(field, direction == "desc")
