"""Fit the ranker's network by AdamW, on whole queries at a time.

The loss has two parts. Each hidden link competes with its query's other candidates in a softmax,
which teaches the order; a logistic loss on every candidate pins the level.

The gradients are written out, since torch's autograd takes twice as long on networks this small,
and torch needs a process apart from FAISS.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from linkwise.arrays import Floats, Ints, Mask
from linkwise.arrays.ragged import offsets_of, span_positions
from linkwise.ranking.suggest.ranker import Perceptron

_UNITS = 32
_BATCH = 32
_RATE = 0.01
_LEVEL_WEIGHT = 0.3
_BLANKED_SHARE = 0.25
_KEPT_RIVALS = 20


@dataclass(frozen=True)
class Lists:
    """Query `i` has the rows `offsets[i]:offsets[i + 1]` of `inputs` and `labels`."""

    inputs: Floats
    given: Floats
    """The logits that the network adds to."""
    labels: Floats
    offsets: Ints
    weights: Floats
    optional: Mask
    """The inputs that may be missing when serving. Some queries are shown without them."""


def thinned(lists: Lists, random: np.random.Generator) -> Lists:
    """The lists, with a sample of each query's wrong candidates, most of which teach next to
    nothing. The likelier are kept more often, and each one's logit is raised to stand for those
    left out."""
    starts, lengths = lists.offsets[:-1], np.diff(lists.offsets)
    worth = np.exp((lists.given - np.maximum.reduceat(lists.given, starts).repeat(lengths)) / 3)
    worth *= 1 - lists.labels
    shares = worth / (np.add.reduceat(worth, starts) + 1e-30).repeat(lengths)
    chances = np.minimum(_KEPT_RIVALS * shares + lists.labels, 1)
    kept = random.random(len(chances)) < chances
    return replace(
        lists,
        inputs=lists.inputs[kept],
        given=lists.given[kept] - np.log(chances[kept]),
        labels=lists.labels[kept],
        offsets=offsets_of(kept)[lists.offsets],
    )


def fit_network(
    lists: Lists,
    queries: Ints,
    random: np.random.Generator,
    steps: int,
    decay: float,
    units: int = _UNITS,
) -> Perceptron:
    width = lists.inputs.shape[1]
    parts = (
        random.normal(0, 0.5 / np.sqrt(width), (width, units)),
        np.zeros(units),
        random.normal(0, 0.1, units),
        np.zeros(width),
        np.full(1, -4 - lists.given.mean()),
    )
    values = np.concatenate(parts, axis=None, dtype=np.float32)  # the network's are views of these
    hidden, *others = np.split(values, np.cumsum([part.size for part in parts[:-1]]))
    network = Perceptron(hidden.reshape(width, units), *others)
    mean, square = np.zeros_like(values), np.zeros_like(values)
    for step, batch in enumerate(random.choice(queries, (steps, _BATCH)), 1):
        gradient = np.concatenate(_gradients(network, lists, batch, random), axis=None)
        rate = _RATE * min(1, 2 * (1 - step / steps) + 0.02)
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient * gradient - square)
        values[:-1] *= 1 - rate * float(decay)  # all but the bias
        values -= rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return network


def _gradients(
    network: Perceptron, lists: Lists, batch: Ints, random: np.random.Generator
) -> list[Floats]:
    lengths = lists.offsets[batch + 1] - lists.offsets[batch]
    starts = lengths.cumsum() - lengths
    rows = span_positions(lists.offsets[batch], lengths)
    inputs, labels = lists.inputs.take(rows, axis=0), lists.labels.take(rows)
    if lists.optional.any():
        blanked = (random.random(len(batch)) < _BLANKED_SHARE).repeat(lengths)
        inputs[np.ix_(blanked, lists.optional)] = 0
    units = network.units(inputs)
    logits = units @ network.output + inputs @ network.direct + network.bias
    logits += lists.given.take(rows)

    def by_query(reduce: np.ufunc, values: Floats) -> Floats:
        return np.asarray(reduce.reduceat(values, starts).repeat(lengths))

    odds = np.exp(logits - by_query(np.maximum, logits))
    rivals = by_query(np.add, odds * (1 - labels)) + 1e-12
    misses = labels * rivals / (rivals + odds)
    slopes = (1 - labels) * odds / rivals * by_query(np.add, misses) - misses
    slopes += _LEVEL_WEIGHT * (expit(logits) - labels)
    slopes *= lists.weights[batch].repeat(lengths) / len(batch)

    unit_slopes = (units > 0) * slopes[:, None]
    return [
        inputs.T @ unit_slopes * network.output,
        unit_slopes.sum(axis=0) * network.output,
        slopes @ units,
        slopes @ inputs,
        slopes.sum(keepdims=True),
    ]


def summed(networks: Sequence[Perceptron], weight: float = 1) -> Perceptron:
    """One wider network whose logit is the sum of theirs, times `weight`."""
    return Perceptron(
        hidden=np.hstack([network.hidden for network in networks]),
        hidden_bias=np.hstack([network.hidden_bias for network in networks]),
        output=np.hstack([network.output for network in networks]) * weight,
        direct=np.sum([network.direct for network in networks], axis=0) * weight,
        bias=np.sum([network.bias for network in networks], axis=0) * weight,
    )


def averaged(networks: Sequence[Perceptron]) -> Perceptron:
    return summed(networks, 1 / len(networks))
