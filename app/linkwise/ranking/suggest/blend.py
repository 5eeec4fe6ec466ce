"""The fixed blend, which suggests links where no ranker has been learnt."""

import numpy as np

from linkwise.arrays import Floats
from linkwise.index.view import View
from linkwise.ranking.similar.blend import WORDS, fixed_weights
from linkwise.ranking.suggest.signals import Features

_NEIGHBOUR_PATHS = ("onward", "coupled", "cocited", "backward")


def blend_parts(view: View, features: Features) -> dict[str, Floats]:
    """By signal: its share of each row's score. They add up to at most 1."""

    def amount(name: str) -> Floats:
        return np.square(np.expm1(features.named(name)))

    weights = fixed_weights(view)
    # The prior keeps a title worth something where nobody has linked to it yet.
    mention = np.maximum(amount("mention.strength"), features.named("mention.prior") / 2)
    shared = sum(amount(f"shared-neighbours.{path}") for path in _NEIGHBOUR_PATHS)
    parts = {
        "mention": 0.4 * np.sqrt(mention),
        "shared-words": 0.5 * weights[WORDS] * amount("shared-words.cosine"),
        "shared-neighbours": 0.1 * np.tanh(shared),
    }
    for space, weight in weights.items():
        if space != WORDS:
            parts[space] = 0.5 * weight * np.fmax(features.named(f"{space}.cosine"), 0)
    return parts


def blend_scores(view: View, features: Features) -> Floats:
    scores: Floats = np.sum(list(blend_parts(view, features).values()), axis=0)
    return np.minimum(scores, 1)
