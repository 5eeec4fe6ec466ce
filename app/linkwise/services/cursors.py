"""Cursors: a place in a list's order, which holds while entries come and go around it."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import orjson
import xxhash
from pydantic import AfterValidator, Field, TypeAdapter

from linkwise.errors import InvalidInputError
from linkwise.ids import check_id

Next = Annotated[str | None, Field(description="`after` for the next page; null on the last")]
After = Annotated[str | None, Field(description="The last reply's `next`")]
Restarted = Annotated[
    bool,
    Field(description="The list was replaced since `after` was given, so this is its first page"),
]


class Place(NamedTuple):
    """An entry's key in a list's order. Lists ascend by it."""

    rank: float
    """Minus the score, or 0 in a list without scores."""
    source: str
    target: str


_Name = Annotated[str, AfterValidator(check_id)]
_CURSOR = TypeAdapter(tuple[str, int, float, _Name, _Name])


@dataclass(frozen=True)
class Listing:
    """One kind of list, which writes and reads its own cursors."""

    name: str
    edition: str | None = None
    """What gave the scores. A place means nothing among another edition's."""

    def cursor(self, last: Place) -> str:
        packed = orjson.dumps([self.name, self._edition_number, *last])
        return urlsafe_b64encode(packed).decode().rstrip("=")

    def place(self, cursor: str) -> Place | None:
        """None if it is an earlier edition's."""
        try:
            name, edition, *place = _CURSOR.validate_json(urlsafe_b64decode(cursor + "=="))
        except ValueError:
            name = None
        if name != self.name:
            raise InvalidInputError("after: is not the `next` of an earlier reply for this list")
        return Place._make(place) if edition == self._edition_number else None

    def start(self, cursor: str | None, size: int, at: Callable[[int], Place]) -> tuple[int, bool]:
        """The position that follows the cursor, and whether the list had to start again."""
        if not cursor:
            return 0, False
        if (place := self.place(cursor)) is None:
            return 0, True
        return bisect_right(range(size), place, key=at), False

    @property
    def _edition_number(self) -> int:
        return xxhash.xxh32_intdigest((self.edition or "").encode())
