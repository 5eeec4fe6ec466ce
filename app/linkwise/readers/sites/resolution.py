"""Where a written link leads."""

from enum import Enum, auto
from typing import NamedTuple


class Leads(Enum):
    TO_PAGE = auto()
    BY_ALIAS = auto()
    """To a page, by a redirect or another name."""
    NOWHERE = auto()
    """To a page that does not exist. The id is the one that it would have; empty for a label."""
    TO_FILE = auto()
    """To an attachment, which may not exist. The id is its path as the link gives it."""
    TO_GENERATED = auto()
    """To what the site makes without a page of ours, such as a list of tags; or to a draft."""
    AWAY = auto()
    """To another site, out of the folder, or where only a template knows."""


class Resolution(NamedTuple):
    leads: Leads
    id: str = ""
    fragment: str = ""


AWAY = Resolution(Leads.AWAY)
STORED = (Leads.TO_PAGE, Leads.BY_ALIAS, Leads.NOWHERE)
"""The links that a document keeps."""
