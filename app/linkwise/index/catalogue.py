"""Which document each row holds: its id, title, metadata and sections."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import orjson

from linkwise.arrays import Array, Arrays, Ints, Mask, prefixed, section
from linkwise.arrays.ragged import padded
from linkwise.arrays.strings import GrowingIndex, StringIndex, Strings
from linkwise.index.segments import SegmentMap
from linkwise.records import (
    Metadata,
    Record,
    Section,
    content_of,
    pack_sections,
    signature_of,
    unpack_sections,
)

_STRINGS = ("titles", "metadatas", "sections", "fragments", "unlinkable")
_FINGERPRINTS = ("text_hashes", "signatures", "contents")


@dataclass(frozen=True)
class StoredFields:
    """What a reply needs of one segment's documents, by document number."""

    titles: Strings
    metadatas: Strings
    """As JSON."""
    sections: Strings
    fragments: Strings
    """As JSON, or empty."""
    unlinkable: Strings
    text_hashes: Ints
    signatures: Ints
    contents: Ints
    records: Sequence[Record] = ()
    """Of a segment written since the base, which a later one may absorb."""

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self:
        return cls(
            Strings(Strings.pack(record.title.encode() for record in records)),
            Strings(Strings.pack(orjson.dumps(record.metadata) for record in records)),
            Strings(Strings.pack(pack_sections(record.sections) for record in records)),
            Strings(
                Strings.pack(orjson.dumps(r.fragments) if r.fragments else b"" for r in records)
            ),
            Strings(Strings.pack(record.unlinkable for record in records)),
            np.array([record.text_hash for record in records], np.int64),
            np.array([signature_of(record) for record in records], np.int64),
            np.array([content_of(record) for record in records], np.uint64),
        )

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        fields: dict[str, Any] = {name: Strings(section(name, arrays)) for name in _STRINGS}
        fields |= {name: arrays[name] for name in _FINGERPRINTS}
        return cls(**fields)

    def export(self) -> dict[str, Array]:
        arrays = {name: getattr(self, name) for name in _FINGERPRINTS}
        for name in _STRINGS:
            arrays |= prefixed(name, getattr(self, name).arrays)
        return arrays


@dataclass(frozen=True)
class Catalogue:
    """The base's documents come first, sorted by id; then names that are not documents of the
    base. A row is its name's for as long as the base serves, through edits and deletion."""

    names: GrowingIndex
    map: SegmentMap
    stored: tuple[StoredFields, ...]
    places: dict[int, int] = field(default_factory=dict)
    """For a row newer than the base: how many of the base's ids precede its own."""

    def __reduce__(self) -> tuple[object, ...]:
        assert len(self.stored) == 1, "only a base's catalogue travels"
        return type(self).restore, (self.export(),)

    @classmethod
    def build(cls, records: Sequence[Record], names: Sequence[str]) -> Self:
        index = GrowingIndex(StringIndex.of(names))
        return cls(index, SegmentMap.of_base(len(records), len(names)), (StoredFields.of(records),))

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        names = GrowingIndex(StringIndex(section("names", arrays)))
        stored = StoredFields.restore(arrays)
        return cls(names, SegmentMap.of_base(len(stored.titles), len(names)), (stored,))

    def export(self) -> dict[str, Array]:
        return prefixed("names", self.names.frozen.arrays) | self.stored[0].export()

    def updated(self, records: Mapping[int, Record], deleted: Sequence[int]) -> Self:
        def build(rows: Ints) -> StoredFields:
            held = [records.get(row) or self.record(row) for row in rows.tolist()]
            return replace(StoredFields.of(held), records=held)

        weight = sum(1 + len(record.anchors) + len(record.sections) for record in records.values())
        segments = self.map.updated(records, deleted, len(self.names), weight, self.id)
        return replace(self, map=segments, stored=segments.pieces(self.stored, build))

    @cached_property
    def alive(self) -> Mask:
        return np.asarray(self.map.segment_of >= 0)

    @property
    def size(self) -> int:
        return len(self.map.segment_of)

    @property
    def base_documents(self) -> int:
        return len(self.map.rows[0])

    @property
    def base_text_hashes(self) -> Ints:
        return self.stored[0].text_hashes

    @property
    def base_signatures(self) -> Ints:
        return self.stored[0].signatures

    def name_row(self, name: str) -> int | None:
        row = self.names.find(name)
        return row if 0 <= row < self.size else None

    def row(self, document_id: str) -> int | None:
        """The row of a live document."""
        row = self.name_row(document_id)
        return row if row is not None and self.map.segment_of.item(row) >= 0 else None

    def id(self, row: int) -> str:
        return self.names[row]

    def record(self, row: int) -> Record:
        """Of a document written since the base."""
        stored, number = self._entry(row)
        return stored.records[number]

    def title(self, row: int) -> str:
        stored, number = self._entry(row)
        return stored.titles[number]

    def metadata(self, row: int) -> Metadata:
        stored, number = self._entry(row)
        metadata: Metadata = orjson.loads(stored.metadatas.encoded(number))
        return metadata

    def shown(self, rows: Ints) -> list[tuple[str, str, Any]]:
        """The id, title and metadata of live rows, for `orjson`. The metadata is JSON already."""
        segments, names = self.map, self.names
        held = map(self.stored.__getitem__, segments.segment_of.take(rows).tolist())
        numbers = segments.number_of.take(rows).tolist()
        return [
            (names[row], stored.titles[number], orjson.Fragment(stored.metadatas.encoded(number)))
            for row, stored, number in zip(rows.tolist(), held, numbers, strict=True)
        ]

    def packed_sections(self, row: int) -> bytes:
        stored, number = self._entry(row)
        return stored.sections.encoded(number)

    def sections(self, row: int) -> Sequence[Section]:
        return unpack_sections(self.packed_sections(row))

    def fragments(self, row: int) -> Mapping[str, Sequence[str]]:
        stored, number = self._entry(row)
        fragments: dict[str, list[str]] = orjson.loads(stored.fragments.encoded(number) or b"{}")
        return fragments

    def unlinkable(self, row: int) -> Sequence[int]:
        """For `is_linkable`."""
        stored, number = self._entry(row)
        return memoryview(stored.unlinkable.encoded(number)).cast("i")

    def text_hash(self, row: int) -> int:
        stored, number = self._entry(row)
        return int(stored.text_hashes[number])

    @cached_property
    def text_hashes(self) -> Ints:
        hashes = np.zeros(self.size, np.int64)
        for rows, stored in zip(self.map.rows, self.stored, strict=True):
            hashes[rows] = stored.text_hashes
        return hashes

    def signature(self, row: int) -> int:
        stored, number = self._entry(row)
        return int(stored.signatures[number])

    def has_content(self, record: Record) -> bool:
        """Whether the live document of that id differs from it in metadata at most."""
        if (row := self.row(record.id)) is None:
            return False
        stored, number = self._entry(row)
        return int(stored.contents[number]) == content_of(record)

    def id_places(self, rows: Ints) -> Ints:
        """Where the ids of these live rows stand among those of all live documents."""
        return self.id_ranks.take(rows)

    @cached_property
    def rows_by_id(self) -> Ints:
        """The live rows, in the order of their ids."""
        count = self.base_documents
        newer = sorted((self.alive[count:].nonzero()[0] + count).tolist(), key=self.id)
        for row in {*newer} - self.places.keys():
            self.places[row] = bisect_left(self.names.frozen, self.id(row), 0, count)
        rows = np.insert(self.map.rows[0], [*map(self.places.__getitem__, newer)], newer)
        return rows[self.alive.take(rows)]

    @cached_property
    def id_ranks(self) -> Ints:
        """By live row: its position in `rows_by_id`."""
        if self.map.count == self.base_documents and self.alive[: self.base_documents].all():
            return padded(self.map.rows[0], self.size)
        ranks = np.zeros(self.size, np.int32)
        ranks[self.rows_by_id] = np.arange(len(self.rows_by_id))
        return ranks

    def _entry(self, row: int) -> tuple[StoredFields, int]:
        """A deleted document of the base keeps its entry there."""
        segments = self.map
        return self.stored[max(segments.segment_of.item(row), 0)], segments.number_of.item(row)
