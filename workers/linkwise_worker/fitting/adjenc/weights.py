"""Adjacent-Encoder's parameters, and a training step that touches only the rows it uses."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from linkwise.arrays import Array, Floats, Ints, Sparse
from linkwise.models.settings import AdjEncSettings
from linkwise_worker.fitting.adjenc.batches import Neighbourhoods
from linkwise_worker.fitting.adjenc.loss import LossInputs, adjacent_loss

_MOMENTUM, _SMOOTHING = 0.9, 0.999


class _RowAdam:
    """Adam, applied to some rows of a table and leaving the rest as they are."""

    def __init__(self, table: Tensor, learning_rate: float) -> None:
        self._table, self._rate = table, learning_rate
        self._first, self._second = torch.zeros_like(table), torch.zeros_like(table)
        self._steps = 0

    def step(self, rows: Tensor, gradient: Tensor, paces: Tensor | float = 1) -> None:
        self._steps += 1
        first = self._first.index_select(0, rows).lerp_(gradient, 1 - _MOMENTUM)
        second = self._second.index_select(0, rows).lerp_(gradient.square(), 1 - _SMOOTHING)
        self._first.index_copy_(0, rows, first)
        self._second.index_copy_(0, rows, second)
        rate = self._rate * (1 - _SMOOTHING**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self._table.index_add_(0, rows, first.div_(second.sqrt_().add_(1e-8)).mul_(-rate * paces))


class Weights:
    """W, with a row for each feature; the encoder's bias b; the decoder's bias c."""

    def __init__(
        self,
        tied: Floats,
        decoder_bias: Floats,
        settings: AdjEncSettings,
        device: torch.device,
        seed: int,
    ) -> None:
        self._settings, self._device = settings, device
        self._generator = torch.Generator(device).manual_seed(seed)
        self.tied, self.decoder_bias = self._tensor(tied), self._tensor(decoder_bias)
        self.bias = self.tied.new_zeros(tied.shape[1])
        self._optimisers = [
            _RowAdam(table, settings.learning_rate)
            for table in (self.tied, self.decoder_bias, self.bias)
        ]

    def learn(
        self, batch: Neighbourhoods, columns: Ints, column_weights: Floats, paces: Floats
    ) -> float:
        """Take one step, and return the loss before it. `paces` scales each feature's step."""
        loss, rows, (tied, decoder_bias, bias) = self.gradients(batch, columns, column_weights)
        of_rows = self._tensor(paces).index_select(0, rows)
        of_tied, of_decoder_bias, of_bias = self._optimisers
        of_tied.step(rows, tied, of_rows[:, None])
        of_decoder_bias.step(rows, decoder_bias, of_rows)
        of_bias.step(torch.arange(len(self.bias), device=self._device), bias)
        return loss

    def gradients(
        self, batch: Neighbourhoods, columns: Ints, column_weights: Floats
    ) -> tuple[float, Tensor, tuple[Tensor, Tensor, Tensor]]:
        """The loss; the features it depends on; its gradient for their W and c, and for b."""
        decoded = self._tensor(columns)
        leaves = [
            self._product(batch.features, self.tied),
            self._product(batch.features, self.decoder_bias[:, None])[:, 0],
            self.bias.clone(),
            self.tied.index_select(0, decoded),
            self.decoder_bias.index_select(0, decoded),
        ]
        fixed = (column_weights, batch.targets, batch.pair_targets, batch.pair_neighbours)
        inputs = LossInputs(*(leaf.requires_grad_() for leaf in leaves), *map(self._tensor, fixed))
        loss = adjacent_loss(inputs, self._settings, self._generator)
        projections, offsets, bias, decoder, decoder_bias = torch.autograd.grad(
            loss / len(batch.targets), leaves
        )

        # Autograd would make a gradient for the whole of W, so the sparse product is undone here.
        by_feature = batch.features.T.tocsr()
        used = by_feature.indptr[1:] > by_feature.indptr[:-1]
        used[columns] = True
        rows = np.flatnonzero(used)
        starts = np.append(by_feature.indptr[rows], by_feature.indptr[-1:])
        by_feature = sparse.csr_array(
            (by_feature.data, by_feature.indices, starts), (len(rows), by_feature.shape[1])
        )
        places = self._tensor(np.searchsorted(rows, columns))
        of_tied = self._product(by_feature, projections).index_add_(0, places, decoder)
        of_bias = self._product(by_feature, offsets[:, None])[:, 0].index_add_(
            0, places, decoder_bias
        )
        return loss.item(), self._tensor(rows), (of_tied, of_bias, bias)

    def sums(self, features: Sparse) -> Floats:
        """The topics before their tanh."""
        return self._product(features, self.tied).add_(self.bias).cpu().numpy()

    def _product(self, matrix: Sparse, table: Tensor) -> Tensor:
        """`matrix @ table`, through torch's fastest sparse kernel on every device."""
        return embedding_bag(
            self._tensor(matrix.indices),
            table.contiguous(),
            self._tensor(matrix.indptr),
            mode="sum",
            per_sample_weights=self._tensor(matrix.data),
            include_last_offset=True,
        )

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)
