"""The metadata of every live document: the base's index, under small ones of what changed since."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from linkwise.arrays import Ints, Mask
from linkwise.index.catalogue import Catalogue
from linkwise.index.filters.fields import FieldIndex
from linkwise.index.filters.language import Filter
from linkwise.ragged import padded

# A new layer absorbs the one before it unless that is this many times larger.
_LAYER_RATIO = 8


@dataclass(frozen=True)
class Fields:
    base: FieldIndex
    layers: tuple[tuple[Ints, FieldIndex], ...] = ()
    """Each with its rows, in the order of their ids. A later one overrides an earlier one."""

    def updated(self, written: Iterable[int], catalogue: Catalogue) -> Self:
        """`catalogue` already holds the change."""
        layers, held = list(self.layers), set(written)
        if not held:
            return self
        while layers and len(layers[-1][0]) <= _LAYER_RATIO * len(held):
            held.update(layers.pop()[0].tolist())
        rows = sorted((row for row in held if row in catalogue.edits), key=catalogue.id)
        layers.append((np.array(rows), FieldIndex.of(map(catalogue.metadata, rows))))
        return replace(self, layers=tuple(layers))

    def select(self, condition: Filter, catalogue: Catalogue) -> Mask:
        in_base = self.base.select(condition, catalogue.id, catalogue.base_documents)
        mask = padded(in_base, catalogue.size)
        for rows, index in self.layers:
            mask[rows] = index.select(condition, partial(_id_at, catalogue, rows), len(rows))
        return mask & catalogue.alive


def _id_at(catalogue: Catalogue, rows: Ints, position: int) -> str:
    return catalogue.id(rows.item(position))
