"""Train Adjacent-Encoder's weights with torch, stopping on held-out links."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from linkwise.arrays import Floats, Sparse
from linkwise.errors import TrainingError
from linkwise.models.holdout import Holdout, hold_out
from linkwise.models.settings import AdjEncSettings
from linkwise_worker.fitting.adjenc.batches import (
    ColumnSampler,
    feature_means,
    input_features,
    neighbourhoods,
)
from linkwise_worker.fitting.adjenc.start import starting_weights
from linkwise_worker.fitting.adjenc.weights import Weights
from linkwise_worker.fitting.device import on_device
from linkwise_worker.fitting.interface import DocumentNetwork, FitContext
from linkwise_worker.fitting.matrices import either_way

_EXACT_CELLS = 5_000_000
_EXACT_LINKS = 100_000
_SAMPLED_NEIGHBOURS = 10
_SAMPLED_COLUMNS = 1024
_BATCHES = 8
_BATCH_SIZES = (48, 4096)
_MOST_EPOCHS = 30
_EPOCHS_WITH_DETAILS = 4
"""Details rank the links then, and more epochs improve neither that nor the topics' words."""
_DOCUMENT_VISITS = 200_000
"""What automatic stopping may spend, and the most that an epoch visits. A large corpus takes many
steps an epoch, and needs few."""
_FULL_STEPS_UP_TO = 32
"""A document's summed features. Adam moves all weights about equally, so a topic by that sum."""
_DIVERGED = 3
"""How many times worse the loss may end than both its start and word frequencies alone."""
_SLOWER_RUNS = 3


@dataclass(frozen=True)
class Plan:
    """How much of the exact loss a corpus can afford."""

    batches: int
    neighbours: int
    columns: int
    most_epochs: int


def plan_for(features: Sparse, links: Sparse) -> Plan:
    documents, width = features.shape
    visited = min(documents, _DOCUMENT_VISITS)
    batches = math.ceil(visited / np.clip(visited / _BATCHES, *_BATCH_SIZES))
    most_epochs = min(_DOCUMENT_VISITS // visited, _MOST_EPOCHS)
    if documents * width <= _EXACT_CELLS and links.nnz <= _EXACT_LINKS:
        return Plan(batches, documents, width, most_epochs)
    return Plan(batches, _SAMPLED_NEIGHBOURS, _SAMPLED_COLUMNS, most_epochs)


class Learnt(NamedTuple):
    tied: Floats
    bias: Floats
    settings: AdjEncSettings
    """With the epochs and the learning rate that it took."""


def learn_weights(
    network: DocumentNetwork, settings: AdjEncSettings, context: FitContext, name: str
) -> Learnt:
    """A run that diverges is repeated more slowly, unless the user raised the rate."""
    retries = _SLOWER_RUNS if settings.learning_rate <= AdjEncSettings().learning_rate else 0

    def learn(device: torch.device) -> Learnt:
        for retry in range(retries + 1):
            rate = settings.learning_rate / 4**retry
            slower = settings.model_copy(update={"learning_rate": rate})
            if learnt := _run(network, context, name == "adjenc-x", slower, device):
                if retry:
                    context.note(
                        f"{name} diverged at learning_rate {settings.learning_rate:g}, "
                        f"and was trained again at {rate:g}."
                    )
                return learnt
        raise TrainingError(
            f"{name} diverged: its loss grew instead of falling. Try a learning_rate below {rate:g}"
        )

    return on_device(learn, context)


def _run(
    network: DocumentNetwork,
    context: FitContext,
    reads_links: bool,
    settings: AdjEncSettings,
    device: torch.device,
) -> Learnt | None:
    """None if it diverged."""
    stops_early = settings.epochs == "auto" and not settings.details
    holdout = hold_out(network.links, context.seed) if stops_early else None
    visible = either_way(holdout.links if holdout else network.links)
    features = input_features(network.counts, visible if reads_links else None)
    plan = plan_for(features, visible)
    rng = np.random.default_rng(context.seed)
    start = starting_weights(network.counts, features, int(settings.topics), rng)
    # Starting the decoder at each feature's log-odds saves the hundreds of epochs they take.
    means = feature_means(features, visible, plan.neighbours)
    weights = Weights(start, np.log(means / (1 - means)), settings, device, context.seed)

    training = _Training(weights, features, visible, plan, ColumnSampler(means, plan.columns), rng)
    if holdout:
        epochs = training.run(plan.most_epochs, context)
        taken = _stop_early(epochs, weights, features, holdout, plan)
    else:
        taken = _epochs(settings, plan)
        list(training.run(taken, context))
    if not training.is_sound:
        return None
    tied, bias = weights.tied.cpu().numpy(), weights.bias.cpu().numpy()
    return Learnt(tied, bias, settings.model_copy(update={"epochs": taken}))


def _epochs(settings: AdjEncSettings, plan: Plan) -> int:
    if settings.epochs != "auto":
        return settings.epochs
    half = math.ceil(plan.most_epochs / 2)
    return min(math.ceil(half / 3), _EPOCHS_WITH_DETAILS) if settings.details else half


def _stop_early(
    epochs: Iterator[int], weights: Weights, features: Sparse, holdout: Holdout, plan: Plan
) -> int:
    """Leave `weights` as they were after the best epoch, and return its number."""
    judged = features[holdout.rows]
    patience = max(plan.most_epochs // 5, 2)
    best_score, best_epoch, best = -1.0, 1, (weights.tied, weights.bias)
    for epoch in epochs:
        # A few hundred links give a noisy score, which the start from LSA can win by chance.
        if epoch < plan.most_epochs // 2:
            continue
        score = holdout.score(np.tanh(weights.sums(judged)))
        if score >= best_score:
            best_score, best_epoch = score, epoch
            best = weights.tied.clone(), weights.bias.clone()
        elif epoch >= best_epoch + patience:
            break
    weights.tied, weights.bias = best
    return best_epoch


@dataclass
class _Training:
    weights: Weights
    features: Sparse
    links: Sparse
    plan: Plan
    sampler: ColumnSampler
    rng: np.random.Generator
    is_sound: bool = True
    """Whether the latest epoch's loss was within `_DIVERGED`."""

    def run(self, epochs: int, context: FitContext) -> Iterator[int]:
        """Yields the number of each finished epoch."""
        if not self.features.nnz:
            return
        log_odds = self.weights.decoder_bias.cpu().numpy()
        by_frequency = np.logaddexp(0, log_odds).sum() - self.features @ log_odds
        summed = float(self.features.sum()) / self.features.shape[0]
        paces = self.sampler.paces * min(1, _FULL_STEPS_UP_TO / summed)
        allowed = 0.0
        for epoch in range(epochs):
            loss = baseline = 0.0
            order = self.rng.permutation(self.features.shape[0])[:_DOCUMENT_VISITS]
            for done, targets in enumerate(np.array_split(order, self.plan.batches)):
                batch = [
                    neighbourhoods(self.features, self.links, part, self.plan.neighbours, self.rng)
                    for part in self.weights.shards_of(targets)
                ]
                loss += self.weights.learn(batch, *self.sampler.draw(self.rng), paces)
                baseline += sum(by_frequency[s.documents[s.pair_neighbours]].sum() for s in batch)
                allowed = allowed or _DIVERGED * max(1, loss / baseline)
                context.progress((epoch + done / self.plan.batches) / epochs)
            self.is_sound = loss <= allowed * baseline
            if not math.isfinite(loss):
                return
            yield epoch + 1
