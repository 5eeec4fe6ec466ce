"""The pretrained encoder's vectors: cached by content, and as a vector space of the view."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.bundle import read_bundle, write_bundle
from linkwise.index.catalogue import Catalogue
from linkwise.index.selection import Selection
from linkwise.index.vectors.space import Space
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.ragged import padded

ENCODER = "encoder"


@dataclass(frozen=True)
class Encodings:
    name: str
    """The value of `LINKWISE_ENCODER` that they were made under."""
    fingerprint: str
    text_hashes: Ints
    vectors: Floats
    contents: str = ""
    """A fingerprint of the documents that they were made for, once none is missing."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        bundle = read_bundle(folder)
        facts, arrays = bundle.facts, bundle.arrays
        hashes, vectors = arrays["text_hashes"], arrays["vectors"]
        return cls(facts["name"], facts["fingerprint"], hashes, vectors, facts["contents"])

    def save(self, folder: Path) -> None:
        facts = {"name": self.name, "fingerprint": self.fingerprint, "contents": self.contents}
        write_bundle(folder, facts, {"text_hashes": self.text_hashes, "vectors": self.vectors})

    def holds(self, text_hashes: Ints) -> Mask:
        return np.isin(text_hashes, self.text_hashes)

    def vectors_of(self, text_hashes: Ints) -> Floats:
        """Zeros for a text that has not been encoded."""
        held = self.holds(text_hashes)
        order = self.text_hashes.argsort()
        vectors = np.zeros((len(text_hashes), self.vectors.shape[1]), self.vectors.dtype)
        vectors[held] = self.vectors[
            order[self.text_hashes.searchsorted(text_hashes[held], sorter=order)]
        ]
        return vectors


@dataclass(frozen=True, kw_only=True)
class EncodedSpace(Space):
    """Only the worker encodes documents, so one written since the base has no position here."""

    name: str
    fingerprint: str
    drafts: DraftEncoder | None = None

    @classmethod
    def of(cls, space: Space, facts: dict[str, Any], drafts: DraftEncoder | None = None) -> Self:
        return cls(space.base_vectors, space.index, space.placed, **facts, drafts=drafts)

    @property
    def facts(self) -> dict[str, Any]:
        return {"name": self.name, "fingerprint": self.fingerprint}

    def rewritten(self, rows: Ints, catalogue: Catalogue) -> Self:
        """Follow writes to `rows`, which `catalogue` already holds."""
        placed = padded(self.placed, catalogue.size)
        for row in rows[rows < catalogue.base_documents].tolist():
            is_as_encoded = catalogue.text_hash(row) == catalogue.base_text_hashes[row]
            placed[row] = is_as_encoded and self.index.clusters[row] >= 0
        return replace(self, placed=placed)

    def encode(self, title: str, text: str) -> Floats:
        """A draft's vector; zero if this process cannot make it now."""
        vector = self.drafts.encode(self.fingerprint, title, text) if self.drafts else None
        return np.zeros(self.dimensions, np.float32) if vector is None else vector

    def vectors(self, rows: Ints) -> Floats:
        vectors = self.base_vectors.take(rows, axis=0, mode="clip")
        vectors[~self.placed.take(rows)] = 0
        return vectors

    def nearest(self, query: Floats, selection: Selection, count: int) -> Ints:
        if len(self._outdated):
            selection = selection.without(self._outdated)
        return super().nearest(query, selection, count)

    @cached_property
    def _outdated(self) -> Ints:
        indexed = self.index.clusters >= 0
        return (indexed & ~self.placed[: len(indexed)]).nonzero()[0]
