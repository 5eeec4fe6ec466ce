"""What an index of the mirror holds: its mapping, and an entry of the feed as its document."""

import math
import re
import struct
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from linkwise.client.replies import Entry

Json = dict[str, Any]
VectorKind = Literal["knn_vector", "binary"]

MOST_NUMBER_FIELDS = 100  # an index refuses documents once it has 1,000 fields
_is_plain_name = re.compile(r"[\w-]{1,100}").fullmatch


@dataclass(frozen=True)
class Layout:
    """The user's choices. A change in any of them takes a new index."""

    model: str = "auto"
    related: int = 10
    analyzer: str = "english"
    shards: int | None = None
    format: int = 1
    """Rises when the mapping or the documents change."""


def definition(layout: Layout, vectors: VectorKind | None, dimensions: int | None) -> Json:
    """The body that creates an index."""
    text, name = {"type": "text", "analyzer": layout.analyzer}, {"type": "keyword"}
    properties: Json = {
        **dict.fromkeys(("id", "aliases", "links", "backlinks", "related"), name),
        **dict.fromkeys(("title", "text"), text),
        # A page's many backlinks must not count against it, as a long text does.
        "anchors": text | {"norms": False},
        "link_count": {"type": "integer"},
        "backlink_count": {"type": "integer"},
        # One field whatever the keys, so that no two documents can disagree on a type.
        "metadata": {"type": "flat_object"},
        "numbers": {"type": "object"},
    }
    settings: Json = {"number_of_shards": layout.shards} if layout.shards else {}
    if vectors == "knn_vector":
        settings["knn"] = True
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        properties["vector"] = {"type": vectors, "dimension": dimensions, "method": method}
    elif vectors == "binary":
        properties["vector"] = {"type": vectors, "doc_values": True}
    mappings = {"dynamic": False, "properties": properties}
    return {"settings": {"index": settings}, "mappings": mappings}


def source_of(entry: Entry, vectors: VectorKind | None) -> Json:
    document, graph = entry["document"], entry["graph"]
    source: Json = {
        "id": entry["id"],
        "title": document["title"],
        "text": document["text"],
        "aliases": document["aliases"],
        "metadata": document["metadata"],
        "numbers": numbers_of(document["metadata"]),
        **graph,
        "link_count": len(graph["links"]),
        "backlink_count": len(graph["backlinks"]),
        "related": entry.get("related", []),
    }
    if vectors and (vector := entry.get("vector")):
        source["vector"] = vector if vectors == "knn_vector" else _packed(unit(vector))
    return source


def with_unindexed_metadata(source: Json) -> Json:
    """For metadata that OpenSearch refuses. The mapping is not dynamic, so it is only stored."""
    rest = {name: value for name, value in source.items() if name != "metadata"}
    return rest | {"unindexed_metadata": source["metadata"]}


def numbers_of(metadata: Mapping[str, Any]) -> dict[str, float]:
    """A `flat_object` compares its values as strings, so numbers are also kept apart."""
    return {
        name: float(value)
        for name, value in metadata.items()
        if type(value) in (int, float) and _is_plain_name(name)
    }


def unit(vector: Sequence[float]) -> list[float]:
    length = math.hypot(*vector)
    return [value / length for value in vector]


def unpacked(vector: list[float] | str) -> list[float]:
    """Of a document's `vector`, of either kind."""
    if isinstance(vector, list):
        return vector
    return [value for (value,) in struct.iter_unpack(">f", b64decode(vector))]


def _packed(vector: Sequence[float]) -> str:
    return b64encode(struct.pack(f">{len(vector)}f", *vector)).decode()
