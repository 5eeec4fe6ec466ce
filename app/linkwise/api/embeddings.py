"""Vectors of unsaved texts, in our own format and in OpenAI's."""

from base64 import b64encode
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, field_validator

from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.api.options import DraftFields, json_reply, merged
from linkwise.errors import InvalidInputError
from linkwise.ids import DocumentId, DocumentIds
from linkwise.models.registry import ENCODED
from linkwise.records import Metadata
from linkwise.services.documents.bulk_rows import in_row
from linkwise.services.documents.inputs import Text
from linkwise.services.documents.sections import Fragments, Sections
from linkwise.services.queries.drafts import Draft
from linkwise.services.queries.spaces import VersionedModel
from linkwise.services.queries.vectors import Embeddings, embed

router = APIRouter(tags=["Vectors and words"])

_OPENAI_BATCH = 2048  # what its clients count on
_MOST_NAMED = 20


class EmbedOptions(BaseModel):
    model: VersionedModel = "auto"


class Unseen(DraftFields):
    """`title`, `text`, `links` and `format` count. The rest lets a stored one be sent as it is."""

    model_config = ConfigDict(extra="forbid")

    id: DocumentId | None = None
    anchors: dict[str, str] | None = None
    aliases: DocumentIds | None = None
    accepted: DocumentIds | None = None
    rejected: DocumentIds | None = None
    reviewers: dict[str, str] | None = None
    metadata: Metadata | None = None
    sections: Sections | None = None
    fragments: Fragments | None = None
    link_spans: list[dict[str, Any]] | None = None
    unlinkable: list[int] | None = None
    verdicts: dict[str, Any] | None = None

    def required_draft(self) -> Draft:
        return replace(super().required_draft(), path=self.path or self.id)


class OneUnseen(Unseen, EmbedOptions):
    pass


Documents = Annotated[
    Annotated[OneUnseen, Tag("document")] | Annotated[list[Unseen], Tag("documents")],
    Discriminator(lambda value: "documents" if isinstance(value, list) else "document"),
    Body(examples=[{"title": "Failover", "text": "Promote the standby."}]),
]


class OpenAiRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"model": "geld@1", "input": ["Failover"]}]}
    )

    model: VersionedModel
    input: Text | Annotated[list[Text], Field(min_length=1)]
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = Field(None, description="If given, it must be the model's own")
    user: str | None = Field(None, description="Ignored")

    @field_validator("input", mode="before")
    @classmethod
    def _refuse_tokens(cls, given: Any) -> Any:
        if isinstance(given, list) and given and isinstance(given[0], int | list):
            raise ValueError(
                "send texts, not OpenAI's token numbers. "
                "In LangChain's OpenAIEmbeddings, set check_embedding_ctx_length=False"
            )
        return given


class OpenAiEmbedding(BaseModel):
    object: Literal["embedding"] = "embedding"
    index: int
    embedding: list[float] | str = Field(description="A string if `encoding_format` is `base64`")


class OpenAiUsage(BaseModel):
    prompt_tokens: int = Field(description="Known words, each counted once a text")
    total_tokens: int


class OpenAiReply(BaseModel):
    object: Literal["list"] = "list"
    data: list[OpenAiEmbedding]
    model: str = Field(examples=["geld@1"])
    usage: OpenAiUsage


@router.post("/embed", response_model=Embeddings)
def embed_documents(
    backend: CurrentBackend,
    collection: CollectionName,
    request: Request,
    options: Annotated[EmbedOptions, Query()],
    body: Documents,
) -> Response:
    """Vectors for one unseen document or an array of them. Nothing is stored."""
    if not isinstance(body, list):
        options = merged(request.query_params, options, body)
    drafts = []
    for row, document in enumerate(body if isinstance(body, list) else [body], 1):
        try:
            drafts.append(document.required_draft())
        except InvalidInputError as error:
            raise in_row(row, error) from None
    return json_reply(embed(backend, collection, drafts, options.model))


@router.post("/v1/embeddings")
def embed_as_openai(
    backend: CurrentBackend, collection: CollectionName, body: OpenAiRequest
) -> OpenAiReply:
    """`/embed` for OpenAI's clients. A trained `model` must name a version, as in `geld@7`.

    A text in which the model knows no word has no vector, so it gets a 422 that names it.
    Arrays of tokens are refused, so in LangChain set `check_embedding_ctx_length=False`.
    """
    if "@" not in body.model and body.model not in ENCODED:
        raise InvalidInputError(
            f"model: name a version, such as {body.model}@1. Each training makes a new vector "
            "space, so stored vectors would stop matching. GET /models lists the versions"
        )
    texts = [body.input] if isinstance(body.input, str) else body.input
    drafts = [Draft(text=text) for text in texts]
    reply = embed(
        backend, collection, drafts, body.model, body.dimensions, _OPENAI_BATCH, are_queries=True
    )
    vectors = [embedded.vector for embedded in reply.embeddings if embedded.vector is not None]
    if len(vectors) < len(texts):
        raise _without_vectors(reply, is_list=isinstance(body.input, list))
    known_words = sum(embedded.known_words for embedded in reply.embeddings)
    return OpenAiReply(
        data=[
            OpenAiEmbedding(index=index, embedding=_encoded(vector, body.encoding_format))
            for index, vector in enumerate(vectors)
        ],
        model=_label(reply),
        usage=OpenAiUsage(prompt_tokens=known_words, total_tokens=known_words),
    )


def _label(reply: Embeddings) -> str:
    return f"{reply.model}@{reply.version}" if reply.version else reply.model


def _without_vectors(reply: Embeddings, *, is_list: bool) -> InvalidInputError:
    """OpenAI's format has no null, and a vector of zeros would have no cosine."""
    indexes = [index for index, each in enumerate(reply.embeddings) if each.vector is None]
    named = ", ".join(f"input[{index}]" for index in indexes[:_MOST_NAMED]) if is_list else "input"
    more = f" and {len(indexes) - _MOST_NAMED:,} more" if len(indexes) > _MOST_NAMED else ""
    return InvalidInputError(
        f"{named}{more}: {_label(reply)} knows no word of the text, so it has no "
        "vector. Leave it out, or call /embed, which gives null for it"
    )


def _encoded(vector: list[float], encoding: str | None) -> list[float] | str:
    if encoding != "base64":
        return vector
    return b64encode(np.array(vector, "<f4").tobytes()).decode()
