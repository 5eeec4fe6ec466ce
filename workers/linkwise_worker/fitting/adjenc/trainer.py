"""Train Adjacent-Encoder and Adjacent-Encoder-X, stopping on held-out links."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch

from linkwise.arrays import Sparse
from linkwise.errors import TrainingError
from linkwise.models.adjenc import AdjacentEncoder, Readout
from linkwise.models.settings import AdjEncSettings
from linkwise_worker.fitting.adjenc.batches import (
    ColumnSampler,
    feature_means,
    input_features,
    neighbourhoods,
)
from linkwise_worker.fitting.adjenc.details import fit_details
from linkwise_worker.fitting.adjenc.start import starting_weights
from linkwise_worker.fitting.adjenc.weights import Weights
from linkwise_worker.fitting.device import on_device
from linkwise_worker.fitting.holdout import Holdout, hold_out
from linkwise_worker.fitting.interface import DocumentNetwork, Fit, FitContext
from linkwise_worker.fitting.matrices import column_sizes, either_way, row_sizes
from linkwise_worker.fitting.sizes import prominence_for, sized_adjenc

_EXACT_CELLS = 5_000_000
_EXACT_LINKS = 100_000
_SAMPLED_NEIGHBOURS = 10
_SAMPLED_COLUMNS = 1024
_BATCHES = 8
_BATCH_SIZES = (48, 4096)
_MOST_EPOCHS = 30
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


def fit_adjenc(
    network: DocumentNetwork, settings: AdjEncSettings, context: FitContext, name: str = "adjenc"
) -> Fit:
    """A run that diverges is repeated more slowly, unless the user raised the rate."""
    settings = sized_adjenc(settings, network.counts.shape[0])
    retries = _SLOWER_RUNS if settings.learning_rate <= AdjEncSettings().learning_rate else 0
    run = partial(_run, network, context, name == "adjenc-x")

    def fit(device: torch.device) -> Fit:
        for retry in range(retries + 1):
            rate = settings.learning_rate / 4**retry
            if fitted := run(settings.model_copy(update={"learning_rate": rate}), device):
                if retry:
                    context.note(
                        f"{name} diverged at learning_rate {settings.learning_rate:g}, "
                        f"and was trained again at {rate:g}."
                    )
                return fitted
        raise TrainingError(
            f"{name} diverged: its loss grew instead of falling. Try a learning_rate below {rate:g}"
        )

    return on_device(fit, context)


fit_adjenc_x = partial(fit_adjenc, name="adjenc-x")


def _run(
    network: DocumentNetwork,
    context: FitContext,
    reads_links: bool,
    settings: AdjEncSettings,
    device: torch.device,
) -> Fit | None:
    """None if it diverged."""
    links = either_way(network.links)
    holdout = hold_out(network.links, context.seed) if settings.epochs == "auto" else None
    visible = either_way(holdout.links) if holdout else links
    features = input_features(network.counts, visible if reads_links else None)
    plan = plan_for(features, visible)
    rng = np.random.default_rng(context.seed)
    start = starting_weights(network.counts, features, int(settings.topics), rng)
    # Starting the decoder at each feature's log-odds saves the hundreds of epochs they take.
    means = feature_means(features, visible, plan.neighbours)
    weights = Weights(start, np.log(means / (1 - means)), settings, device, context.seed)

    if settings.epochs != "auto":
        epochs = settings.epochs
    else:
        epochs = plan.most_epochs if holdout else math.ceil(plan.most_epochs / 2)
    training = _Training(weights, features, visible, plan, ColumnSampler(means, plan.columns), rng)
    if holdout:
        epochs = _stop_early(training.run(epochs, context), weights, features, holdout, plan)
    else:
        list(training.run(epochs, context))
    if not training.is_sound:
        return None

    weights.stop_learning()
    if holdout and reads_links:
        del training, features
        features = input_features(network.counts, links)
    details = int(settings.details)
    prominence = prominence_for(settings, network, details) if reads_links else 0.0
    readout = Readout(settings.form == "adapted", details, prominence)
    tied, words = weights.tied.cpu().numpy(), network.counts.shape[1]
    of_topics = tied[:words], tied[words:], weights.sums(features)
    of_details = fit_details(
        replace(network, links=visible),
        links if reads_links else None,
        details - int(prominence > 0),
        context,
    )
    of_words, of_links, sums = (
        np.hstack([*parts, np.zeros((len(parts[0]), int(prominence > 0)), np.float32)])
        for parts in zip(of_topics, of_details, strict=True)
    )
    vectors = readout.vectors(sums, column_sizes(network.links))
    vectors[row_sizes(network.counts) + reads_links * row_sizes(links) == 0] = 0
    model = AdjacentEncoder(readout, of_words, of_links, weights.bias.cpu().numpy(), vectors)
    return Fit(model, settings.model_copy(update={"epochs": epochs}))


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
