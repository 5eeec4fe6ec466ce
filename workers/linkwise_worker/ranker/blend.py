"""A fixed blend of mentions, words, vectors and neighbours: the report's strongest baseline."""

import numpy as np

from linkwise.arrays import Floats
from linkwise.ranking.similar.blend import WORDS, Weights
from linkwise.ranking.suggest.signals import Features

_NEIGHBOUR_PATHS = ("onward", "coupled", "cocited", "backward")


def blend_scores(weights: Weights, features: Features) -> Floats:
    def amount(name: str) -> Floats:
        return np.square(np.expm1(features.named(name)))

    # The prior keeps a title worth something where nobody has linked to it yet.
    mention = np.maximum(amount("mention.strength"), features.named("mention.prior") / 2)
    shared = sum(amount(f"shared-neighbours.{path}") for path in _NEIGHBOUR_PATHS)
    scores: Floats = 0.4 * np.sqrt(mention) + 0.1 * np.tanh(shared)
    scores += 0.5 * weights[WORDS] * amount("shared-words.cosine")
    for space in weights.keys() - {WORDS}:
        scores += 0.5 * weights[space] * np.fmax(features.named(f"{space}.cosine"), 0)
    return scores
