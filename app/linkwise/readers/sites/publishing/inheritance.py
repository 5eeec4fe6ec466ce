"""Settings and front matter that one file hands down to others."""

from pathlib import Path
from typing import Any

from linkwise.errors import InvalidInputError
from linkwise.readers.pages.front_matter import split_front_matter
from linkwise.readers.sites.config import read_text


def merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Both tables in one. `over` wins, but tables that both have are merged in turn."""
    both = (k for k in over if isinstance(over[k], dict) and isinstance(under.get(k), dict))
    return under | over | {key: merged(under[key], over[key]) for key in both}


def front_matter_above(file: Path) -> dict[str, Any]:
    """The front matter of a page that others depend on. It may hide them, so a fault raises."""
    try:
        return split_front_matter(read_text(file))[0]
    except (InvalidInputError, OSError) as error:
        name = f"{file.parent.name}/{file.name}"
        raise InvalidInputError(f"it depends on {name}, which cannot be read: {error}") from None
