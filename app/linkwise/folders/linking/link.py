"""A link that is to be written into a page."""

from typing import NamedTuple


class Link(NamedTuple):
    source: str
    target: str
    anchor: str | None = None
    start: int | None = None
    """Where the anchor stood in the text that was imported, if that is known."""
    score: float | None = None
    """None for a link that someone accepted."""
    fragment: str = ""
    """The id of the target's heading. A style of link that cannot name one leads to the top."""
