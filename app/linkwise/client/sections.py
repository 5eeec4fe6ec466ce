"""The sections of a stored document, and how to cite them."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any
from urllib.parse import quote

from linkwise.client.replies import Document, DocumentSection


def find_section(document: Document, id: str, title: str = "") -> DocumentSection | None:
    """Some sites give their headings no ids, or one id twice."""
    sections = document.get("sections", [])
    by_id = [each for each in sections if id and each["id"] == id]
    titled = (each for each in by_id or sections if each["title"].casefold() == title.casefold())
    return next(titled, by_id[0] if by_id else None)


def section_at(document: Document, offset: int) -> DocumentSection | None:
    sections = reversed(document.get("sections", []))
    return next((each for each in sections if each["start"] <= offset), None)


def section_text(document: Document, section: DocumentSection | None) -> str:
    """A section's text, with its subsections. For None, the whole text."""
    if section is None:
        return document["text"]
    start, level = section["start"], section["level"]
    ends = (s["start"] for s in document["sections"] if s["start"] > start and s["level"] <= level)
    return document["text"][start : next(ends, None)].rstrip()


def trail_of(title: str, headings: Sequence[str]) -> list[str]:
    """A page's title and then its headings, the first of which often repeats it."""
    return [name for name, _ in groupby(filter(None, [title, *headings]))]


def url_of(page: Mapping[str, Any], section_id: str = "") -> str | None:
    url = page["metadata"].get("url")
    if not isinstance(url, str) or not url.startswith(("http://", "https://")):
        return None
    return f"{url.partition('#')[0]}#{quote(section_id)}" if section_id else url
