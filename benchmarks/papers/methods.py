"""The methods compared: Linkwise's models, and a control that sees no links."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from linkwise.models.interface import Batch, Embedding, Model
from linkwise.models.settings import TrainingSettings
from linkwise_worker.fitting.interface import DocumentNetwork, FitContext
from linkwise_worker.fitting.trainers import fit_model


class Encoder(Protocol):
    @property
    def fitted(self) -> Embedding: ...

    def embed(self, batch: Batch) -> Embedding: ...


Method = Callable[[DocumentNetwork, int], Encoder]
"""Fits a network with a seed."""


def model(name: str, **given: Any) -> Callable[[DocumentNetwork, int], Model]:
    """In the paper's form."""
    models = {name: {"form": "paper", **given}}
    settings = TrainingSettings.model_validate({"models": models}).chosen()[name]

    def fit(network: DocumentNetwork, seed: int) -> Model:
        context = FitContext(seed, device="cpu")
        first = fit_model(name, network, settings, context)
        if getattr(settings, "epochs", None) != "auto" or not network.links.nnz:
            return first.model
        # As in a job: once held-out links have chosen the epoch, train again on every link.
        return fit_model(name, network, first.settings, context).model

    return fit


@dataclass(frozen=True)
class _Lsa:
    pipeline: Any
    fitted: Embedding

    def embed(self, batch: Batch) -> Embedding:
        return Embedding(self.pipeline.transform(batch.counts))


def lsa(dimensions: int = 64) -> Method:
    def fit(network: DocumentNetwork, seed: int) -> _Lsa:
        svd = TruncatedSVD(dimensions, random_state=seed)
        pipeline = make_pipeline(TfidfTransformer(), svd, Normalizer())
        return _Lsa(pipeline, Embedding(pipeline.fit_transform(network.counts)))

    return fit
