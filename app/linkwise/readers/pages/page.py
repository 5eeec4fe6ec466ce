"""A page as its file states it, before its links are matched to other files."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from linkwise.records import Section

UNDEFINED = "undefined"
"""The role of a link by a label, as `[the kiln][oven]`, that has no definition."""
ENTRY = "entry"
"""The role of a sidebar's entry that names a page by its file or its id."""
COMPUTED = "template:"
"""Stands in an address for a part that only the build knows."""


class Reference(NamedTuple):
    target: str
    """A URL as written, or the note name of a wikilink; either with its `#fragment`."""
    text: str
    is_wikilink: bool = False
    role: str = ""
    """The generator's name for a link that is no URL, such as Hugo's `ref` or Sphinx's `doc`."""
    scope: str = ""
    """The module or class in whose description the link stands."""
    is_embed: bool = False
    """Whether it is shown in place, as a picture is."""
    is_raw: bool = False
    """Whether it is HTML among Markdown, or Liquid's work, which generators leave as it is."""


@dataclass
class Page:
    title: str
    text: str
    """As `layout` sets it out."""
    references: list[Reference] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    base: str = ""
    """HTML's `<base href>`."""
    sections: list[Section] = field(default_factory=list)
    fragment_ids: set[str] = field(default_factory=set)
    """Every other id that a `#fragment` may point at: HTML ids, labels, block ids."""
    redirect: str = ""
    """Where a page that only redirects sends its reader."""
    extras: list[Reference] = field(default_factory=list)
    """Those that can break, but are no links of its document: pictures, undefined labels."""

    @property
    def all_references(self) -> list[Reference]:
        return self.references + self.extras

    def __post_init__(self) -> None:
        # A heading that repeats the title would count its words twice, and start every snippet.
        first_line, _, rest = self.text.partition("\n")
        if first_line == self.title:
            rest = rest.lstrip("\n")
            dropped, self.text = len(self.text) - len(rest), rest
            self.fragment_ids |= {s.id for s in self.sections if s.start < dropped and s.id}
            self.sections = [
                s._replace(start=s.start - dropped) for s in self.sections if s.start >= dropped
            ]
