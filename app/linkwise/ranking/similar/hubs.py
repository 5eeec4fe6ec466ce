"""Keep a page that is a little like every other out of their lists.

Such a page's scores are raised to a power above 1, which spares its few close matches.
"""

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.index.view import View

HUB_POWERS = "hub-powers"
"""A version's array, by fitted document, and with a last entry of 1 for any other."""
_CONTENTS_LINKS, _CONTENTS_SHARE = 20, 0.3


def damped(view: View, rows: Ints, scores: Floats) -> Floats:
    links = view.graph.outgoing.lengths(rows)
    is_contents = links >= max(_CONTENTS_LINKS, _CONTENTS_SHARE * view.words.count)
    learnt = view.version.ranking_arrays.get(HUB_POWERS) if view.version else None
    if learnt is None and not is_contents.any():
        return scores
    powers = 1 + is_contents * links / view.words.count
    if learnt is not None and view.placement:
        powers *= learnt.take(view.placement.fitted_rows.take(rows))
    return np.power(scores, powers, out=scores.copy(), where=scores > 0)
