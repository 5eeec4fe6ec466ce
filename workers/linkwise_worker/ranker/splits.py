"""Hide some of a collection's documents, and some of the links among the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from linkwise.arrays import Ints, Mask
from linkwise.arrays.ragged import Ragged
from linkwise.index.building import build_base
from linkwise.index.corpus import Corpus
from linkwise.index.vectors import ENCODER, GELD_ENCODER, EncodedSpace
from linkwise.index.view import View
from linkwise.records import Record, stated_names
from linkwise.text.texts import Texts
from linkwise_worker.ranker.wording import Wording

FOLDS = 10
_GATHERINGS = 5000
_NEIGHBOURS_FOLLOWED = 20
_ONE_WAY_SHARE = 0.7
"""Of the pairs. The others lose both directions, or a collection whose links are all mutual would
teach nothing else."""


class Material(NamedTuple):
    """What the ranker learns from: a base, and what its documents hold beyond it."""

    base: View
    read: Callable[[Ints], Sequence[Record]]
    """The records of some rows."""
    judged: Sequence[Record]
    """At least those that have accepted or rejected a link."""

    @classmethod
    def of(cls, corpus: Corpus, base: View) -> Self:
        return cls(base, lambda rows: [corpus.records[row] for row in rows], corpus.records)


@dataclass(frozen=True)
class Split:
    """A *document* is a row of the whole collection; a *row* is one of the split's view."""

    base: View
    wording: Wording
    stored: Ints
    """The documents that stay, ascending."""
    unseen: Ints
    """The hidden documents."""
    sources: Ints
    targets: Ints
    visible: Mask
    """By link, between documents."""

    @cached_property
    def rows(self) -> Ints:
        """By document: its row, or -1."""
        rows = np.full(self.base.catalogue.base_documents, -1, np.int32)
        rows[self.stored] = np.arange(len(self.stored))
        return rows

    def hidden(self, *, inward: bool) -> Ragged:
        """By document: the stored documents at the other end of its hidden links."""
        near, far = (self.targets, self.sources) if inward else (self.sources, self.targets)
        kept = ~self.visible & (self.rows[far] >= 0)
        return Ragged.from_pairs(near[kept], far[kept], len(self.rows))

    def view(self, cuts: Mapping[int, Sequence[int]]) -> View:
        """The collection without what is hidden. `cuts` has, by source, the targets of links whose
        sentences go too."""
        whole, stored = self.base.words.base_texts, self.stored
        shortened = {
            self.rows.item(source): whole[source].only(self.wording.without_sentences(source, ends))
            for source, ends in cuts.items()
        }
        texts = Texts(
            whole.forms.taken(stored).replaced({row: t.forms for row, t in shortened.items()}),
            whole.title_lengths[stored],
            whole.lines.taken(stored).replaced({row: t.lines for row, t in shortened.items()}),
        )
        visible = self.visible
        links = Ragged.from_pairs(self.sources[visible], self.targets[visible], len(self.rows))
        records = [self._record(document, links[document].tolist()) for document in stored.tolist()]
        view = build_base(Corpus(records, self.base.words.lexicon, texts))
        if not isinstance(encoded := self.base.spaces.get(ENCODER), EncodedSpace):
            return view
        size = view.catalogue.size
        moved = encoded.moved(stored, view.graph.neighbours, size)
        return replace(view, spaces={ENCODER: encoded.part(stored, size), GELD_ENCODER: moved})

    def _record(self, document: int, targets: list[int]) -> Record:
        """A hidden link's anchor would give it away, so it goes too."""
        records, written = self.wording.records, self.wording.anchors(document)
        own, links = records[document], [records[target].id for target in targets]
        anchors = {records[target].id: written[target] for target in targets if target in written}
        names = stated_names(own.metadata)
        metadata = {"aliases": names} if names else {}
        return Record(
            own.id,
            own.title,
            own.text_hash,
            links,
            anchors,
            own.aliases,
            (),
            metadata,
            own.sections,
        )


class Folds:
    """Ten splits for cross-validation. Every document and every link is hidden in one of them."""

    def __init__(self, material: Material, documents: Ints, seed: int) -> None:
        """Only `documents`, ascending, take part."""
        self._base = base = material.base
        records = dict(zip(documents.tolist(), material.read(documents), strict=True))
        self._wording, self._documents = Wording(base, records), documents
        random = np.random.default_rng(seed)
        size = base.catalogue.base_documents
        self._document_folds = np.full(size, -1)
        self._document_folds[documents] = random.permutation(len(documents)) % FOLDS
        owners, targets = base.graph.outgoing.gather(documents)
        inside = self._document_folds[targets] >= 0
        self.sources, self.targets = documents[owners[inside]], targets[inside]
        draws = random.integers(2**31, size=size)
        of_pair = draws[self.sources] * draws[self.targets] >> 24
        is_apart = (of_pair // FOLDS % 100 < 100 * _ONE_WAY_SHARE) & (self.sources < self.targets)
        self._link_folds = (of_pair + is_apart * (FOLDS // 2)) % FOLDS

    def split(self, fold: int) -> Split:
        is_unseen = self._document_folds == fold
        hidden = is_unseen[self.sources] | is_unseen[self.targets] | (self._link_folds == fold)
        return self.hiding(hidden, is_unseen[self._documents])

    def hiding(self, links: Mask, documents: Mask | None = None) -> Split:
        """`links` is by link, and covers those of the hidden `documents`."""
        documents = np.zeros(len(self._documents), bool) if documents is None else documents
        stored, unseen = self._documents[~documents], self._documents[documents]
        return Split(self._base, self._wording, stored, unseen, self.sources, self.targets, ~links)


def linked_part(base: View, size: int, seed: int) -> Ints:
    """Up to `size` documents, ascending. They are gathered along links, since a random sample
    would keep few of those."""
    count = base.catalogue.base_documents
    if count <= size:
        return np.arange(count)
    taken = np.zeros(count, bool)
    room = size
    for starts in np.array_split(np.random.default_rng(seed).permutation(count), _GATHERINGS):
        reached: Ints = starts
        while room and len(reached := np.unique(reached[~taken[reached]])[:room]):
            taken[reached] = True
            room -= len(reached)
            reached = base.graph.neighbours.gather(reached, _NEIGHBOURS_FOLLOWED)[1]
    return taken.nonzero()[0]
