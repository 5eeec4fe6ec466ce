"""The pretrained encoder's vectors: cached by content, and as vector spaces of the view."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints, Mask, prefixed, section
from linkwise.arrays.bundle import read_bundle, write_bundle
from linkwise.arrays.ragged import Ragged, offsets_of, padded
from linkwise.index.catalogue import Catalogue
from linkwise.index.graph import Graph
from linkwise.index.selection import Selection
from linkwise.index.vectors.passages import ByPassage, PassageIndex, Passages
from linkwise.index.vectors.placement import total_variance
from linkwise.index.vectors.space import Searchable, Space
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.encoder.interface import Texts
from linkwise.models.geld_encoder import solve_pages
from linkwise.models.interface import Embedding
from linkwise.models.registry import ENCODER, GELD_ENCODER

_PASSAGES_SUFFIX = ".passages"


@dataclass(frozen=True)
class Encodings:
    name: str
    """The value of `LINKWISE_ENCODER` that they were made under."""
    fingerprint: str
    text_hashes: Ints
    vectors: Floats
    omissions: Ints
    """By text: a fingerprint of the boilerplate that was left out of it, or 0."""
    is_divided: Mask
    """By text: whether `passages` has all that it is to have."""
    passages: Passages
    contents: str = ""
    """A fingerprint of the documents that they were made for, once nothing is missing."""

    @classmethod
    def of_openings(cls, name: str, fingerprint: str, text_hashes: Ints, vectors: Floats) -> Self:
        """With nothing left out, and no passages."""
        zeros, passages = np.zeros(len(text_hashes), np.int64), Passages.none(vectors.shape[1])
        return cls(name, fingerprint, text_hashes, vectors, zeros, zeros > 0, passages)

    @classmethod
    def load(cls, folder: Path) -> Self:
        bundle = read_bundle(folder)
        facts, arrays = bundle.facts, bundle.arrays
        openings = facts["name"], facts["fingerprint"], arrays["text_hashes"], arrays["vectors"]
        if "is_divided" not in arrays:  # as release 0.1 stored them
            return cls.of_openings(*openings)
        passages = Passages(**section("passages", arrays))
        return cls(
            *openings, arrays["omissions"], arrays["is_divided"], passages, facts["contents"]
        )

    def save(self, folder: Path) -> None:
        facts = {"name": self.name, "fingerprint": self.fingerprint, "contents": self.contents}
        arrays = {
            "text_hashes": self.text_hashes,
            "vectors": self.vectors,
            "omissions": self.omissions,
            "is_divided": self.is_divided,
            **prefixed("passages", vars(self.passages)),
        }
        write_bundle(folder, facts, arrays)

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
    passages: PassageIndex | None = None
    solved: Embedding | None = None
    """By the base's row, in the space whose vectors GELD has moved."""

    @classmethod
    def of(
        cls, encodings: Encodings, catalogue: Catalogue, drafts: DraftEncoder | None = None
    ) -> Self:
        hashes = catalogue.base_text_hashes
        space = Space.build(encodings.vectors_of(hashes).astype(np.float32), catalogue.size)
        return cls(
            **vars(space),
            name=encodings.name,
            fingerprint=encodings.fingerprint,
            drafts=drafts,
            passages=PassageIndex.build(encodings.passages, hashes),
        )

    def part(self, rows: Ints, size: int) -> Self:
        """Of a base of these rows alone, which serves no searches."""
        return replace(self, **vars(Space.build(self.base_vectors[rows], size)), passages=None)

    def moved(self, rows: Ints, neighbours: Ragged, size: int) -> Self:
        """GELD's space for a base of these rows, which have these neighbours among themselves."""
        vectors, pages = self.base_vectors, np.arange(len(rows))
        of_pages = Ragged(offsets_of(np.ones(len(rows), bool)), rows.astype(np.int32))
        if index := self.passages:
            later = Ragged(index.offsets, np.arange(len(index.starts), dtype=np.int32))
            owners, passages = later.gather(rows)
            parts = np.append(rows, len(vectors) + passages)
            of_pages = Ragged.from_pairs(np.append(pages, owners), parts, len(rows))
            vectors = np.concatenate([vectors, index.space.base_vectors])
        solved = solve_pages(vectors, of_pages, neighbours)
        solved.vectors[~self.placed[rows]] = 0  # it waits for its text, as in the plain space
        space = Space.build(solved.vectors, size)
        return replace(self, **vars(space), passages=None, solved=solved)

    @classmethod
    def restore(
        cls,
        index_path: Path,
        arrays: Arrays,
        size: int,
        facts: dict[str, Any],
        drafts: DraftEncoder,
    ) -> Self:
        passages = None
        if stored := section("passages", arrays):
            passages = PassageIndex.load(index_path.with_suffix(_PASSAGES_SUFFIX), stored)
        space, solved = Space.load(index_path, arrays, size), section("solved", arrays)
        embedding = Embedding(**solved) if solved else None
        return cls(**vars(space), **facts, drafts=drafts, passages=passages, solved=embedding)

    def save(self, index_path: Path) -> dict[str, Array]:
        arrays = super().save(index_path)
        if self.passages:
            stored = self.passages.save(index_path.with_suffix(_PASSAGES_SUFFIX))
            arrays |= prefixed("passages", stored)
        return arrays | prefixed("solved", self.solved.arrays if self.solved else {})

    @property
    def for_search(self) -> Searchable:
        return ByPassage(self, self.passages) if self.passages else self

    @property
    def facts(self) -> dict[str, Any]:
        return {"name": self.name, "fingerprint": self.fingerprint}

    def encodings(self, catalogue: Catalogue) -> Encodings:
        """What it was made of, less what only the worker needs."""
        hashes = catalogue.base_text_hashes
        found = Encodings.of_openings(self.name, self.fingerprint, hashes, self.base_vectors)
        if (index := self.passages) is None:
            return found
        owners = hashes[index.owners]
        firsts = np.unique(hashes, return_index=True)[1]  # copies of a text share its passages
        passages = Passages(owners, index.starts, owners, index.space.base_vectors)
        return replace(found, passages=passages[np.isin(index.owners, firsts)])

    def rewritten(self, rows: Ints, catalogue: Catalogue) -> Self:
        """Follow writes to `rows`, which `catalogue` already holds."""
        placed = padded(self.placed, catalogue.size)
        for row in rows[rows < catalogue.base_documents].tolist():
            is_as_encoded = catalogue.text_hash(row) == catalogue.base_text_hashes[row]
            placed[row] = is_as_encoded and self.index.clusters[row] >= 0
        return replace(self, placed=placed)

    def encode(self, texts: Texts, is_query: bool) -> Floats | None:
        """By the plain encoder, in either space. None if this process cannot do it now."""
        vectors = self.drafts.encode(self.fingerprint, texts, is_query) if self.drafts else None
        if vectors is None or any(len(vector) != self.dimensions for vector in vectors):
            return None
        return np.array(vectors, np.float32).reshape(-1, self.dimensions)

    def embedding(self, rows: Ints) -> Embedding:
        """Of placed rows."""
        return self.solved.rows(rows) if self.solved else Embedding(self.vectors(rows))

    @cached_property
    def total_variances(self) -> Floats:
        """By row, in GELD's space. Only placed rows mean anything."""
        assert self.solved
        return padded(total_variance(self.solved), len(self.placed), np.nan)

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


def encoded_spaces(
    encodings: Encodings, catalogue: Catalogue, graph: Graph, drafts: DraftEncoder | None
) -> dict[str, EncodedSpace]:
    """A base's, by name."""
    plain, rows = EncodedSpace.of(encodings, catalogue, drafts), np.arange(catalogue.base_documents)
    return {ENCODER: plain, GELD_ENCODER: plain.moved(rows, graph.neighbours, catalogue.size)}
