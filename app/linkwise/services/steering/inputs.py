"""Search settings and boosts, as users write them."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from linkwise.errors import InvalidInputError
from linkwise.ids import DocumentIds
from linkwise.index.filters import parse_filter
from linkwise.index.search import SEARCHABLE
from linkwise.ranking.search.boosts import Boosts, ByDate, ByFilter
from linkwise.services.documents.inputs import Text, validate
from linkwise.text.languages import DEFAULT_LANGUAGE, LANGUAGES
from linkwise.text.search_query import words_of

LONGEST_QUERY = 200
"""Characters, of one that is pinned or counted."""
MOST_BOOSTS = 20
MOST_BYTES = 1024 * 1024
MOST_LOG_DAYS = 365
DEEPEST_FILTER = 64
"""The setting's ceiling, so that lowering it breaks nothing that is stored."""


def _require_metadata(field: str) -> str:
    if field.startswith("$"):
        raise ValueError("should name a field of the metadata")
    return field


FieldName = Annotated[
    str,
    Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$"),
    AfterValidator(_require_metadata),
]
_Number = Annotated[float, Field(strict=True, ge=1e-6, le=1e6)]


class Boost(BaseModel):
    """Either `filter` and `factor`, or `field` and `half_life_days`."""

    model_config = ConfigDict(extra="forbid")

    filter: dict[str, Any] | None = Field(None, examples=[{"version": "current"}])
    factor: _Number | None = Field(None, description="Multiplies the scores of those that pass")
    field: FieldName | None = Field(None, description="It holds a date", examples=["updated"])
    half_life_days: _Number | None = Field(
        None, description="A date of today doubles a score. What it adds halves in so many days"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = {name for name, value in self if value is not None}
        if given not in ({"filter", "factor"}, {"field", "half_life_days"}):
            raise ValueError("give either `filter` and `factor`, or `field` and `half_life_days`")
        return self


BoostList = Annotated[list[Boost], Field(max_length=MOST_BOOSTS)]


class Pin(BaseModel):
    model_config = ConfigDict(extra="forbid")

    q: Text = Field(
        max_length=LONGEST_QUERY, description="In any case or word order", examples=["time off"]
    )
    ids: DocumentIds = Field(min_length=1, max_length=100, description="Ids or aliases, in order")

    @field_validator("q")
    @classmethod
    def _require_word(cls, q: str) -> str:
        if not words_of(q):
            raise ValueError("needs a letter or a digit")
        return q


class SearchSettings(BaseModel):
    """In a patch, a key that is left out keeps its value, and null gives it the default."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [
                {"pins": [{"q": "failover", "ids": ["runbooks/failover"]}], "log_days": 30}
            ]
        },
    )

    language: str = Field(
        DEFAULT_LANGUAGE,
        description="With `auto`, search recognises each document's. `POST /train` sets it too",
        json_schema_extra={"enum": list(LANGUAGES)},
    )
    searchable: list[FieldName] = Field(
        list(SEARCHABLE), max_length=32, description="The metadata whose values a search finds"
    )
    boosts: BoostList = Field([], description="For a search that names none")
    pins: list[Pin] = Field([], max_length=1000, description="Results that come first for a query")
    log_days: int = Field(
        0,
        strict=True,
        ge=0,
        le=MOST_LOG_DAYS,
        description="How long searches are counted. With 0, no query is kept",
    )

    @field_validator("language")
    @classmethod
    def _know_the_language(cls, language: str) -> str:
        if language not in LANGUAGES:
            raise ValueError(f"must be one of {', '.join(LANGUAGES)}")
        return language

    @field_validator("searchable")
    @classmethod
    def _drop_repeats(cls, fields: list[str]) -> list[str]:
        return list(dict.fromkeys(fields))

    @field_validator("pins")
    @classmethod
    def _refuse_repeats(cls, pins: list[Pin]) -> list[Pin]:
        firsts: dict[frozenset[str], Pin] = {}
        for pin in pins:
            if (first := firsts.setdefault(words_of(pin.q), pin)) is not pin:
                raise ValueError(f"{first.q!r} and {pin.q!r} are one query: join their `ids`")
        return pins

    def as_stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def patched(self, patch: object, max_filter_depth: int) -> "SearchSettings":
        """By a JSON Merge Patch. No value is an object, so each one given replaces the last."""
        if not isinstance(patch, dict):
            raise InvalidInputError("The settings should be an object")
        _refuse_large(patch)
        merged = {
            name: value
            for name, value in (self.as_stored() | patch).items()
            # A reply may be sent back as it is.
            if name != "pending" and (value is not None or name not in SearchSettings.model_fields)
        }
        settings = validate(SearchSettings, merged)
        if "boosts" in patch:
            read_boosts(settings.boosts, max_filter_depth)
        return settings


def read_boosts(given: Sequence[Boost], max_filter_depth: int) -> Boosts:
    boosts: list[ByFilter | ByDate] = []
    for place, boost in enumerate(given):
        if boost.field and boost.half_life_days:
            boosts.append(ByDate(boost.field, boost.half_life_days))
            continue
        try:
            boosts.append(ByFilter(parse_filter(boost.filter, max_filter_depth), boost.factor or 1))
        except InvalidInputError as error:
            raise InvalidInputError(f"boosts[{place}].{error.detail}", code=error.code) from None
    return tuple(boosts)


def _refuse_large(patch: dict[str, Any]) -> None:
    try:
        is_large = len(orjson.dumps(patch)) > MOST_BYTES
    except orjson.JSONEncodeError:  # it writes fewer levels than it reads
        raise InvalidInputError("The settings are nested too deeply") from None
    if is_large:
        raise InvalidInputError(f"The settings have over {MOST_BYTES} bytes", code="limit_exceeded")
