"""Apply a filter to current metadata, without going over every edit on every request."""

from collections.abc import Mapping

from linkwise.arrays import Mask
from linkwise.index.catalogue import Catalogue
from linkwise.index.filters.fields import FieldIndex, select
from linkwise.index.filters.language import Filter
from linkwise.ragged import padded
from linkwise.records import Record

_KEPT_MASKS = 32


class FilterCache:
    """Shared by every snapshot of a base."""

    def __init__(self, fields: FieldIndex) -> None:
        self.fields = fields
        self._masks: dict[Filter, tuple[Mapping[int, Record], Mask]] = {}

    def select(self, condition: Filter, catalogue: Catalogue) -> Mask:
        # The cached mask may come from an earlier snapshot or from a later one.
        cached = self._masks.get(condition)
        applied, mask = cached or ({}, self.fields.select(condition, catalogue.base_documents))
        mask = padded(mask[: catalogue.size], catalogue.size)
        edits = catalogue.edits
        stale = [row for row, record in edits.items() if applied.get(row) is not record]
        stale += [row for row in applied.keys() - edits.keys() if row < catalogue.base_documents]
        mask[stale] = select(condition, [catalogue.metadata(row) for row in stale])
        if cached is None and len(self._masks) >= _KEPT_MASKS:
            self._masks.clear()
        self._masks[condition] = edits, mask
        return mask & catalogue.alive
