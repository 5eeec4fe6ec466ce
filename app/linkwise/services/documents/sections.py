"""A document's headings, and those that its links point at, as users write them."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict  # pydantic refuses the standard one before Python 3.12

from linkwise.ids import DocumentId


@with_config(ConfigDict(extra="forbid"))
class SectionFields(TypedDict):
    id: Annotated[str, Field(description="The fragment that its site gives the heading, less `#`")]
    title: str
    level: Annotated[int, Field(strict=True, ge=1, le=6)]
    start: Annotated[int, Field(strict=True, ge=0, description="An offset in `text`")]


Sections = Annotated[list[SectionFields], Field(fail_fast=True)]
SectionIds = Annotated[list[str], Field(fail_fast=True)]
Fragments = dict[DocumentId, SectionIds]


def check_starts(sections: Sequence[SectionFields], text: str) -> None:
    """Raises ValueError unless they stand in order, within the text."""
    previous = 0
    for number, section in enumerate(sections):
        start = section["start"]
        if start > len(text):
            raise ValueError(
                f"sections[{number}].start: {start} is past the end of `text`, "
                f"which has {len(text)} code points"
            )
        if start < previous:
            raise ValueError(f"sections[{number}].start: sections must be in order of `start`")
        previous = start
