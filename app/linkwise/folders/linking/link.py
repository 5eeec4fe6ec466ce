"""A link that is to be written into a page, and the page that it leads to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Link(NamedTuple):
    source: str
    target: str
    anchor: str | None = None
    start: int | None = None
    """Where the anchor stands in `text`, if that is known."""
    score: float | None = None
    """None for a link that someone accepted."""
    fragment: str = ""
    """The id of the target's heading. A style of link that cannot name one leads to the top."""
    text: str | None = None
    """The source's text when the link was chosen, if it may have been edited since."""
    see_also: bool = False
    """Whether it is to be listed, though the page may name its target."""
    lost: bool = False
    """Whether the chosen occurrence of the anchor is known to be gone."""


class TargetPage(NamedTuple):
    id: str
    names: Sequence[str]
    """Its title first."""
    headings: Mapping[str, str]
    """Each id that a fragment may name, with its title if it is a heading's."""


class Destination(NamedTuple):
    """The page that a link leads to, and any heading in it."""

    id: str
    fragment: str = ""
    title: str = ""
    """The heading's."""
