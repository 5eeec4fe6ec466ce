"""A page as its file states it, before its links are matched to other files."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Reference(NamedTuple):
    target: str
    """A URL as written, or the note name of a wikilink."""
    text: str
    is_wikilink: bool = False


@dataclass
class Page:
    title: str
    text: str
    references: list[Reference] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    base: str = ""
    """HTML's `<base href>`."""

    def __post_init__(self) -> None:
        # A heading that repeats the title would count its words twice, and start every snippet.
        first_line, _, rest = self.text.partition("\n")
        if first_line == self.title:
            self.text = rest.lstrip("\n")
