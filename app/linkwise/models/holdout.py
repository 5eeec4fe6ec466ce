"""Links that a model hides from itself, to choose its automatic settings on."""

from dataclasses import dataclass

import numpy as np

from linkwise.arrays import Floats, Ints, Sparse, unit_rows

_SHARE = 10
_FEWEST_PAIRS = 20
_MOST_PAIRS = 1000
_MOST_RIVALS = 4000


@dataclass(frozen=True)
class Holdout:
    links: Sparse
    """The links left to train on."""
    rows: Ints
    """The documents whose vectors `score` needs."""
    sources: Ints
    targets: Ints
    """The hidden pairs, as places in `rows`."""
    no_rivals: tuple[Ints, Ints]
    """(pair, place in `rows`) for each source itself and all that it is linked with."""

    def score(self, vectors: Floats) -> float:
        """Mean discounted gain of the hidden targets by cosine, from the vectors of `rows`."""
        units = unit_rows(vectors)
        cosines = units[self.sources] @ units.T
        wanted = cosines[np.arange(len(self.targets)), self.targets]
        cosines[self.no_rivals] = -2
        ranks = 1 + np.count_nonzero(cosines >= wanted[:, None], axis=1)
        return float(np.mean(1 / np.log2(1 + ranks)))


def hold_out(links: Sparse, seed: int) -> Holdout | None:
    """Hide a tenth of the linked pairs, both ways. None when that is too few to judge by."""
    from scipy import sparse

    both = links.maximum(links.T).tocsr()
    both.sort_indices()
    pairs = sparse.triu(both, k=1, format="coo")
    count = min(pairs.nnz // _SHARE, _MOST_PAIRS)
    if count < _FEWEST_PAIRS:
        return None
    rng = np.random.default_rng(seed)
    chosen = rng.choice(pairs.nnz, count, replace=False)
    low, high = pairs.row[chosen], pairs.col[chosen]
    forward = links[low, high] > 0
    sources, targets = np.where(forward, low, high), np.where(forward, high, low)
    hidden = sparse.csr_array((np.ones(count, np.float32), (low, high)), shape=links.shape)

    documents = links.shape[0]
    rivals = rng.choice(documents, min(documents, _MOST_RIVALS), replace=False)
    rows = np.unique(np.concatenate([sources, targets, rivals]))
    source_places = np.searchsorted(rows, sources)
    pair, place = both[sources][:, rows].nonzero()
    return Holdout(
        links=(links > hidden + hidden.T).astype(np.float32),
        rows=rows,
        sources=source_places,
        targets=np.searchsorted(rows, targets),
        no_rivals=(np.append(pair, np.arange(count)), np.append(place, source_places)),
    )
