"""Reading and replacing a collection's synonyms."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from linkwise.errors import InvalidInputError
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Text
from linkwise.store.collections import get_collection, lock_collection
from linkwise.store.synonyms import read_synonyms, write_synonyms

# Every API process analyses all the terms after each change, and a query grows by its groups.
MOST_TERMS = 20_000
MOST_TERMS_A_GROUP = 50
LONGEST_TERM = 100


def _require_word(term: str) -> str:
    if not any(map(str.isalnum, term)):
        raise ValueError("a synonym needs a letter or a digit")
    return term


Term = Annotated[Text, AfterValidator(_require_word)]


class SynonymGroups(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"groups": [["k8s", "kubernetes"], ["pto", "time off"]]}]},
    )

    groups: list[Annotated[list[Term], Field(min_length=2)]] = Field(
        description="Each holds words or phrases that stand for each other in a search"
    )

    @field_validator("groups", mode="before")
    @classmethod
    def _refuse_quickly(cls, groups: object) -> object:
        if isinstance(groups, list):
            _check_limits(groups)
        return groups


def get_synonyms(backend: Backend, collection: str) -> SynonymGroups:
    with backend.database.reading() as connection:
        stored = read_synonyms(connection, get_collection(connection, collection).id)
    return SynonymGroups.model_construct(groups=list(map(list, stored)))


def set_synonyms(backend: Backend, collection: str, given: SynonymGroups) -> None:
    with backend.database.writing() as connection:
        locked = lock_collection(connection, collection, create=True)
        write_synonyms(connection, locked, tuple(map(tuple, given.groups)))


def _check_limits(groups: list[object]) -> None:
    """What has the wrong shape is left to validation."""
    lists = {place: group for place, group in enumerate(groups[:MOST_TERMS]) if type(group) is list}
    _check("groups", max(len(groups), sum(map(len, lists.values()))), "terms", MOST_TERMS)
    for place, group in lists.items():
        _check(f"groups[{place}]", len(group), "terms", MOST_TERMS_A_GROUP)
        for number, term in enumerate(group):
            if isinstance(term, str):
                _check(f"groups[{place}][{number}]", len(term), "characters", LONGEST_TERM)


def _check(field: str, amount: int, unit: str, limit: int) -> None:
    if amount > limit:
        raise InvalidInputError(f"{field}: has more than {limit} {unit}", code="limit_exceeded")
