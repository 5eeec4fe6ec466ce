"""The learnt ranker: a network with one hidden layer, and a calibration of its output."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints
from linkwise.ranking.suggest.features import CONTEXT, expected_links, standardised
from linkwise.ranking.suggest.signals import Features, LinkCounts

FORMAT = 1


@dataclass(frozen=True)
class Perceptron:
    hidden: Floats
    """(features, units)"""
    hidden_bias: Floats
    output: Floats
    """(units,)"""
    direct: Floats
    """(features,) a linear path beside the hidden layer."""
    bias: Floats

    def units(self, inputs: Floats) -> Floats:
        units: Floats = inputs @ self.hidden
        units += self.hidden_bias
        return np.maximum(units, 0, out=units)

    def logits(self, inputs: Floats) -> Floats:
        return np.asarray(self.units(inputs) @ self.output + inputs @ self.direct + self.bias)


def query_terms(pool_logits: Floats, links: LinkCounts) -> list[float]:
    """What calibration knows of a query: how many links the network expects, how many it has, and
    how sparsely the collection is linked.

    The network learns from queries that do have a hidden link. Most stored documents have none.
    """
    expected = expected_links(pool_logits)
    return [math.log(expected + 0.05), links.own, float(links.own == 0), math.exp(-links.usual)]


@dataclass(frozen=True)
class Ranker:
    features: tuple[str, ...]
    means: Floats
    scales: Floats
    network: Perceptron
    calibration: Floats
    """(stored and unseen, weights): those of a logit, of the first `query_terms`, and of 1."""

    @classmethod
    def restore(cls, facts: dict[str, Any], arrays: Arrays) -> Self | None:
        """None for a ranker that another release wrote in a form unknown to this one."""
        if facts["format"] != FORMAT:
            return None
        network = Perceptron(*(arrays[part.name] for part in fields(Perceptron)))
        features = tuple(facts["features"])
        return cls(features, arrays["means"], arrays["scales"], network, arrays["calibration"])

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        own = {"means": self.means, "scales": self.scales, "calibration": self.calibration}
        return {"format": FORMAT, "features": list(self.features)}, own | vars(self.network)

    def ignoring(self, *signals: str) -> Self:
        ignored = [name.partition(".")[0] in signals for name in self.features]
        return replace(self, scales=np.where(ignored, np.inf, self.scales))

    def widened(self, features: Sequence[str], means: Floats, scales: Floats) -> Self:
        """The same ranker, reading these features, among which are its own. They keep its scale."""
        places = [features.index(name) for name in self.features]

        def spread(own: Floats, others: Floats) -> Floats:
            result = others.astype(np.float32)
            result[places] = own
            return result

        network, width = self.network, len(features)
        network = replace(
            network,
            hidden=spread(network.hidden, np.zeros((width, len(network.output)))),
            direct=spread(network.direct, np.zeros(width)),
        )
        means, scales = spread(self.means, means), spread(self.scales, scales)
        return type(self)(tuple(features), means, scales, network, self.calibration)

    def inputs(self, features: Features) -> Floats:
        """A feature that is not on offer counts as average: a space that the view lacks, or one
        that an earlier release measured."""
        places = _places(self.features, features.names)
        return standardised(features.values, places, self.means, self.scales)

    def logits(self, features: Features) -> Floats:
        return self._in_double.logits(self.inputs(features))

    @cached_property
    def _in_double(self) -> Perceptron:
        """As `inputs` are. NumPy would otherwise convert the weights for every query."""
        return Perceptron(*(part.astype(np.float64) for part in vars(self.network).values()))

    def calibrated(self, logits: Floats, terms: Sequence[float], is_unseen: bool) -> Floats:
        """The logits of the scores."""
        slope, *weights, level = self.calibration[int(is_unseen)].tolist()
        return np.asarray(slope * logits + (level + sum(map(operator.mul, weights, terms))))

    def contributions(self, features: Features, pool: Features) -> dict[str, Floats]:
        """By signal: how far each row's logit falls if that signal is as for a poor candidate."""
        inputs, pool_inputs = self.inputs(features), self.inputs(pool)
        poorest = self.network.logits(pool_inputs).argsort()[: len(pool_inputs) // 4 + 1]
        poor = pool_inputs[poorest].sum(axis=0) / max(len(poorest), 1)
        signals = np.array([name.partition(".")[0] for name in self.features])
        logits = self.network.logits(inputs)
        return {
            signal: logits - self.network.logits(np.where(signals == signal, poor, inputs))
            for signal in dict.fromkeys(signals.tolist())
            if signal != CONTEXT
        }


@lru_cache(maxsize=64)
def _places(wanted: tuple[str, ...], offered: tuple[str, ...]) -> Ints:
    return np.array([offered.index(name) if name in offered else -1 for name in wanted])
