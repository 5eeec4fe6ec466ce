"""Hide a tenth of a collection's documents, and a tenth of the linked pairs among the rest."""

from dataclasses import dataclass, replace

import numpy as np

from linkwise.arrays import Ints
from linkwise.index.base import build_base
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.ragged import Ragged
from linkwise.records import Record

FOLDS = 10
_GATHERINGS = 5000
_NEIGHBOURS_FOLLOWED = 20


@dataclass(frozen=True)
class Split:
    """A *document* is a row of the whole collection; a *row* is one of `view`."""

    view: View
    """The collection without what is hidden."""
    stored: Ints
    """By row: its document."""
    unseen: Ints
    """The hidden documents."""
    hidden_outgoing: Ragged
    hidden_incoming: Ragged
    """By document: the rows at the other end of its hidden links."""


class Folds:
    """Every document and every linked pair is hidden in one of ten splits."""

    def __init__(self, corpus: Corpus, base: View, documents: Ints, seed: int) -> None:
        """Only `documents`, ascending, take part."""
        self._corpus, self._base, self._documents = corpus, base, documents
        random = np.random.default_rng(seed)
        size = len(corpus.records)
        self._document_folds = np.full(size, -1)
        self._document_folds[documents] = random.permutation(len(documents)) % FOLDS
        owners, targets = base.graph.outgoing.gather(documents)
        inside = self._document_folds[targets] >= 0
        self._sources, self._targets = documents[owners[inside]], targets[inside]
        draws = random.integers(2**31, size=size)
        self._pair_folds = (draws[self._sources] * draws[self._targets] >> 24) % FOLDS

    def split(self, fold: int) -> Split:
        size = len(self._document_folds)
        is_unseen = self._document_folds[self._documents] == fold
        stored = self._documents[~is_unseen]
        rows = np.full(size, -1, np.int32)
        rows[stored] = np.arange(len(stored))
        sources, targets = self._sources, self._targets
        visible = (rows[sources] >= 0) & (rows[targets] >= 0) & (self._pair_folds != fold)

        def hidden(near: Ints, far: Ints) -> Ragged:
            kept = ~visible & (rows[far] >= 0)
            return Ragged.from_pairs(near[kept], rows[far[kept]], size)

        links = Ragged.from_pairs(sources[visible], targets[visible], size)
        records = [self._record(document, links[document]) for document in stored.tolist()]
        return Split(
            view=build_base(self._corpus.subset(stored, records)),
            stored=stored,
            unseen=self._documents[is_unseen],
            hidden_outgoing=hidden(sources, targets),
            hidden_incoming=hidden(targets, sources),
        )

    def _record(self, document: int, targets: Ints) -> Record:
        """A hidden link's anchor would give it away, so it goes too."""
        records = self._corpus.records
        record, kept = records[document], set(targets.tolist())
        anchors = {
            records[target].id: anchor
            for name, anchor in record.anchors.items()
            if (target := self._base.resolve(name)) is not None and target in kept
        }
        links = [records[target].id for target in kept]
        return replace(record, links=links, anchors=anchors, rejected=(), metadata={})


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
