"""The fields of metadata, and the options that count and sort by them."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import Paging, json_reply, listed
from linkwise.errors import InvalidInputError
from linkwise.ranking.search.sorting import SortKey
from linkwise.services.caller import Caller
from linkwise.services.queries.facets import ByFields, FieldSummaries, list_fields
from linkwise.services.steering.inputs import FieldName
from linkwise.validation import shorten

router = APIRouter(tags=["Queries"])

_BY_NONE = ByFields()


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
    distinct: FieldName | None = Field(
        None, description="A metadata field: only the best result for each of its values"
    )

    def by_fields(self, caller: Caller) -> ByFields:
        if self.facets is None and self.sort is None and self.distinct is None:
            return _BY_NONE
        facets, keys = listed("facets", self.facets), [*map(_sort_key, listed("sort", self.sort))]
        caller.check_fields("facets", facets)
        caller.check_fields("sort", (key.field for key in keys))
        caller.check_fields("distinct", filter(None, [self.distinct]))
        return ByFields(facets, self.facet_limit, keys, self.distinct)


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


def _sort_key(text: str) -> SortKey:
    field, _, direction = text.rpartition(":")
    if not field or direction not in ("asc", "desc"):
        raise InvalidInputError(f"sort: {shorten(text)!r} should be `field:asc` or `field:desc`")
    return SortKey(field, direction == "desc")
