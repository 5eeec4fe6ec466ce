"""Every model, by the name that requests and artefacts use."""

from collections.abc import Mapping

from linkwise.models.adjenc import AdjacentEncoder
from linkwise.models.geld import Geld
from linkwise.models.interface import Model

MODELS: Mapping[str, type[Model]] = {
    "geld": Geld,
    "adjenc": AdjacentEncoder,
    "adjenc-x": AdjacentEncoder,
}

TOPIC_MODELS: tuple[str, ...] = ("adjenc", "adjenc-x")
"""Models whose dimensions are topics. The first spends all of its capacity on words."""
