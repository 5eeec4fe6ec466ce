"""Keep a page that is a little like every other out of their lists.

Such a page's scores are raised to a power above 1, which spares its few close matches.
"""

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import F32s, I32s, I64s, OutF32s, f64, i64

from linkwise.arrays import Floats, Ints
from linkwise.index.view import View

HUB_POWERS = "hub-powers"
"""A version's array, by fitted document, and with a last entry of 1 for any other."""
_CONTENTS_LINKS = cython.declare(f64, 20)
_CONTENTS_SHARE = cython.declare(f64, 0.3)


def damped(view: View, wanted: Ints, scores: Floats) -> Floats:
    """`scores`, changed in place."""
    rows: I32s = np.ascontiguousarray(wanted, np.int32)
    out: OutF32s = scores
    offsets: I64s = view.graph.outgoing.offsets
    documents: f64 = view.words.count
    fewest: f64 = max(_CONTENTS_LINKS, _CONTENTS_SHARE * documents)
    placement = view.placement
    by_fitted = placement.version.ranking_arrays.get(HUB_POWERS) if placement else None
    learnt: F32s = None  # type: ignore[assignment]
    if placement and by_fitted is not None:
        learnt = by_fitted.take(placement.fitted_rows.take(wanted)).astype(np.float32, copy=False)
    at: i64
    for at in range(len(rows)):
        links: i64 = offsets[rows[at] + 1] - offsets[rows[at]] if rows[at] + 1 < len(offsets) else 0
        power: f64 = 1 + links / documents if links >= fewest else 1
        power *= 1 if learnt is None else learnt[at]
        if power != 1 and out[at] > 0:
            out[at] = cython.cast(f64, out[at]) ** power
    return scores
