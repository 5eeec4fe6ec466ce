"""Tell whether a document is still what a model was fitted on."""

import xxhash

from linkwise.records import Record


def signature_of(record: Record) -> int:
    """A fingerprint of the text and links. Versions store it, so it must not change."""
    content = "\n".join([str(record.text_hash), *sorted(record.links)])
    return int.from_bytes(xxhash.xxh3_64_digest(content.encode()), "big", signed=True)
