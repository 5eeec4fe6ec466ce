"""Adjacent-Encoder's loss, in a form that decodes each document once and keeps inputs sparse."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

from linkwise.models.settings import AdjEncSettings


@dataclass(frozen=True)
class LossInputs:
    """x is a document's features, W the tied weights, b and c the two biases."""

    projections: Tensor
    """(documents, topics) xW."""
    offsets: Tensor
    """(documents,) x·c."""
    bias: Tensor
    decoder: Tensor
    """(columns, topics) rows of W for the decoded columns: all of them, or a sample."""
    decoder_bias: Tensor
    column_weights: Tensor
    targets: Tensor
    pair_targets: Tensor
    pair_neighbours: Tensor


def adjacent_loss(
    inputs: LossInputs, settings: AdjEncSettings, generator: torch.Generator
) -> Tensor:
    """Equations 4 and 6, summed over every pair of a target and a neighbour.

    With z = h̃Wᵀ + c, the cross-entropy against x is Σ softplus(z) − z·x. The first term is the
    same for all of a target's neighbours, and z·x = h̃·(xW) + x·c reuses the encoder's product.
    """
    activations = inputs.projections + inputs.bias
    if settings.noise:
        activations = activations + settings.noise * _projected_noise(inputs, generator)
    hidden = torch.tanh(activations)
    mixed = _compete(hidden, inputs)
    if settings.kept_topics < hidden.shape[1]:
        mixed = keep_strongest(mixed, settings.kept_topics)

    logits = torch.addmm(inputs.decoder_bias, mixed, inputs.decoder.T)
    degrees = torch.bincount(inputs.pair_targets).to(logits.dtype)
    loss = _weighted_softplus(logits, degrees, inputs.column_weights)
    projections = inputs.projections.index_select(0, inputs.pair_neighbours)
    loss = loss - (mixed.index_select(0, inputs.pair_targets) * projections).sum()
    loss = loss - inputs.offsets.index_select(0, inputs.pair_neighbours).sum()
    if settings.contraction:
        # The Jacobian of tanh is 1 − h², where the authors' code has the sigmoid's h(1 − h).
        slopes = 1 - hidden.index_select(0, inputs.targets) ** 2
        squared_norms = inputs.column_weights @ inputs.decoder**2
        loss = loss + settings.contraction * degrees @ (slopes**2 @ squared_norms)
    return loss


def _weighted_softplus(logits: Tensor, of_rows: Tensor, of_columns: Tensor) -> Tensor:
    """The weighted sum. Its slope is the sigmoid, which is written out since torch's own gradient
    of softplus takes five times as long."""
    fixed = logits.detach()
    slopes = fixed.sigmoid().mul_(of_columns).mul_(of_rows[:, None])
    linear = logits.view(-1) @ slopes.view(-1)
    return of_rows @ (softplus(fixed) @ of_columns) + (linear - linear.detach())


def _compete(hidden: Tensor, inputs: LossInputs) -> Tensor:
    """Equations 1 and 2: each target's attention-weighted mean of its neighbours' topics."""
    owner, count = inputs.pair_targets, len(inputs.targets)
    neighbours = hidden.index_select(0, inputs.pair_neighbours)
    scores = (hidden.index_select(0, inputs.targets[owner]) * neighbours).sum(dim=1)
    top = scores.new_zeros(count).scatter_reduce(0, owner, scores.detach(), "amax")
    weights = torch.exp(scores - top[owner])
    totals = weights.new_zeros(count).index_add(0, owner, weights)
    sums = hidden.new_zeros(count, hidden.shape[1]).index_add(
        0, owner, weights[:, None] * neighbours
    )
    return sums / totals[:, None]


def _projected_noise(inputs: LossInputs, generator: torch.Generator) -> Tensor:
    """Unit noise on every input feature reaches the topics as a Gaussian of covariance WᵀW."""
    decoder = inputs.decoder.cpu().double()  # Apple's GPUs have no float64
    covariance = decoder.T @ (decoder * inputs.column_weights.cpu()[:, None])
    jitter = 1e-8 * (1 + covariance.detach().trace())  # there may be fewer features than topics
    root, _ = torch.linalg.cholesky_ex(covariance + torch.diag(jitter.expand(len(covariance))))
    unit = torch.empty_like(inputs.projections).normal_(generator=generator)
    return torch.mm(unit, root.T.to(unit.dtype).to(unit.device))


def keep_strongest(topics: Tensor, count: int) -> Tensor:
    """Zero all but the count/2 most positive and count/2 most negative topics of each row."""
    values = topics.detach()
    keep = torch.zeros_like(values, dtype=torch.bool)
    for signed, wanted in ((values, count - count // 2), (-values, count // 2)):
        strongest, places = signed.topk(wanted, dim=1)
        keep |= torch.zeros_like(keep).scatter(1, places, strongest > 0)
    return topics * keep
