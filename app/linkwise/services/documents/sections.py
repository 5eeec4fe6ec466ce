"""Places in a document's text, as users write them: its headings, its links and accepted words."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, with_config
from typing_extensions import TypedDict  # pydantic refuses the standard one before Python 3.12

from linkwise.ids import DocumentId
from linkwise.records import LONGEST_FRAGMENT

Offset = Annotated[int, Field(strict=True, ge=0, le=2**30)]
Fragment = Annotated[str, Field(max_length=LONGEST_FRAGMENT, pattern=r"^[^\x00-\x1f]*$")]
VerdictId = Annotated[str, Field(min_length=1, max_length=64)]


@with_config(ConfigDict(extra="forbid"))
class SectionFields(TypedDict):
    id: Annotated[str, Field(description="The fragment that its site gives the heading, less `#`")]
    title: str
    level: Annotated[int, Field(strict=True, ge=1, le=6)]
    start: Annotated[int, Field(strict=True, ge=0, description="An offset in `text`")]


@with_config(ConfigDict(extra="forbid"))
class LinkSpanFields(TypedDict):
    target: Annotated[DocumentId, Field(description="A name in `links`")]
    fragment: Annotated[Fragment | None, Field(description="Its heading's id; null for its top")]
    start: Offset
    end: Offset


@with_config(ConfigDict(extra="forbid"))
class VerdictFields(TypedDict, total=False):
    id: VerdictId
    anchor: str
    start: Offset
    fragment: Fragment
    see_also: bool
    lost: bool


def _check_stretches(offsets: list[int]) -> list[int]:
    if len(offsets) % 2 or offsets != sorted(offsets):
        raise ValueError("must hold each stretch's start and end, in order")
    return offsets


Sections = Annotated[list[SectionFields], Field(fail_fast=True)]
LinkSpans = Annotated[list[LinkSpanFields], Field(fail_fast=True, max_length=200_000)]
Stretches = Annotated[
    list[Offset], Field(fail_fast=True, max_length=4_000_000), AfterValidator(_check_stretches)
]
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
