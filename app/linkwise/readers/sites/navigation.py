"""The entries of a site's sidebars and menus, where they stand outside its pages."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from linkwise.readers.pages.page import ENTRY, Reference
from linkwise.readers.sites import paths

_MOST_VALUES = 200_000


class Entry(NamedTuple):
    """One link of a menu, with the file in which it is written."""

    file: Path
    written: str
    reference: Reference


def url_entry(file: Path, written: str, start: str = "/") -> Entry:
    """An entry that gives an address. `start` is put before that, unless it names a host."""
    is_whole = paths.EXTERNAL.match(written) or written.startswith("#")
    url = written if is_whole else (start + written.removeprefix("/" * start.endswith("/")))
    return Entry(getattr(written, "file", file), written, Reference(url, ""))


def page_entry(file: Path, written: str, scope: str = "") -> Entry:
    """An entry that names a page in the generator's own way, which its `follow` knows."""
    reference = Reference(str(written), "", role=ENTRY, scope=scope)
    return Entry(getattr(written, "file", file), written, reference)


def strings_under(value: Any, keys: Collection[str]) -> Iterator[str]:
    """The strings under those keys, in order and at any depth. "" stands for a list's items."""
    for key, item in pairs_under(value):
        if key in keys and isinstance(item, str) and item:
            yield item


def pairs_under(value: Any) -> Iterator[tuple[str, Any]]:
    """Each key and value, depth first. Shared values could make them endless, hence a limit."""
    stack, room = [("", value)], _MOST_VALUES
    while stack and (room := room - 1):
        yield (pair := stack.pop())
        if isinstance(pair[1], dict):
            stack += reversed(pair[1].items())
        elif isinstance(pair[1], list):
            stack += (("", item) for item in reversed(pair[1]))
