"""Notion ends each file's name, and each page's address, with the page's 32-digit hash."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

_HASH = "[0-9a-f]{32}"
_IN_NAME = re.compile(rf"(?:^|[ _])({_HASH})(?:_all)?(?=(?:\.(?:md|csv|html))?$)")
_NOT_LETTER = re.compile(r"[\W_]+")
_IN_ADDRESS = re.compile(
    rf"https?://(?:[\w-]+\.)?notion\.(?:so|site|com)/[^?#]*?({_HASH})(?:\?(?:.*&)?p=({_HASH}))?"
)
_TARGET = re.compile(
    rf"(?<!\S)(?P<bracket>\(?)(?P<target>https?://\S{{0,999}}?{_HASH}(?:\?[\w=&]*)?"
    rf"|\S{{0,2000}}?{_HASH}(?:_all)?\.(?:md|csv))\)?(?=,\s|\s*$)"
)


def file_hash(path: str) -> str:
    """The hash in a file's name. Empty if it has none."""
    match = _IN_NAME.search(posixpath.basename(path))
    return match[1] if match else ""


def link_hash(url: str) -> str:
    if match := _IN_ADDRESS.match(url):
        return match[2] or match[1]  # `p` is a row, opened over its database
    return "" if "://" in url else file_hash(unquote(url.partition("#")[0]))


def file_title(path: str) -> str:
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return _IN_NAME.sub("", stem).strip() or "Untitled"


def page_title(path: str, heading: str) -> str:
    """The heading is whole, where a file's name is cut short and has lost its punctuation."""
    return heading.strip().removesuffix(file_hash(path)).strip() or file_title(path)


def title_key(title: str) -> str:
    """The same for a cell, a file's name, and the heading that spells it in Markdown."""
    return _NOT_LETTER.sub("", unicodedata.normalize("NFC", title)).casefold() or "untitled"


class Relation(NamedTuple):
    """A link to another page, at its place in a property's value."""

    start: int
    end: int
    title: str
    target: str


def relations(value: str) -> Iterator[Relation]:
    """A property lists them as `Title (target), ...`, and in older exports as bare targets."""
    start = 0
    for match in _TARGET.finditer(value) if _may_hold_link(value) else ():
        if not link_hash(target := match["target"]):
            continue
        if match["bracket"] and match.start() > start:
            yield Relation(start, match.end(), value[start : match.start()].strip(), target)
        else:
            name = unquote(target.partition("?")[0])
            if "://" in target:
                name = name.replace("-", " ").replace(".", " ")
            yield Relation(match.start(), match.end(), file_title(name), target)
        start = match.end() + len(", ")


def _may_hold_link(value: str) -> bool:
    return ".md" in value or ".csv" in value or "notion." in value
