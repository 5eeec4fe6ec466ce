"""Hand out vectors: of drafts, of one stored document, or of them all."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.errors import InvalidInputError
from linkwise.models.interface import Embedding
from linkwise.models.registry import TOPIC_MODELS
from linkwise.records import Record, hash_text, signature_of
from linkwise.services.backend import Backend
from linkwise.services.documents.admission import admitted_ids
from linkwise.services.documents.stored import StoredDocument
from linkwise.services.queries.drafts import Draft, read_draft
from linkwise.services.queries.ranked import AUTO
from linkwise.services.queries.spaces import (
    choose_model,
    embed_records,
    own_wording,
    resolved_ids,
    stored_embedding,
)
from linkwise.services.queries.topics import DocumentTopic, strongest_topics, topic_model
from linkwise.store.documents import read_metadata

_EXPORT_BATCH = 500


@dataclass
class Position:
    vector: Annotated[
        list[float] | None,
        Field(
            description="Not normalised. Null with no known word and no link",
            examples=[[0.3, -1.2]],
        ),
    ]
    variance: Annotated[
        list[float] | None, Field(description="GELD's, per dimension", examples=[[0.8, 0.6]])
    ]


@dataclass
class Embedded(Position):
    known_words: Annotated[
        int, Field(description="Distinct words that the model knows", examples=[12])
    ]


@dataclass
class Embeddings:
    model: Annotated[str, Field(examples=["geld"])]
    version: Annotated[int, Field(examples=[7])]
    embeddings: list[Embedded]


@dataclass
class StoredEmbedding(Position):
    model: str
    version: int


class DocumentExtras(TypedDict, total=False):
    embedding: StoredEmbedding
    topics: list[DocumentTopic]


def embed(
    backend: Backend,
    collection: str,
    drafts: Sequence[Draft],
    model: str,
    dimensions: int | None = None,
    lowest_limit: int = 0,
) -> Embeddings:
    if len(drafts) > (limit := max(backend.settings.max_embed_documents, lowest_limit)):
        raise InvalidInputError(
            f"{len(drafts)} documents are over the limit of {limit} a call "
            "(LINKWISE_MAX_EMBED_DOCUMENTS)",
            code="limit_exceeded",
        )
    drafts = [read_draft(backend, collection, draft) for draft in drafts]
    live = backend.views.current(collection)
    chosen = choose_model(backend, live, model)
    width = chosen.version.models[chosen.name].fitted.vectors.shape[1]
    if dimensions not in (None, width):
        raise InvalidInputError(f"dimensions: {model} has {width}, which training fixed")
    batch = chosen.version.batch_of_texts(
        [own_wording(live, draft.title, draft.text) for draft in drafts],
        [resolved_ids(live, draft.links) for draft in drafts],
        [()] * len(drafts),
        np.full(len(drafts), -1),
    )
    positions = _positions(chosen.version.models[chosen.name].embed(batch))
    embeddings = [
        Embedded(position.vector, position.variance, known_words)
        for position, known_words in zip(
            positions, np.diff(batch.counts.indptr).tolist(), strict=True
        )
    ]
    return Embeddings(chosen.name, chosen.number, embeddings)


def describe_document(
    backend: Backend, collection: str, document: StoredDocument, include: Set[str], model: str
) -> DocumentExtras:
    """Of this very revision of the document, whatever has been written since it was read."""
    extras = DocumentExtras()
    if not include:
        return extras
    live = backend.views.current(collection)
    chosen = choose_model(backend, live, model)
    text_hash = hash_text(document.title, document.text)
    record = Record(document.id, document.title, text_hash, document.links, {}, (), (), {})

    def embedding(name: str) -> Embedding:
        view, row = live.view, live.view.catalogue.row(record.id)
        is_held = row is not None and (
            view.catalogue.signature(row) == signature_of(record)
            # Its links to hidden documents are gone, so they cannot be compared.
            or (live.reach is not None and view.catalogue.text_hash(row) == text_hash)
        )
        if is_held and view.placement and view.version is chosen.version:
            return view.placement.embedding(name, np.array([row]))
        texts = {record.id: (document.title, document.text)}
        return embed_records(
            live, replace(chosen, name=name), [record.id], {record.id: record}, texts
        )

    if "embedding" in include:
        (position,) = _positions(embedding(chosen.name))
        extras["embedding"] = StoredEmbedding(
            position.vector, position.variance, chosen.name, chosen.number
        )
    if "topics" in include:
        asked = model.partition("@")[0]
        name = topic_model(chosen.version, asked if asked in TOPIC_MODELS else AUTO)
        extras["topics"] = strongest_topics(chosen.version, name, embedding(name).vectors[0])
    return extras


def export_vectors(backend: Backend, collection: str, model: str) -> Iterator[dict[str, Any]]:
    """Every document's vector, by id, all in one space. Raises before the first row."""
    live = backend.views.current(collection)
    chosen = choose_model(backend, live, model)
    indexed = map(live.view.catalogue.id, live.admitted.rows.tolist())
    waiting = live.waiting
    if waiting and live.reach is not None:
        with backend.database.reading() as connection:
            metadata = read_metadata(connection, live.collection.id, waiting)
        waiting = admitted_ids(metadata, live.reach)
    ids = sorted({*indexed, *waiting})

    def rows() -> Iterator[dict[str, Any]]:
        for first in range(0, len(ids), _EXPORT_BATCH):
            batch = ids[first : first + _EXPORT_BATCH]
            vectors = stored_embedding(backend, live, chosen, batch).vectors
            for id, vector in zip(batch, vectors, strict=True):
                values = vector.tolist() if vector.any() else None
                yield {"id": id, "vector": values, "model": chosen.name, "version": chosen.number}

    return rows()


def _positions(embedding: Embedding) -> list[Position]:
    variances = None
    if embedding.text_variance is not None and embedding.link_variance is not None:
        variances = embedding.text_variance + embedding.link_variance
    return [
        Position(vector.tolist(), None if variances is None else variances[row].tolist())
        if vector.any()
        else Position(None, None)
        for row, vector in enumerate(embedding.vectors)
    ]
