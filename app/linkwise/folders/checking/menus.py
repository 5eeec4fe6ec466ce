"""A site's sidebars and menus, by the file that holds them."""

import re
from pathlib import Path
from typing import NamedTuple

from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.sites.config import read_text
from linkwise.readers.sites.navigation import Entry
from linkwise.readers.sites.place import Place
from linkwise.readers.sites.site import Site


class Menu(NamedTuple):
    source: str
    references: list[Reference]
    spans: list[Span | None]


def read_menus(site: Site) -> dict[str, Menu]:
    """The menus by their files' ids. A part of a site has none: it cannot judge their entries."""
    by_file: dict[Path, list[Entry]] = {}
    for entry in site.navigation() if site.content.is_read_whole else ():
        by_file.setdefault(entry.file, []).append(entry)
    return {
        Place(file.parent, site.root).id(file.name): _menu(read_text(file), entries)
        for file, entries in by_file.items()
    }


def _menu(source: str, entries: list[Entry]) -> Menu:
    """Entries mostly come in the order in which they are written."""
    spans, cursor = list[Span | None](), 0
    for entry in entries:
        value = rf"""(?<![^\s"'`\[,]){re.escape(entry.written)}(?=["'`,\]}}]|[ \t]*+(?:#|$))"""
        pattern = re.compile(value, re.MULTILINE)
        found = pattern.search(source, cursor) or pattern.search(source)
        spans.append(found and found.span())
        cursor = found.end() if found else cursor
    return Menu(source, [entry.reference for entry in entries], spans)
