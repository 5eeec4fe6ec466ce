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
from linkwise.services.queries.encoded import completed, encode, encoded_space
from linkwise.services.queries.ranked import AUTO
from linkwise.services.queries.spaces import (
    ChosenModel,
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
    version: Annotated[int | None, Field(description="Null for the encoder's", examples=[7])]
    embeddings: list[Embedded]


@dataclass
class StoredEmbedding(Position):
    model: str
    version: int | None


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
    *,
    are_queries: bool = False,
) -> Embeddings:
    """The vectors of unsaved documents. `are_queries` chooses the encoder's prefix."""
    if len(drafts) > (limit := max(backend.settings.max_embed_documents, lowest_limit)):
        raise InvalidInputError(
            f"{len(drafts)} documents are over the limit of {limit} a call "
            "(LINKWISE_MAX_EMBED_DOCUMENTS)",
            code="limit_exceeded",
        )
    drafts = [read_draft(backend, collection, draft) for draft in drafts]
    live = backend.views.current(collection)
    chosen = choose_model(backend, live, model)
    if dimensions not in (None, chosen.dimensions):
        raise InvalidInputError(f"dimensions: {model} has {chosen.dimensions}, and no other number")
    texts = [own_wording(live, draft.title, draft.text) for draft in drafts]
    if version := chosen.version:
        outgoing = [resolved_ids(live, draft.links) for draft in drafts]
        batch = version.batch_of_texts(texts, outgoing, [()] * len(texts), np.full(len(texts), -1))
        embedding = version.models[chosen.name].embed(batch)
        known = np.diff(batch.counts.indptr).tolist()
    else:
        space = encoded_space(live.view, chosen.name)
        embedding = Embedding(encode(space, texts, is_query=are_queries))
        known = [len({*title.split(), *text.split()}) for title, text in texts]
    embeddings = [
        Embedded(position.vector, position.variance, count if position.vector else 0)
        for position, count in zip(_positions(embedding), known, strict=True)
    ]
    return Embeddings(chosen.name, chosen.number, embeddings)


def describe_document(
    backend: Backend, collection: str, document: StoredDocument, include: Set[str], model: str
) -> DocumentExtras:
    """The embedding and topics of this very revision, whatever has been written since."""
    extras = DocumentExtras()
    if not include:
        return extras
    live = backend.views.current(collection)
    chosen = choose_model(backend, live, model)
    text_hash = hash_text(document.title, document.text)
    record = Record(document.id, document.title, text_hash, document.links, {}, (), (), {})

    def embedding(model: ChosenModel) -> Embedding:
        view, row = live.view, live.view.catalogue.row(record.id)
        is_held = row is not None and (
            view.catalogue.signature(row) == signature_of(record)
            # Its links to hidden documents are gone, so they cannot be compared.
            or (live.reach is not None and view.catalogue.text_hash(row) == text_hash)
        )
        if model.version is None:
            space = encoded_space(view, model.name)
            if row is not None and space.placed[row] and view.catalogue.text_hash(row) == text_hash:
                return space.embedding(np.array([row]))
            return completed(space, [-1], [own_wording(live, document.title, document.text)])
        if is_held and view.placement and view.version is model.version:
            return view.placement.embedding(model.name, np.array([row]))
        texts = {record.id: (document.title, document.text)}
        return embed_records(live, model, [record.id], {record.id: record}, texts)

    if "embedding" in include:
        (position,) = _positions(embedding(chosen))
        extras["embedding"] = StoredEmbedding(
            position.vector, position.variance, chosen.name, chosen.number
        )
    if "topics" in include:
        asked = model.partition("@")[0]
        topical = chosen if chosen.version else choose_model(backend, live, AUTO)
        assert topical.version
        name = topic_model(topical.version, asked if asked in TOPIC_MODELS else AUTO)
        vector = embedding(replace(topical, name=name)).vectors[0]
        extras["topics"] = strongest_topics(topical.version, name, vector)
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
    variances = np.full_like(embedding.vectors, np.nan)
    if embedding.text_variance is not None and embedding.link_variance is not None:
        variances = embedding.text_variance + embedding.link_variance
    return [
        Position(vector.tolist(), None if np.isnan(variance[0]) else variance.tolist())
        if vector.any()
        else Position(None, None)
        for vector, variance in zip(embedding.vectors, variances, strict=True)
    ]
