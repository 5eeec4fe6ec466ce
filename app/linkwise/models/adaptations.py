"""What the `adapted` form of both models adds to the papers."""

import numpy as np

from linkwise.arrays import Floats, Ints

_LEAST, _RISE, _HALFWAY = 0.45, 0.7, 12


def damped(counts: Floats) -> Floats:
    """As in TF-IDF, a word's tenth use says less than its first."""
    return np.asarray(1 + np.log(counts), np.float32)


def prominence_axis(rest: Floats, links_in: Ints | int, strength: float) -> Floats:
    """The last entry of vectors whose others are `rest`.

    Every document leans a little towards this axis, and one that is often linked to leans further,
    so its cosine with all the others rises. It levels off: no hub is near everything.
    """
    lean = _LEAST + _RISE * links_in / (links_in + _HALFWAY)
    return np.asarray(strength * lean * np.sqrt(np.vecdot(rest, rest)), np.float32)
