"""The live view: one immutable snapshot of a collection, made of a base and what changed since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.index.catalogue import Catalogue
from linkwise.index.filters import Filter, FilterCache
from linkwise.index.graph import Graph, Naming
from linkwise.index.names import NameIndex
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODER, EncodedSpace, Placement, Space, total_variance
from linkwise.index.words import Words
from linkwise.models.version import Version
from linkwise.ragged import NO_ROWS, padded
from linkwise.records import Record

_KEPT_SELECTIONS = 16


class Update(NamedTuple):
    record: Record
    text: str | None
    """None keeps the title and text that the view has indexed."""


@dataclass(frozen=True, eq=False)
class View:
    catalogue: Catalogue
    words: Words
    graph: Graph
    names: NameIndex
    filters: FilterCache
    placement: Placement | None = None
    """None before the first training."""
    spaces: Mapping[str, Space] = field(default_factory=dict)
    """By model name, and under `ENCODER` the pretrained encoder's, with or without a version."""
    variances: Floats | None = None
    """By row: GELD's total variance, or NaN."""

    @property
    def version(self) -> Version | None:
        return self.placement.version if self.placement else None

    @cached_property
    def everything(self) -> Selection:
        return Selection(self.catalogue.alive, is_filtered=False)

    def select(self, condition: Filter | None) -> Selection:
        """The live documents whose current metadata passes."""
        if condition is None:
            return self.everything
        if (selection := self._selections.get(condition)) is None:
            selection = Selection(self.filters.select(condition, self.catalogue), is_filtered=True)
            if len(self._selections) >= _KEPT_SELECTIONS:
                self._selections.clear()
            self._selections[condition] = selection
        return selection

    @cached_property
    def _selections(self) -> dict[Filter, Selection]:
        return {}

    def resolve(self, name: str) -> int | None:
        """The live document that an id or an alias stands for."""
        row = self.catalogue.name_row(name)
        if row is None or self.graph.resolved[row] < 0:
            return None
        return int(self.graph.resolved[row])

    def updated(self, edits: Sequence[Update], deleted_ids: Sequence[str]) -> Self:
        """The next snapshot. One thread updates at a time; this snapshot stays usable."""
        names = self.catalogue.names
        deleted = [row for row in map(self.catalogue.row, deleted_ids) if row is not None]
        records = {names.add(record.id): record for record, _ in edits}
        namings = dict.fromkeys(deleted, Naming())
        for row, record in records.items():
            held = (record.links, record.aliases, record.rejected)
            namings[row] = Naming(*(_sorted_rows({*map(names.add, some)}) for some in held))
        texts = {
            names.find(record.id): self.words.lexicon.add(record.title, text)
            for record, text in edits
            if text is not None
        }
        catalogue = self.catalogue.updated(records, deleted)
        graph, relinked = self.graph.updated(namings, catalogue)
        words = self.words.updated(texts, deleted, catalogue.size)
        named = self.names.updated(records, deleted, catalogue, words)
        view = replace(self, catalogue=catalogue, graph=graph, words=words, names=named)
        if isinstance(encoded := self.spaces.get(ENCODER), EncodedSpace):
            encoded = encoded.rewritten(_sorted_rows({*texts}), catalogue)
            view = replace(view, spaces={**self.spaces, ENCODER: encoded})
        return view._placed(self.catalogue, {*namings}, {*texts, *relinked.tolist()})

    def _placed(self, before: Catalogue, written: set[int], reshaped: set[int]) -> Self:
        """Embed the documents that differ from the base, if their words or links have changed."""
        if self.placement is None:
            return self
        catalogue, moved = self.catalogue, self.placement.moved
        signatures: dict[int, int] = {}
        restored = set()
        for row in written | (reshaped & moved.keys()):
            signature = catalogue.signature(row) if catalogue.alive[row] else None
            in_base = row < catalogue.base_documents
            if signature is None or (in_base and signature == catalogue.base_signatures[row]):
                restored.add(row)
            elif row in reshaped or row not in moved or signature != before.signature(row):
                signatures[row] = signature
        rows = np.array(list(signatures), np.int64)
        dropped = _sorted_rows(restored & moved.keys())
        placement = self.placement.extended(catalogue, self.words).updated(
            rows, np.array(list(signatures.values()), np.int64), dropped, self.words, self.graph
        )

        spaces = dict(self.spaces)
        variances = self.variances
        for name in placement.version.models:
            embedding = placement.embedding(name, rows)
            spaces[name] = spaces[name].updated(rows, embedding.vectors, dropped, catalogue.size)
            if variances is not None and embedding.text_variance is not None:
                variances = padded(variances, catalogue.size, np.nan)
                variances[rows] = total_variance(embedding)
                back = dropped[dropped < catalogue.base_documents]
                variances[back] = total_variance(placement.embedding(name, back))
        return replace(self, placement=placement, spaces=spaces, variances=variances)


def _sorted_rows(rows: set[int]) -> Ints:
    return np.array(sorted(rows), np.int32) if rows else NO_ROWS
