"""The live view: one immutable snapshot of a collection, made of a base and what changed since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import NO_ROWS, padded
from linkwise.caches import SizedCache
from linkwise.index.catalogue import Catalogue
from linkwise.index.filters import Fields, Filter, size_of
from linkwise.index.graph import Graph, Naming
from linkwise.index.names import NameIndex
from linkwise.index.selection import Selection
from linkwise.index.vectors import EncodedSpace, Placement, Space, total_variance
from linkwise.index.words import Words
from linkwise.models.version import Version
from linkwise.records import Record, pack_sections
from linkwise.text.texts import Text

if TYPE_CHECKING:  # the light install has no search
    from linkwise.index.search import SearchIndex

# Of selections. A miss costs a pass over the matching rows, and no more.
_KEPT_BYTES, _FEWEST_KEPT, _BYTES_A_ROW, _OBJECT_BYTES = 16 << 20, 16, 10, 8000


class Update(NamedTuple):
    record: Record
    text: Text | None
    """In the forms of the view's lexicon. None if the view has indexed this very title and text."""


@dataclass(frozen=True, eq=False)
class View:
    catalogue: Catalogue
    words: Words
    graph: Graph
    names: NameIndex
    fields: Fields
    search: "SearchIndex | None" = None
    """None in a view that serves no searches, such as a training's."""
    placement: Placement | None = None
    """None before the first training."""
    spaces: Mapping[str, Space] = field(default_factory=dict)
    """By model name. The pretrained encoder's are there with or without a version."""
    variances: Floats | None = None
    """By row: GELD's total variance, or NaN."""

    @property
    def version(self) -> Version | None:
        return self.placement.version if self.placement else None

    @cached_property
    def everything(self) -> Selection:
        return Selection(self.catalogue.alive, is_filtered=False)

    @cached_property
    def without_stated_names(self) -> Self:
        """For a reader from whom the metadata that states them is hidden."""
        return replace(self, names=self.names.without_stated)

    def select(self, condition: Filter | None) -> Selection:
        """The live documents whose current metadata passes."""
        if condition is None:
            return self.everything
        return self._selections.get(condition) or self._select(condition)

    def _select(self, condition: Filter) -> Selection:
        selection = Selection(self.fields.select(condition, self.catalogue), is_filtered=True)
        # What indexes keep on a selection grows with the rows and the terms.
        size = _BYTES_A_ROW * self.catalogue.size + len(self.words.own_counts) + _OBJECT_BYTES
        self._selections.put(condition, selection, size + size_of(condition))
        return selection

    @cached_property
    def _selections(self) -> SizedCache[Filter, Selection]:
        return SizedCache(max(_KEPT_BYTES, _FEWEST_KEPT * _BYTES_A_ROW * self.catalogue.size))

    def resolve(self, name: str) -> int | None:
        """The live document that an id or an alias stands for."""
        row = self.catalogue.name_row(name)
        if row is None or self.graph.resolved[row] < 0:
            return None
        return int(self.graph.resolved[row])

    def updated(self, updates: Sequence[Update], deleted_ids: Sequence[str]) -> Self:
        """The next snapshot. One thread updates at a time; this snapshot stays usable."""
        number = self.catalogue.names.add
        deleted = [row for row in map(self.catalogue.row, deleted_ids) if row is not None]
        records = {number(record.id): record for record, _ in updates}
        revised = {row: r for row, r in records.items() if not self.catalogue.has_content(r)}
        namings = dict.fromkeys(deleted, Naming())
        for row, record in revised.items():
            held = (record.links, record.aliases, record.rejected)
            namings[row] = Naming(*(_sorted_rows({*map(number, some)}) for some in held))
        texts = {number(record.id): text for record, text in updates if text}
        recut = {  # a page's passages follow its sections
            row: self.words.text(row)
            for row, record in revised.items()
            if row not in texts
            and pack_sections(record.sections) != self.catalogue.packed_sections(row)
        }
        catalogue = self.catalogue.updated(records, deleted)
        graph, relinked = self.graph.updated(namings, catalogue)
        words = self.words.updated(texts | recut, deleted, catalogue.size)
        view = replace(
            self,
            catalogue=catalogue,
            graph=graph,
            words=words,
            names=self.names.updated(revised, deleted, catalogue, words, graph),
            fields=self.fields.updated(catalogue),
            search=self.search and self.search.updated(catalogue, words),
        )
        for name, space in self.spaces.items():
            if isinstance(space, EncodedSpace):
                encoded = space.rewritten(_sorted_rows({*texts}), catalogue)
                view = replace(view, spaces={**view.spaces, name: encoded})
        reshaped = {*texts, *relinked.tolist(), *words.with_other_boilerplate(self.words)}
        return view._placed(self.catalogue, {*namings}, reshaped)

    def _placed(self, before: Catalogue, written: set[int], reshaped: set[int]) -> Self:
        """Embed the documents whose words or links have changed, as a new base would."""
        if self.placement is None:
            return self
        catalogue, moved = self.catalogue, self.placement.moved
        # The base embedded these from links that may have changed at their other ends.
        relinked = np.intersect1d(self.placement.inferred_rows, _sorted_rows(reshaped)).tolist()
        movable = moved.keys() | relinked
        signatures = {
            row: catalogue.signature(row)
            for row in written | (reshaped & movable)
            if catalogue.alive[row]
            and (row in reshaped or catalogue.signature(row) != before.signature(row))
        }
        rows = np.array(list(signatures), np.int64)
        placement = self.placement.extended(catalogue, self.words).updated(
            rows, np.array(list(signatures.values()), np.int64), self.words, self.graph
        )

        spaces = dict(self.spaces)
        variances = self.variances
        for name in placement.version.models:
            embedding = placement.embedding(name, rows)
            spaces[name] = spaces[name].updated(rows, embedding.vectors, catalogue.size)
            if variances is not None and embedding.text_variance is not None:
                variances = padded(variances, catalogue.size, np.nan)
                variances[rows] = total_variance(embedding)
        return replace(self, placement=placement, spaces=spaces, variances=variances)


def _sorted_rows(rows: set[int]) -> Ints:
    return np.array(sorted(rows), np.int32) if rows else NO_ROWS
