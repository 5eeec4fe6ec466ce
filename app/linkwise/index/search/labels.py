"""The labels of one segment's documents: the names and link texts by which search finds a page.

A label's *target* is the row of the name that it is for. Its *sources* are the documents that it
was read from, which for a link text are other pages. It counts only while a reader may see one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints, prefixed, section
from linkwise.arrays.ragged import Ragged, offsets_of
from linkwise.arrays.strings import GrowingIndex, StringIndex
from linkwise.index.search.cutter import Cutter
from linkwise.index.search.names import (
    ANCHOR,
    LONGEST,
    NAME,
    Worth,
    labels_of,
    name_key,
    plain_name,
    worths_of,
)
from linkwise.index.search.postings import Postings, Source, invert
from linkwise.records import Record
from linkwise.text.search_terms import SearchAnalyser
from linkwise.text.tokens import Scanner

_COLUMNS = ["targets", "frequencies", "namings", "fields", "source_offsets", "sources"]
_COLUMNS += ["keys", "by_key"]


@dataclass(frozen=True, eq=False)
class LabelSegment:
    postings: Postings
    """Its documents are labels. Those whose words count come first, and only they are in it."""
    # By label
    targets: Ints
    frequencies: Floats
    namings: Floats
    fields: Ints
    """Its `Worth.field`."""
    source_offsets: Ints
    sources: Ints
    """Rows."""
    keys: Ints
    by_key: Ints
    """Each label's `name_key`, ascending, and the label."""

    @classmethod
    def build(
        cls,
        records: Sequence[Record],
        rows: Ints,
        languages: Ints,
        name_row: Callable[[str], int | None],
        analyser: SearchAnalyser,
        searchable: Sequence[str],
    ) -> Self:
        worded: dict[tuple[str, Worth, int, int, int], list[int]] = {}
        others: dict[tuple[str, Worth, int, int, int], list[int]] = {}
        fields = worths_of(searchable)
        for record, row, language in zip(records, rows.tolist(), languages.tolist(), strict=True):
            own = [row]
            for text, worth, kind in labels_of(record, fields):
                (worded if worth.frequency else others)[text, worth, kind, row, language] = own
            for name, text in record.anchors.items():
                if (target := name_row(name)) is not None:
                    worded.setdefault((text[:LONGEST], ANCHOR, NAME, target, language), []).append(
                        row
                    )
        labels, sources = [*worded, *others], [*worded.values(), *others.values()]
        keys = np.array([name_key(plain_name(label[0]), label[2]) for label in labels], np.uint64)
        by_key = keys.argsort(kind="stable").astype(np.int32)
        spoken = np.array([label[4] for label in worded], np.uint8)
        return cls(
            postings=_postings([label[0] for label in worded], spoken, analyser),
            targets=np.array([label[3] for label in labels], np.int32),
            frequencies=np.array([label[1].frequency for label in labels], np.float32),
            namings=np.array([label[1].naming for label in labels], np.float32),
            fields=np.array([label[1].field for label in labels], np.uint8),
            source_offsets=offsets_of(np.fromiter(map(len, sources), np.int64, len(sources))),
            sources=np.fromiter(chain.from_iterable(sources), np.int32),
            keys=keys[by_key],
            by_key=by_key,
        )

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        postings = Postings.restore(section("postings", arrays))
        return cls(postings, *(arrays[name] for name in _COLUMNS))

    def export(self) -> dict[str, Array]:
        columns = {name: getattr(self, name) for name in _COLUMNS}
        return columns | prefixed("postings", self.postings.export())


def _postings(texts: list[str], languages: Ints, analyser: SearchAnalyser) -> Postings:
    """With forms of their own, as a label's words need be in no text."""
    forms = GrowingIndex(StringIndex.of([]))
    scanner = Scanner(forms.add, len(texts), True)
    values, _, offsets = scanner.read_many(texts)
    tokens = Ragged(offsets, values)
    cutter = Cutter(tokens, np.array([len(forms[n]) for n in range(len(forms))], np.int32))
    for number, text in enumerate(texts):
        cutter.align(number, text)
    zeros = np.zeros(len(texts), np.int32)
    passages = Ragged(np.arange(len(texts) + 1), zeros)
    return invert(Source(tokens, forms, zeros, cutter.is_joined, languages, passages), analyser)
