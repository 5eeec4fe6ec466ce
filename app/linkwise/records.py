"""Stored documents as the store hands them to the index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson
import xxhash

Metadata = dict[str, Any]


@dataclass(frozen=True, slots=True)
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


def content_of(record: Record) -> int:
    """A fingerprint of everything but the metadata."""
    parts = (record.text_hash, record.links, record.anchors, record.aliases, record.rejected)
    return xxhash.xxh3_64_intdigest(orjson.dumps(parts))
