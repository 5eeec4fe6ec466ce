"""A list of findings, in the order that the audit gives them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.arrays.ragged import pair_keys
from linkwise.index.catalogue import Catalogue


@dataclass(frozen=True)
class Findings:
    """Pairs of rows: by falling score, then by the source's id, then by the target's."""

    sources: Ints
    targets: Ints
    """The source again, in a finding about one document."""
    scores: Floats

    @classmethod
    def ordered(cls, catalogue: Catalogue, sources: Ints, targets: Ints, scores: Floats) -> Self:
        """Of live rows."""
        order = np.lexsort((catalogue.id_places(targets), catalogue.id_places(sources), -scores))
        return cls(sources[order], targets[order], scores[order])

    def __len__(self) -> int:
        return len(self.sources)

    def where(self, kept: Mask | Ints | slice) -> Self:
        return type(self)(self.sources[kept], self.targets[kept], self.scores[kept])

    def among(self, sources: Ints, targets: Ints) -> Mask:
        """Whether each is one of these pairs."""
        return np.isin(pair_keys(self.sources, self.targets), pair_keys(sources, targets))
