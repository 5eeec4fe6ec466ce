"""Stored documents as the store hands them to the index."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, NamedTuple, Self

import orjson
import xxhash

Metadata = dict[str, Any]
LONGEST_FRAGMENT = 1000
STATED_NAMES = ("aliases", "alias")
"""The fields that `stated_names` reads."""


class Section(NamedTuple):
    """A heading, and so the text from there to the next."""

    id: str
    """The fragment that the page's site gives the heading."""
    title: str
    level: int
    start: int
    """An offset in the text."""


def longest_heading_line(title: str) -> int:
    """A longer line holds more than the heading. Beyond its title, it may have `## ` or `4.2. `."""
    return len(title) + 10


@dataclass(slots=True)  # a frozen one takes five times as long to make
class Record:
    """A document without its text, which is read apart and only when it has changed."""

    id: str
    title: str
    text_hash: int
    links: Sequence[str]
    """Targets as written, accepted ones included: ids, aliases, or names not stored yet."""
    anchors: Mapping[str, str]
    aliases: Sequence[str]
    rejected: Sequence[str]
    metadata: Metadata
    sections: Sequence[Section] = ()
    accepted: Sequence[str] = ()
    """Those of `links` that came as feedback."""
    fragments: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For those of `links` that lead to headings: their ids."""
    unlinkable: bytes = b""
    """As `is_linkable` takes it, in 32-bit integers: a job holds every record."""

    def __reduce__(self) -> tuple[object, ...]:
        """Several times as quick as a dataclass's own."""
        return type(self), _values(self)

    @classmethod
    def of(cls, document: Mapping[str, Any]) -> Self:
        """Of a document that was never stored, with the fields that `POST /documents` takes."""
        id, title = document["id"], document.get("title", "")
        return cls(
            id=id,
            title=title,
            text_hash=hash_text(title, document.get("text", "")),
            links=sorted({*document.get("links", ()), *document.get("accepted", ())} - {id}),
            anchors=document.get("anchors", {}),
            aliases=document.get("aliases", []),
            rejected=document.get("rejected", []),
            metadata=document.get("metadata", {}),
            sections=[Section(**section) for section in document.get("sections", ())],
            accepted=document.get("accepted", []),
            fragments=document.get("fragments", {}),
            unlinkable=pack_offsets(document.get("unlinkable", ())),
        )


_values = attrgetter(*(column.name for column in fields(Record)))


class Change(NamedTuple):
    """A document that was written after some revision."""

    id: str
    text_hash: int
    size: int
    """Bytes of title and text."""
    weight: int
    """The work of indexing the rest of it, in bytes of text that take as long."""
    revision: int


def hash_text(title: str, text: str) -> int:
    """A signed 64-bit fingerprint of what gets tokenised. It is stored, so it must not change."""
    digest = xxhash.xxh3_64_digest(f"{title}\0{text}".encode())
    return int.from_bytes(digest, "big", signed=True)


def signature_of(record: Record) -> int:
    """A fingerprint of the text and links. Versions store it, so it must not change."""
    content = "\n".join([str(record.text_hash), *sorted(record.links)])
    return int.from_bytes(xxhash.xxh3_64_digest(content.encode()), "big", signed=True)


def stated_names(metadata: Metadata) -> list[str]:
    """What else a page says that it is called: front matter's `aliases`, as a list or a line."""
    stated = metadata.get(STATED_NAMES[0]) or metadata.get(STATED_NAMES[1])
    names = stated.split(",") if isinstance(stated, str) else stated
    return [n.strip() for n in names if isinstance(n, str)] if isinstance(names, list) else []


def values_of(metadata: Metadata, field: str) -> list[str | int | float]:
    """The strings and numbers in a field, as filters read it: within lists, and with `outer.inner`
    for a nested one."""
    found: list[str | int | float] = []
    for name in metadata if "." in field else metadata.keys() & {field}:
        if name == field or field.startswith(name + "."):
            waiting = [metadata[name]]
            for value in waiting:
                if isinstance(value, list):
                    waiting += value
                elif isinstance(value, dict):
                    found += values_of(value, field[len(name) + 1 :]) if name != field else []
                elif name == field and type(value) in (str, int, float):
                    found.append(value)
    return found


def content_of(record: Record) -> int:
    """A fingerprint of everything but the metadata that only filters read."""
    parts = (record.text_hash, record.links, record.anchors, record.aliases, record.rejected)
    return xxhash.xxh3_64_intdigest(
        orjson.dumps([*parts, record.fragments, stated_names(record.metadata)])
        + pack_sections(record.sections)
        + record.unlinkable
    )


def is_linkable(text: str, unlinkable: Sequence[int], start: int, end: int) -> bool:
    """Whether a link may go around a span of a document's text.

    `unlinkable` has the start and the end of each stretch that a link may not touch, in order. An
    empty stretch is one that a link may not cross, such as the edge of some emphasis.
    """
    words, after = text[start:end], bisect_right(unlinkable, start)
    if not 0 <= start < end <= len(text) or words != words.strip() or "\n" in words:
        return False
    return not after % 2 and (after == len(unlinkable) or end <= unlinkable[after])


def stretches(spans: Iterable[tuple[int, int]]) -> list[int]:
    """The starts and ends of what the spans cover, in order."""
    edges: list[int] = []
    for start, end in sorted(spans):
        if not edges or start > edges[-1]:
            edges += start, end
        elif end > edges[-1]:
            edges[-1] = end
    return edges


def pack_offsets(offsets: Sequence[int]) -> bytes:
    return array("i", offsets).tobytes() if offsets else b""


def pack_sections(sections: Sequence[Section]) -> bytes:
    return orjson.dumps(sections, default=tuple) if sections else b""


def unpack_sections(packed: bytes) -> Sequence[Section]:
    return list(map(Section._make, orjson.loads(packed))) if packed else ()
