"""`model=encoder` and `model=geld-encoder`: spaces that need no training, and have no versions."""

from collections.abc import Sequence

import numpy as np

from linkwise.arrays import Floats
from linkwise.errors import ConflictError, UnavailableError
from linkwise.index.vectors import EncodedSpace
from linkwise.index.view import View
from linkwise.models.encoder.interface import Texts
from linkwise.models.interface import Embedding
from linkwise.models.registry import ENCODED
from linkwise.ranking.query import DraftQuery, Query
from linkwise.services.queries.ranked import trained

_UNAVAILABLE = "The encoder is not available just now. The server's log has the cause"


def require_space(view: View, model: str) -> str:
    """The name of a model's space. Raises if the view lacks it. `model` is not `auto`."""
    if model not in ENCODED:
        return trained(view.version, model)[1]
    encoded_space(view, model)
    return model


def encoded_space(view: View, model: str) -> EncodedSpace:
    if isinstance(space := view.spaces.get(model), EncodedSpace):
        return space
    raise ConflictError(
        f"{model} needs LINKWISE_ENCODER, and a worker to have encoded this collection: "
        "see GET /jobs?kind=encode",
        code="model_not_ready",
    )


def encode(space: EncodedSpace, texts: Texts, *, is_query: bool = False) -> Floats:
    if (vectors := space.encode(texts, is_query)) is None:
        raise UnavailableError(_UNAVAILABLE)
    return vectors


def vector_of(query: Query, model: str) -> Floats:
    """The query's vector in a model that the caller named, so an absent encoder is an error."""
    view = query.view
    vector = query.vector(require_space(view, model))
    if isinstance(query, DraftQuery) and query.lacks_encoder:
        raise UnavailableError(_UNAVAILABLE)
    if model in ENCODED and query.row is not None and not vector.any():
        _, own = view.words.read_own(view.catalogue.title(query.row), view.words.body(query.row))
        vector = encode(encoded_space(view, model), [own])[0]
    return vector


def completed(space: EncodedSpace, rows: Sequence[int], texts: Texts) -> Embedding:
    """The embedding of the documents at `rows`.

    Each -1 takes the next of `texts`, which the worker has yet to encode: it gets the plain
    encoder's vector, and no variance.
    """
    numbers = np.array(rows, np.int64)
    embedding = space.embedding(numbers.clip(0))
    for name, array in embedding.arrays.items():
        array[numbers < 0] = encode(space, texts) if name == "vectors" else np.nan
    return embedding
