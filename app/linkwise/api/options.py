"""The options of ranked routes, from the query string or from a POST query's body."""

from collections.abc import Container
from functools import lru_cache
from typing import Annotated, Any, TypeVar

import orjson
from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from linkwise.api.bodies import parse_json
from linkwise.errors import InvalidInputError
from linkwise.ids import DocumentId, DocumentIds
from linkwise.index.filters import All, FieldSubset, Filter, named_fields, parse_filter
from linkwise.models.registry import ModelName
from linkwise.ranking.pages import FIRST_TIER
from linkwise.ranking.search.boosts import Boosts
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Format, Text, validate
from linkwise.services.queries.drafts import Draft
from linkwise.services.queries.ranked import ResultPage
from linkwise.services.steering.inputs import BoostList, read_boosts
from linkwise.settings import Settings

Options = TypeVar("Options", bound=BaseModel)

MOST_NAMES, _MOST_SHOWN = 20, 200
MOST_CHARACTERS = 4000  # names are kept, as the keys of cached columns
_LONGEST_KEPT_FILTER = 1024
_FILTER_HELP = "JSON over metadata. It applies before ranking, to every document in the reply"
FilterText = Annotated[
    str | None,
    Field(description=_FILTER_HELP, examples=['{"team": "infra", "year": {"$gte": 2020}}']),
]
ModelOption = Annotated[ModelName, Field(description="`auto`, or one model to use alone")]


class Paging(BaseModel):
    limit: int = Field(10, ge=1, le=1000)
    offset: int = Field(0, ge=0, lt=2**31)
    filter: FilterText = None

    @property
    def is_quick(self) -> bool:
        """Whether answering takes milliseconds, so that it need not leave the event loop."""
        return self.offset + self.limit <= FIRST_TIER

    def page(self, backend: Backend) -> ResultPage:
        given, filter = self.__dict__, read_filter(self.filter, backend)
        fields = read_fields(given.get("fields"))
        return ResultPage(self.limit, self.offset, given.get("min_score"), filter, fields)


class RankingOptions(Paging):
    min_score: FiniteFloat | None = Field(None, description="Leaves out lower scores")


class ShownFields(BaseModel):
    """Mixed into the options of a route whose results have metadata."""

    fields: str | None = Field(
        None,
        description="The metadata to return, comma-separated. By default all",
        examples=["url"],
    )


class QueryBody(BaseModel):
    """Mixed in ahead of a route's options, it makes the body that can carry them."""

    model_config = ConfigDict(extra="forbid")

    filter: Annotated[dict[str, Any] | None, Field(description=_FILTER_HELP)] = None
    fields: str | list[str] | None = Field(None, description="The metadata to return")


class DraftFields(BaseModel):
    title: Text | None = None
    text: Text | None = None
    links: DocumentIds | None = Field(None, description="The links that it has already")
    format: Format = None
    path: DocumentId | None = Field(
        None, description="The id that it has or will have. Relative links in markup start there"
    )

    def draft(self) -> Draft | None:
        if self.title is None and self.text is None and self.links is None:
            return None
        return self.required_draft()

    def required_draft(self) -> Draft:
        if not (self.links or f"{self.title or ''}{self.text or ''}".strip()):
            raise InvalidInputError("an unsaved document needs a title, a text or links")
        return Draft(self.title or "", self.text or "", self.links or (), self.format, self.path)


def merged(in_query: Container[str], query: Options, body: BaseModel) -> Options:
    """The query string's options, with those that the body gives."""
    given = {
        name: value
        for name in body.model_fields_set & type(query).model_fields.keys()
        if (value := getattr(body, name)) is not None
    }
    if twice := [name for name in given if name in in_query]:
        raise InvalidInputError(f"{min(twice)}: is given in both the query string and the body")
    return query.model_copy(update=given)


def the_one(**subjects: Any) -> Any:
    """The only subject that is not None."""
    given = [subject for subject in subjects.values() if subject is not None]
    if len(given) != 1:
        names = ", ".join(f"`{name}`" for name in subjects)
        raise InvalidInputError(f"Give exactly one of {names}; this request has {len(given)}")
    return given[0]


def read_filter(given: str | dict[str, Any] | None, backend: Backend) -> Filter | None:
    """Joined to the filter of the caller's key."""
    reach = backend.caller.filter
    if given is None:
        return reach
    settings = backend.settings
    written = _written("filter", given, settings)
    parse = _parsed if len(written) <= _LONGEST_KEPT_FILTER else _parsed.__wrapped__
    asked = parse(written, settings.max_filter_depth)
    if backend.caller.fields is not None:
        backend.caller.check_fields("filter", named_fields(asked))
    return asked if reach is None else All((reach, asked))


def read_fields(given: str | list[str] | None) -> FieldSubset | None:
    return None if given is None else FieldSubset(listed("fields", given, _MOST_SHOWN))


def read_boost_option(given: str | list[Any] | None, backend: Backend) -> Boosts | None:
    if given is None:
        return None
    written = _written("boosts", given, backend.settings)
    parse = _parsed_boosts if len(written) <= _LONGEST_KEPT_FILTER else _parsed_boosts.__wrapped__
    boosts = parse(written, backend.settings.max_filter_depth)
    backend.caller.check_fields("boosts", (field for boost in boosts for field in boost.fields))
    return boosts


def listed(option: str, given: str | list[str] | None, most: int = MOST_NAMES) -> list[str]:
    """Names between commas, or in an array."""
    if not given:
        return []
    if (len(given) if isinstance(given, str) else sum(map(len, given))) > MOST_CHARACTERS:
        raise InvalidInputError(
            f"{option}: has more than {MOST_CHARACTERS} characters", code="limit_exceeded"
        )
    if isinstance(given, str):
        given = [name for part in given.split(",") if (name := part.strip())]
    if len(given) > most:
        unit = "names" if option == "collections" else "fields"
        raise InvalidInputError(f"{option}: has more than {most} {unit}", code="limit_exceeded")
    return given


def _written(option: str, given: object, settings: Settings) -> bytes:
    """As JSON, which the query string has and a body had."""
    try:
        written = (
            given.encode(errors="surrogatepass") if isinstance(given, str) else orjson.dumps(given)
        )
    except orjson.JSONEncodeError:  # it writes fewer levels than it reads
        raise InvalidInputError(f"{option}: is nested too deeply", code="invalid_filter") from None
    if len(written) > settings.max_filter_bytes:
        limit = f"{settings.max_filter_bytes} bytes (LINKWISE_MAX_FILTER_BYTES)"
        raise InvalidInputError(f"{option}: has more than {limit}", code="limit_exceeded")
    return written


class _BoostOption(BaseModel):
    boosts: BoostList


@lru_cache(256)
def _parsed_boosts(written: bytes, max_depth: int) -> Boosts:
    option = validate(_BoostOption, {"boosts": parse_json(written, "boosts")})
    return read_boosts(option.boosts, max_depth)


@lru_cache(1024)
def _parsed(written: bytes, max_depth: int) -> Filter:
    return parse_filter(parse_json(written, "filter"), max_depth)


def json_reply(reply: object) -> Response:
    """Services build replies of the documented types, so validating them again is wasted time."""
    return Response(orjson.dumps(reply), media_type="application/json")
