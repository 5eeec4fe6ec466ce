"""Train Adjacent-Encoder and Adjacent-Encoder-X, stopping on held-out links."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linkwise.arrays import Floats, Sparse
from linkwise.errors import TrainingError
from linkwise.models.adjenc import AdjacentEncoder
from linkwise.models.settings import AdjEncSettings
from linkwise_worker.trainers.adjenc_batches import ColumnSampler, input_features, neighbourhoods
from linkwise_worker.trainers.adjenc_weights import Weights
from linkwise_worker.trainers.device import choose_device
from linkwise_worker.trainers.holdout import hold_out
from linkwise_worker.trainers.interface import Fit, FitContext, Network
from linkwise_worker.trainers.matrices import either_way, row_sizes

_EXACT_CELLS = 20_000_000
_EXACT_LINKS = 100_000
P = dict(nb=10, cols=1024, batches=16, maxb=4096, minb=32, cb=None)


@dataclass(frozen=True)
class Plan:
    """How much of the exact loss a corpus can afford."""

    batches: int
    neighbours: int
    columns: int
    most_epochs: int
    usual_epochs: int


def plan_for(features: Sparse, links: Sparse) -> Plan:
    documents, width = features.shape
    batches = math.ceil(documents / min(max(documents / P["batches"], P["minb"]), P["maxb"]))
    most = min(max(200_000 // documents, 2), 60)
    if documents * width <= _EXACT_CELLS and links.nnz <= _EXACT_LINKS:
        return Plan(batches, documents, width, most, min(most, 20))
    return Plan(batches, P["nb"], P["cols"], most, min(most, 5))


def fit_adjenc(network: Network, settings: AdjEncSettings, context: FitContext) -> Fit:
    return _fit(network, settings, context, reads_links=False)


def fit_adjenc_x(network: Network, settings: AdjEncSettings, context: FitContext) -> Fit:
    return _fit(network, settings, context, reads_links=True)


def _fit(
    network: Network, settings: AdjEncSettings, context: FitContext, *, reads_links: bool
) -> Fit:
    links = either_way(network.links)
    rng = np.random.default_rng(context.seed)
    holdout = hold_out(network.links, rng) if settings.epochs == "auto" else None
    visible = either_way(holdout.links) if holdout else links
    features = input_features(network.counts, visible if reads_links else None)
    plan = plan_for(features, visible)
    means = ((features.sum(axis=0) + 0.5) / (features.shape[0] + 1)).astype(np.float32)
    weights = Weights(means, settings, choose_device(context.device), context.seed)

    if settings.epochs == "auto":
        epochs = plan.most_epochs if holdout else plan.usual_epochs
    else:
        epochs = settings.epochs
    training = _train(weights, features, visible, means, plan, epochs, rng, context)
    if holdout:
        judged = features[holdout.rows]
        best_score = -1.0
        for epoch in training:
            score = holdout.score(weights.encode(judged))
            if score > best_score:
                best_score, epochs, best = score, epoch, (weights.tied.clone(), weights.bias.clone())
            elif epoch >= 1.3 * epochs + 2:
                break
        training.close()
        weights.tied, weights.bias = best
        del features
        features = input_features(network.counts, links if reads_links else None)
    else:
        for e in training:
            if P["cb"]: P["cb"](e, weights, features)

    vectors = weights.encode(features)
    vectors[row_sizes(network.counts) + reads_links * row_sizes(links) == 0] = 0
    tied, words = weights.tied.cpu().numpy(), network.counts.shape[1]
    model = AdjacentEncoder(tied[:words], tied[words:], weights.bias.cpu().numpy(), vectors)
    return Fit(model, settings.model_copy(update={"epochs": epochs}))


def _train(
    weights: Weights,
    features: Sparse,
    links: Sparse,
    means: Floats,
    plan: Plan,
    epochs: int,
    rng: np.random.Generator,
    context: FitContext,
) -> Iterator[int]:
    """Yields the number of each finished epoch."""
    if not features.nnz:
        yield epochs
        return
    sampler = ColumnSampler(means, plan.columns)
    for epoch in range(epochs):
        order = np.array_split(rng.permutation(features.shape[0]), plan.batches)
        for done, targets in enumerate(order):
            batch = neighbourhoods(features, links, targets, plan.neighbours, rng)
            loss = weights.learn(batch, *sampler.draw(rng))
            if not math.isfinite(loss):
                raise TrainingError("diverged")
            context.progress((epoch + done / plan.batches) / epochs)
        yield epoch + 1
