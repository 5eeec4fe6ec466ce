"""What a page is called, besides what its text says."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cython
from cython.cimports.linkwise.arrays.native import i64
from xxhash import xxh3_64_intdigest

from linkwise.records import Record, values_of
from linkwise.text.analyser import normalise
from linkwise.text.file_names import PAGE_EXTENSION


class Worth(NamedTuple):
    frequency: float
    """A word of it counts as so many in a text of average length."""
    naming: float
    """How surely a query that is this very label means this page."""
    field: int = 0
    """Of a label from metadata: its field's place among the searchable ones, counted from 1."""


TITLE = Worth(0, 1)  # its words are counted with the text's
TITLE_PART = Worth(0, 0.7)
ALIAS = Worth(3, 0.8)
FILE_NAME = Worth(2, 0.6)
ID = Worth(0, 0.8)
ANCHOR = Worth(1.5, 0.6)
KEYWORD = Worth(2, 0.3)
HEADING = Worth(0.5, 0.3)
DESCRIPTION = Worth(1, 0)
INITIALS = Worth(0, 0.3)
OWN_FIELD = Worth(2, 0.5)

_FIELDS = {"keywords": KEYWORD, "tags": KEYWORD, "aliases": ALIAS, "description": DESCRIPTION}
SEARCHABLE = tuple(_FIELDS)
"""The metadata that a search finds, unless the collection's owner names other fields."""
LONGEST = 1000
NAME, IDENTIFIER, ABBREVIATION = range(3)
"""The kinds of `name_key`."""

_MOST_VALUES, _LONGEST_VALUE = 100, 20_000
_PIECE = re.compile(rf"(?s).{{1,{LONGEST}}}(?!\S)|.{{{LONGEST}}}")
_SHORT_NAME = 3.0  # words. Each word of a longer one says less of the page
_EXTENSION = re.compile(f"{PAGE_EXTENSION}$")
_FOLDER_PAGES = {"index", "_index", "readme"}
_MACHINE_MADE = re.compile(r"(?i)\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{16,}\b")
_HUMP = re.compile(r"[a-z][A-Z]")
_NUMBERING = re.compile(r"^(?:\w+\s)?(?:[A-Z]\.|\d+[.):])[\d.]*\s+")
_TITLE_BREAK = re.compile(r"[()\[\]|]|:\s|\s[-–—]\s")


def plain_name(name: str) -> bytes:
    """Alike for names that differ only in case, accents or punctuation."""
    return normalise("\0".join(_words(name))).encode()


def name_key(plain: bytes, kind: int) -> int:
    """0 for a name with no word."""
    return xxh3_64_intdigest(plain, kind) if plain else 0


def worths_of(searchable: Sequence[str]) -> dict[str, Worth]:
    return {
        field: _FIELDS.get(field, OWN_FIELD)._replace(field=number)
        for number, field in enumerate(searchable, 1)
    }


def labels_of(record: Record, fields: Mapping[str, Worth]) -> list[tuple[str, Worth, int]]:
    """The page's own, each with the kind of its key."""
    title = record.title[:LONGEST]
    found = [(title, TITLE, NAME)]
    if (bare := unnumbered(title)) != title:
        found.append((bare, TITLE, NAME))
    if len(parts := _TITLE_BREAK.split(bare)) > 1:
        found += [(part, TITLE_PART, NAME) for part in parts]
    if 2 <= len(words := _words(bare)) <= 6:
        found.append(("".join([word[0] for word in words]), INITIALS, ABBREVIATION))
    for name, worth in [(record.id, FILE_NAME), *[(alias, ALIAS) for alias in record.aliases]]:
        found.append((name, ID, IDENTIFIER))
        if name != title and not name.isdigit():
            found.append((stem := _file_name(name), worth, IDENTIFIER))
            # Words, unless the page is named after an identifier.
            if "_" in stem and "_" not in title and not _HUMP.search(stem):
                share = min(_SHORT_NAME / (stem.count("_") + 1), 1.0)
                spaced = Worth(worth.frequency * share, worth.naming)
                found.append((stem.replace("_", " "), spaced, IDENTIFIER))
    found += [(unnumbered(section.title[:LONGEST]), HEADING, NAME) for section in record.sections]
    for field, worth in fields.items():
        if field not in record.metadata and "." not in field:
            continue
        values = values_of(record.metadata, field)[:_MOST_VALUES]
        if len(values) == 1 and _FIELDS.get(field) is KEYWORD:
            values = [*str(values[0]).split(",")]
        found += [(text, worth, NAME) for value in values for text in _in_pieces(str(value))]
    return found


def _in_pieces(text: str) -> list[str]:
    """No longer than a label may be, and cut between words."""
    return [text] if len(text) <= LONGEST else _PIECE.findall(text[:_LONGEST_VALUE])


@cython.cfunc
def _words(name: str) -> list[str]:
    """`C++` keeps its signs, and a vowel mark stays in its word."""
    words = []
    start: i64 = 0
    at: i64
    character: cython.Py_UCS4
    for at, character in enumerate(name + " "):
        is_mark: cython.bint = 0x300 <= ord(character) < 0x2000
        if not (character.isalnum() or (at > start and (is_mark or character in "+#"))):
            if at > start:
                words.append(name[start:at])
            start = at + 1
    return words


def unnumbered(title: str) -> str:
    return title[found.end() :] if (found := _NUMBERING.match(title)) else title


def _file_name(name: str) -> str:
    *folders, last = _EXTENSION.sub("", name.rstrip("/")).split("/")
    last = folders.pop() if folders and last.lower() in _FOLDER_PAGES else last
    return _MACHINE_MADE.sub("", last) if len(last) >= 16 else last
