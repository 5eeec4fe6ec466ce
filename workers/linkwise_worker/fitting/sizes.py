"""The automatic choices that follow from a collection's size."""

import math

from linkwise.models.settings import AdjEncSettings, GeldSettings, ModelSettings
from linkwise_worker.fitting.interface import DocumentNetwork

_NARROW, _WIDE = 160, 256
_WIDE_FROM, _WIDE_UP_TO = 800, 30_000
"""Documents. Fewer are told apart in the narrow space, and more would take too much memory."""
_MOST_TOPICS = 64
_FEWEST_FOR_PROMINENCE = 32


def sized_geld(settings: GeldSettings, documents: int) -> GeldSettings:
    if settings.dimensions != "auto":
        return settings
    return settings.model_copy(update={"dimensions": _width(settings, documents)})


def sized_adjenc(settings: AdjEncSettings, documents: int) -> AdjEncSettings:
    topics, details = settings.topics, settings.details
    if details == "auto":  # who names a number of topics gets vectors of that length
        wanted = topics == "auto" and settings.form == "adapted" and documents <= _WIDE_UP_TO
        details = _width(settings, documents) if wanted else 0
    if topics == "auto":
        by_size = round(math.sqrt(documents)) if settings.form == "adapted" else _MOST_TOPICS
        topics = max(min(by_size, _MOST_TOPICS), int(settings.k_sparse))
    return settings.model_copy(update={"topics": topics, "details": details})


def prominence_for(settings: ModelSettings, network: DocumentNetwork, dimensions: int) -> float:
    """0 where its axis would say nothing, or take too much of a small space."""
    fits = network.links.nnz and dimensions >= _FEWEST_FOR_PROMINENCE
    return settings.prominence if settings.form == "adapted" and fits else 0.0


def _width(settings: ModelSettings, documents: int) -> int:
    is_wide = settings.form == "adapted" and _WIDE_FROM <= documents <= _WIDE_UP_TO
    return _WIDE if is_wide else _NARROW
