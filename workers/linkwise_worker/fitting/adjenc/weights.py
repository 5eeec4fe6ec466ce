"""Adjacent-Encoder's parameters, and a training step that touches only the rows it uses."""

from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from linkwise.arrays import Floats, Ints, Sparse
from linkwise.arrays.shards import over_shards
from linkwise.models.settings import AdjEncSettings
from linkwise_worker.fitting.adjenc.batches import Neighbourhoods
from linkwise_worker.fitting.adjenc.gradients import Gradients, Shard, Step, product, to_tensor

_MOMENTUM, _SMOOTHING = 0.9, 0.999
_SHARD_TARGETS = 1024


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
        self._seeds = np.random.default_rng(seed)
        self.tied, self.decoder_bias = to_tensor(tied, device), to_tensor(decoder_bias, device)
        self.bias = self.tied.new_zeros(tied.shape[1])
        self._optimisers = [
            _RowAdam(table, settings.learning_rate)
            for table in (self.tied, self.decoder_bias, self.bias)
        ]

    def shards_of(self, targets: Ints) -> list[Ints]:
        """A GPU takes a batch whole."""
        is_cpu = self._device.type == "cpu"
        return np.array_split(targets, -(-len(targets) // _SHARD_TARGETS) if is_cpu else 1)

    def learn(
        self, batch: list[Neighbourhoods], columns: Ints, column_weights: Floats, paces: Floats
    ) -> float:
        """Take one step, and return the loss before it. `paces` scales each feature's step."""
        loss, rows, tied, decoder_bias, bias = self.gradients(batch, columns, column_weights)
        of_rows = to_tensor(paces, self._device).index_select(0, rows)
        of_tied, of_decoder_bias, of_bias = self._optimisers
        of_tied.step(rows, tied, of_rows[:, None])
        of_decoder_bias.step(rows, decoder_bias, of_rows)
        of_bias.step(torch.arange(len(self.bias), device=self._device), bias)
        return loss

    def gradients(
        self, batch: list[Neighbourhoods], columns: Ints, column_weights: Floats
    ) -> Gradients:
        """Summed over the batch's shards, which get only the rows of W that the batch uses."""
        is_used = np.zeros(len(self.tied), bool)
        for features in (columns, *(own.features.indices for own in batch)):
            is_used[features] = True
        places = is_used.cumsum(dtype=np.int32) - np.int32(1)
        rows = to_tensor(np.flatnonzero(is_used), self._device)
        tables = self.tied.index_select(0, rows), self.decoder_bias.index_select(0, rows)
        size = sum(len(own.targets) for own in batch)
        step = Step(*tables, self.bias, self._settings, size)

        # Decoding is most of the work. A sample of columns is dealt out, so each does its share.
        hands = 1 if len(columns) == len(self.tied) else min(len(batch), len(columns))

        def shard(number: int) -> Shard:
            own, hand = batch[number].features, slice(number % hands, None, hands)
            parts = own.data, places.take(own.indices), own.indptr.astype(np.int32)
            features = sparse.csr_array(parts, (own.shape[0], len(rows)))
            decoded = places[columns[hand]], hands * column_weights[hand]
            seed = int(self._seeds.integers(2**63))
            return Shard(seed, replace(batch[number], features=features), *decoded)

        if len(batch) == 1:  # too short a step to be worth a journey, or on a GPU
            return step(shard(0))._replace(rows=rows)
        loss, (tied, decoder_bias, bias) = 0.0, map(torch.zeros_like, (*tables, self.bias))
        for part in over_shards("Adjacent-Encoder", step, map(shard, range(len(batch)))):
            loss += part.loss
            tied.index_add_(0, part.rows, part.tied)
            decoder_bias.index_add_(0, part.rows, part.decoder_bias)
            bias += part.bias
        return Gradients(loss, rows, tied, decoder_bias, bias)

    def sums(self, features: Sparse) -> Floats:
        """The topics before their tanh."""
        return product(features, self.tied).add_(self.bias).cpu().numpy()
