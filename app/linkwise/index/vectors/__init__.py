"""Vector spaces, and where each document lies in them."""

from linkwise.index.vectors.encodings import EncodedSpace, Encodings, encoded_spaces
from linkwise.index.vectors.passages import ByPassage, PassageIndex, Passages
from linkwise.index.vectors.placement import Placement, total_variance
from linkwise.index.vectors.space import Space
from linkwise.models.registry import ENCODED, ENCODER, GELD_ENCODER

__all__ = [
    "ENCODED",
    "ENCODER",
    "GELD_ENCODER",
    "ByPassage",
    "EncodedSpace",
    "Encodings",
    "PassageIndex",
    "Passages",
    "Placement",
    "Space",
    "encoded_spaces",
    "total_variance",
]
