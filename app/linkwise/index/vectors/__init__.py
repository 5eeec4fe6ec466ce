"""Vector spaces, and where each document lies in them."""

from linkwise.index.vectors.encodings import ENCODER, EncodedSpace, Encodings
from linkwise.index.vectors.passages import ByPassage, PassageIndex, Passages
from linkwise.index.vectors.placement import Placement, total_variance
from linkwise.index.vectors.space import Space

__all__ = [
    "ENCODER",
    "ByPassage",
    "EncodedSpace",
    "Encodings",
    "PassageIndex",
    "Passages",
    "Placement",
    "Space",
    "total_variance",
]
