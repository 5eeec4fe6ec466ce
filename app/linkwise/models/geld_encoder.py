"""GELD in a sentence encoder's space: a page's passages stand in the place of its words."""

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import Ragged
from linkwise.arrays.spool import spooled
from linkwise.models.geld import UpdateRule
from linkwise.models.geld_solver import Solver, merged, side_by_side
from linkwise.models.holdout import hold_out
from linkwise.models.interface import Embedding

_STEPS = merged(UpdateRule(0, delta=0.1, gamma=0.2, epochs=40, directed=False).steps, 10)
"""The paper's schedule, in longer steps, since every merge solves this anew."""
_USUAL_LINK_WEIGHT = 1 / 3


def solve_pages(passages: Floats, of_pages: Ragged, neighbours: Ragged) -> Embedding:
    """`of_pages` lists each page's rows of `passages`. Held-out links choose `eta`.

    A page's passages together weigh as one word, or links would hardly move a long page.
    """
    from scipy import sparse

    sizes: Ints = np.diff(of_pages.offsets)
    pages = len(sizes)
    shares = (1 / sizes.clip(1)).astype(np.float32).repeat(sizes)
    counts = sparse.csr_array((shares, of_pages.values, of_pages.offsets), (pages, len(passages)))
    ones, offsets = np.ones(len(neighbours.values), np.float32), neighbours.offsets[: pages + 1]
    links = sparse.csr_array((ones, neighbours.values, offsets), (pages, pages))
    solver = Solver(counts, passages)
    _, eta = solver.best_eta(links, hold_out(links, 0), _STEPS, _USUAL_LINK_WEIGHT)
    return side_by_side([spooled([slab]) for slab in solver.slabs(links, eta, _STEPS)])
