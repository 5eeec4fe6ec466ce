"""The gradient of Adjacent-Encoder's loss on one shard of a batch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from linkwise.arrays import Array, Floats, Ints, Sparse
from linkwise.models.settings import AdjEncSettings
from linkwise_worker.fitting.adjenc.batches import Neighbourhoods
from linkwise_worker.fitting.adjenc.loss import LossInputs, adjacent_loss

# Shards run side by side, and one thread makes their sums the same wherever they run.
torch.set_num_threads(1)


class Gradients(NamedTuple):
    loss: float
    rows: Tensor
    """The features that the loss depends on, and that the next two are of."""
    tied: Tensor
    decoder_bias: Tensor
    bias: Tensor


class Shard(NamedTuple):
    seed: int
    neighbourhoods: Neighbourhoods
    columns: Ints
    """The features that it decodes."""
    column_weights: Floats


@dataclass(frozen=True)
class Step:
    """What a batch's shards share. Its features are numbered among those that the batch uses."""

    tied: Tensor
    decoder_bias: Tensor
    bias: Tensor
    settings: AdjEncSettings
    batch_size: int

    def __call__(self, given: Shard) -> Gradients:
        seed, shard, columns, column_weights = given
        device = self.tied.device
        decoded = to_tensor(columns, device)
        leaves = [
            product(shard.features, self.tied),
            product(shard.features, self.decoder_bias[:, None])[:, 0],
            self.bias.clone(),
            self.tied.index_select(0, decoded),
            self.decoder_bias.index_select(0, decoded),
        ]
        fixed = (column_weights, shard.targets, shard.pair_targets, shard.pair_neighbours)
        inputs = LossInputs(
            *(leaf.requires_grad_() for leaf in leaves), *(to_tensor(a, device) for a in fixed)
        )
        loss = adjacent_loss(inputs, self.settings, torch.Generator(device).manual_seed(seed))
        projections, offsets, bias, decoder, decoder_bias = torch.autograd.grad(
            loss / self.batch_size, leaves
        )

        # Autograd would make a gradient for the whole of W, so the sparse product is undone here.
        by_feature = shard.features.T.tocsr()
        used = by_feature.indptr[1:] > by_feature.indptr[:-1]
        used[columns] = True
        rows = np.flatnonzero(used)
        starts = np.append(by_feature.indptr[rows], by_feature.indptr[-1:])
        by_feature = sparse.csr_array(
            (by_feature.data, by_feature.indices, starts), (len(rows), by_feature.shape[1])
        )
        places = to_tensor(np.searchsorted(rows, columns), device)
        return Gradients(
            loss.item(),
            to_tensor(rows, device),
            product(by_feature, projections).index_add_(0, places, decoder),
            product(by_feature, offsets[:, None])[:, 0].index_add_(0, places, decoder_bias),
            bias,
        )


def product(matrix: Sparse, table: Tensor) -> Tensor:
    """`matrix @ table`, through torch's fastest sparse kernel on every device."""
    return embedding_bag(
        to_tensor(matrix.indices, table.device),
        table.contiguous(),
        to_tensor(matrix.indptr, table.device),
        mode="sum",
        per_sample_weights=to_tensor(matrix.data, table.device),
        include_last_offset=True,
    )


def to_tensor(array: Array, device: torch.device) -> Tensor:
    # A cluster's arrays are read-only, which a tensor cannot be.
    return torch.from_numpy(np.require(array, requirements="W")).to(device)
