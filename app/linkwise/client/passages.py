"""Parts of a stored document's text, and how to cite them."""

import re
from collections.abc import Mapping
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
    """With its subsections. The whole text for None."""
    if section is None:
        return document["text"]
    start, level = section["start"], section["level"]
    ends = (s["start"] for s in document["sections"] if s["start"] > start and s["level"] <= level)
    return document["text"][start : next(ends, None)].rstrip()


def excerpt(text: str, snippet: str, length: int) -> str:
    """At most `length` characters, around the snippet if it is there."""
    if len(text) <= length:
        return text
    found = re.search(r"\s+".join(map(re.escape, snippet.strip("… ").split())), text)
    start = found.start() - max(length - len(found[0]), 0) // 3 if found else 0
    start = min(max(start, 0), len(text) - length)
    return text[start : start + length]


def url_of(page: Mapping[str, Any], section_id: str = "") -> str | None:
    url = page["metadata"].get("url")
    if not isinstance(url, str) or not url.startswith(("http://", "https://")):
        return None
    return f"{url.partition('#')[0]}#{quote(section_id)}" if section_id else url
