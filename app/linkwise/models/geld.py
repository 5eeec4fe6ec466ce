"""GELD (Gourru, Velcin and Jacques, IJCAI 2020): a document is a Gaussian among word vectors."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints
from linkwise.models.adaptations import damped, prominence_axis
from linkwise.models.interface import Batch, Embedding, SparseDocument
from linkwise.models.unbatching import evenly_thinned, unbatched

LEAST_TEXT_WEIGHT = 1e-6
"""Keeps Equations 6 and 7 defined for a document that neither words nor links pull on."""
_ROWS_AT_ONCE = 64
_PROMINENCE_VARIANCE = 1e-6  # it is known exactly, but callers divide by variances


@dataclass(frozen=True)
class UpdateRule:
    eta: float
    delta: float
    gamma: float
    epochs: int
    directed: bool
    damps_counts: bool = False
    prominence: float = 0
    """Above 0, the last dimension is `prominence_axis`, and no word has a share in it."""

    @property
    def steps(self) -> Floats:
        """λ of Equation 8 for each epoch. The printed (δk)^(−γ) exceeds 1, and is a misprint."""
        return (self.delta * np.arange(1.0, self.epochs + 1) ** -self.gamma).astype(np.float32)


def variance_floor(vocabulary_variance: Floats) -> float:
    """The least variance that is divided by, so that no document outweighs all others."""
    return 1e-3 * float(vocabulary_variance.mean()) + 1e-12


def with_prominence(solved: Embedding, links_in: Ints, rule: UpdateRule) -> Embedding:
    """Fills the last dimension, in place."""
    if rule.prominence:
        assert solved.text_variance is not None and solved.link_variance is not None
        solved.vectors[:, -1] = prominence_axis(solved.vectors[:, :-1], links_in, rule.prominence)
        solved.text_variance[:, -1], solved.link_variance[:, -1] = _PROMINENCE_VARIANCE, 0
    return solved


@dataclass(frozen=True)
class Geld:
    rule: UpdateRule
    word_vectors: Floats
    vocabulary_variance: Floats
    """(dimensions,) where a document of under two distinct words starts."""
    fitted: Embedding

    @property
    def prominence(self) -> float:
        return self.rule.prominence

    def embed(self, batch: Batch) -> Embedding:
        """Start from Equation 9 and replay the training schedule, with the neighbours fixed."""
        result = np.empty((3, len(batch.own_rows), len(self.vocabulary_variance)), np.float32)
        rows = unbatched(batch)
        for start in range(0, len(batch.own_rows), _ROWS_AT_ONCE):
            chunk = list(islice(rows, _ROWS_AT_ONCE))
            result[:, start : start + len(chunk)] = self._embed_rows(chunk)
        return with_prominence(Embedding(*result), np.diff(batch.incoming.indptr), self.rule)

    def vector(self, row: SparseDocument) -> Floats:
        if len(row.outgoing) or len(row.incoming):
            mean = self._embed_rows([row])[0].ravel()
        else:  # Equation 9 is the answer
            vectors, counts = self._known_words(row)
            mean = counts / max(counts.sum(), 1) @ vectors
        if self.rule.prominence:
            mean[-1] = prominence_axis(mean[:-1], len(row.incoming), self.rule.prominence)
        return mean

    def _known_words(self, row: SparseDocument) -> tuple[Floats, Floats]:
        vectors = self.word_vectors.take(row.words, axis=0)
        counts = damped(row.counts) if self.rule.damps_counts else row.counts
        return vectors, counts * vectors.any(axis=1)

    def _embed_rows(self, rows: Sequence[SparseDocument]) -> tuple[Floats, Floats, Floats]:
        summary = np.zeros((9, len(rows), len(self.vocabulary_variance)), np.float32)
        for index, row in enumerate(rows):
            self._summarise(row, summary[:, index])
        mean, spread, start, link_share, link_mean, link_spread, centre, pull, inertia = summary
        text_share = 1 - link_share
        text_offset, link_offset = mean - centre, link_mean - centre
        pooled = text_share * (spread + text_offset**2) + link_share * (
            link_spread + link_offset**2
        )

        # Measured from `centre`, Equation 6 is pull·σ² / (σ² + inertia), and 7 is pooled + μ².
        # With no link the mean stays where it starts, and the loop would change nothing.
        offset, variance = state = np.stack([text_offset, start])
        next_offset, next_variance = change = np.empty_like(state)
        path = np.zeros((self.rule.epochs, *offset.shape), np.float32)
        linked = any(len(row.outgoing) or len(row.incoming) for row in rows)
        for step, visited in zip(self._steps if linked else (), path, strict=False):
            visited[...] = offset
            np.add(variance, inertia, next_offset)
            np.divide(variance, next_offset, next_offset)
            next_offset *= pull
            np.square(offset, next_variance)
            next_variance += pooled
            change -= state
            change *= step
            state += change

        # Equation 8 is linear, so each share of the variance is a weighted sum along the path.
        lasting, start_share = self._lasting_weights
        total = 1 - start_share
        first, second = (lasting * path).sum(axis=0), (lasting * path**2).sum(axis=0)

        def scatter(own_spread: Floats, point: Floats) -> Floats:
            squares: Floats = total * (own_spread + point**2) - 2 * point * first + second
            return np.maximum(squares, 0)

        return (
            centre + offset,
            start_share * start + text_share * scatter(spread, text_offset),
            link_share * scatter(link_spread, link_offset),
        )

    def _summarise(self, row: SparseDocument, out: Floats) -> None:
        """Reduce a document's words and neighbours to the sums that Equations 6, 7 and 9 need."""
        mean, spread, start, link_share, link_mean, link_spread, centre, pull, inertia = out
        vectors, counts = self._known_words(row)
        length = float(counts.sum())
        if length:
            shares = counts / length
            mean[:] = shares @ vectors
            spread[:] = shares @ (vectors - mean) ** 2
        else:
            spread[:] = self.vocabulary_variance
        start[:] = spread if np.count_nonzero(counts) > 1 else self.vocabulary_variance

        eta = self.rule.eta
        cited, citing = (row.outgoing, row.incoming) if self.rule.directed else [row.neighbours] * 2
        weight = max((1 - eta) * length, LEAST_TEXT_WEIGHT) + eta * len(cited)
        centre[:] = mean
        inertia[:] = 1
        if len(cited):
            means = self.fitted.vectors[evenly_thinned(cited)]
            link_share[:] = eta * len(cited) / weight
            link_mean[:] = means.sum(axis=0) / len(means)
            link_spread[:] = ((means - link_mean) ** 2).sum(axis=0) / len(means)
            centre += link_share * (link_mean - mean)
        if len(citing) and eta > 1e-12:
            sample = evenly_thinned(citing)
            precisions = self._precisions(sample)
            precision = precisions.sum(axis=0)
            pull[:] = (precisions * self.fitted.vectors[sample]).sum(axis=0) / precision - centre
            inertia[:] = weight * len(sample) / (eta * len(citing)) / precision

    def _precisions(self, rows: Ints) -> Floats:
        text, links = self._variance_shares
        return np.asarray(1 / np.maximum(text[rows] + links[rows], self._floor))

    @property
    def _variance_shares(self) -> tuple[Floats, Floats]:
        assert self.fitted.text_variance is not None and self.fitted.link_variance is not None
        return self.fitted.text_variance, self.fitted.link_variance

    @cached_property
    def _floor(self) -> float:
        return variance_floor(self.vocabulary_variance)

    @cached_property
    def _steps(self) -> list[Floats]:
        return [np.asarray(step) for step in self.rule.steps]  # 0-d arrays multiply fastest

    @cached_property
    def _lasting_weights(self) -> tuple[Floats, float]:
        """How much of each epoch's target, and of the start, is left after the last epoch."""
        steps = self.rule.steps
        left = np.cumprod((1 - steps)[::-1])[::-1]
        return (steps * np.append(left[1:], np.float32(1)))[:, None, None], float(left[0])

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        text, links = self._variance_shares
        return asdict(self.rule), {
            "word_vectors": self.word_vectors,
            "vocabulary_variance": self.vocabulary_variance,
            "vectors": self.fitted.vectors,
            "text_variance": text,
            "link_variance": links,
        }

    @classmethod
    def restore(cls, facts: dict[str, Any], arrays: Arrays) -> Self:
        views = {name: np.asarray(array) for name, array in arrays.items()}
        fitted = Embedding(views["vectors"], views["text_variance"], views["link_variance"])
        return cls(UpdateRule(**facts), views["word_vectors"], views["vocabulary_variance"], fitted)
