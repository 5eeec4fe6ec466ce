"""What a page is called, besides what its text says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from linkwise.records import Record
from linkwise.text.spelling import parts_of


class Worth(NamedTuple):
    frequency: float
    """A word of it counts as so many in a text of average length."""
    naming: float
    """How surely a query that is this label means this page."""


TITLE_WEIGHT = 4
TITLE = Worth(0, 1)  # its words are counted with the text's
TITLE_PART = Worth(0, 0.7)
ALIAS = Worth(3, 0.8)
FILE_NAME = Worth(2, 0.6)
ANCHOR = Worth(1, 0.5)
KEYWORD = Worth(2, 0.3)
HEADING = Worth(1, 0.3)
DESCRIPTION = Worth(1, 0)
INITIALS = Worth(0.5, 0.15)
HYPHENATED = Worth(0.7, 0)

FIELDS = {"aliases": ALIAS, "keywords": KEYWORD, "tags": KEYWORD, "description": DESCRIPTION}
_LONGEST = 1000
_MOST_VALUES = 100
_EXTENSION = re.compile(r"(?i)\.(mdx?|markdown|[sx]?html?|txt|rst|adoc|php|aspx?|pdf|docx?)$")
_FOLDER_PAGES = {"index", "_index", "readme"}
_MACHINE_MADE = re.compile(r"(?i)\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{16,}\b")
_NUMBERING = re.compile(r"^(?:\w+\s)?(?:[A-Z]\.|\d+[.):])[\d.]*\s+")
_TITLE_BREAK = re.compile(r"[()\[\]|]|:\s|\s[-–—]\s")
_WORD = re.compile(r"[^\W_]+")
_IDENTIFIER = re.compile(r"_|[a-z][A-Z]")
_NAME = re.compile(r"\w+")


def labels_of(record: Record) -> Iterator[tuple[str, Worth, str]]:
    """Each with the id or alias that it names, which is another page's for an anchor."""
    for text, worth in _own_labels(record):
        for spelling in _spellings(text[:_LONGEST]):
            yield spelling, worth, record.id
    for target, anchor in record.anchors.items():
        yield anchor[:_LONGEST], ANCHOR, target


def initials_of(title: str) -> str:
    """In upper case, which no term is in; empty if the title has none."""
    words = _WORD.findall(_NUMBERING.sub("", title[:_LONGEST]))
    return "".join([word[0] for word in words]).upper() if 2 <= len(words) <= 6 else ""


def _own_labels(record: Record) -> Iterator[tuple[str, Worth]]:
    title = record.title[:_LONGEST]
    yield title, TITLE
    if (bare := _NUMBERING.sub("", title)) != title:
        yield bare, TITLE
    if len(parts := _TITLE_BREAK.split(bare)) > 1:
        yield from ((part, TITLE_PART) for part in parts)
    for name, worth in ((record.id, FILE_NAME), *((alias, ALIAS) for alias in record.aliases)):
        if name != title and not name.isdigit():
            yield _file_name(name), worth
    yield from ((_NUMBERING.sub("", section.title), HEADING) for section in record.sections)
    for field, worth in FIELDS.items():
        if value := record.metadata.get(field):
            if isinstance(value, str) and worth is KEYWORD:
                value = value.split(",")
            values = value[:_MOST_VALUES] if isinstance(value, list) else [value]
            yield from ((text, worth) for text in values if isinstance(text, str))


def _file_name(name: str) -> str:
    *folders, last = _EXTENSION.sub("", name.rstrip("/")).split("/")
    return _MACHINE_MADE.sub("", folders[-1] if folders and last.lower() in _FOLDER_PAGES else last)


def _spellings(text: str) -> Iterator[str]:
    yield text
    if _IDENTIFIER.search(text):
        yield _NAME.sub(lambda name: " ".join(parts_of(name[0])), text)
    if "-" in text:
        yield text.replace("-", "")
