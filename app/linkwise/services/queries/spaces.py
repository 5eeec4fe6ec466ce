"""Each version has its own space, which a caller may name as `geld@7`. Place documents in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from linkwise.errors import InvalidInputError
from linkwise.models.interface import Embedding
from linkwise.models.registry import ENCODED, MODELS
from linkwise.models.version import Version
from linkwise.records import Record, signature_of
from linkwise.services.backend import Backend
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.encoded import completed, encoded_space
from linkwise.services.queries.ranked import AUTO, trained
from linkwise.store.changes import read_records, read_texts
from linkwise.store.versions import version_key

VERSIONED_MODEL_PATTERN = rf"^({'|'.join((AUTO, *MODELS, *ENCODED))})(@[0-9]{{1,9}})?$"
VersionedModel = Annotated[
    str,
    Field(
        pattern=VERSIONED_MODEL_PATTERN,
        description="`auto` or a model's name, with `@` and a version to stay in its space",
        examples=["geld@7"],
    ),
]


@dataclass(frozen=True)
class ChosenModel:
    """The model, and the version of it, that a request means."""

    name: str
    dimensions: int
    version: Version | None = None
    """None for one of the encoder's spaces."""
    number: int | None = None

    @property
    def label(self) -> str:
        return f"{self.name}@{self.number}" if self.version else self.name


def choose_model(backend: Backend, live: Live, model: str) -> ChosenModel:
    name, _, digits = model.partition("@")
    if name in ENCODED:
        if digits:
            raise InvalidInputError(f"model: {name} has no versions, since it is not trained")
        return ChosenModel(name, encoded_space(live.view, name).dimensions)
    version, number = live.view.version, int(digits) if digits else live.version
    if number is not None and number != live.version:
        with backend.database.reading() as connection:
            key = version_key(connection, live.collection.id, number)
        version = backend.views.load(live.collection.id, key, Version.load)
    version, name = trained(version, name)
    return ChosenModel(name, version.models[name].fitted.vectors.shape[1], version, number)


def stored_embedding(
    backend: Backend, live: Live, chosen: ChosenModel, ids: Sequence[str]
) -> Embedding:
    """Stored documents' embedding: from the view, or else from the database by the same rule."""
    if chosen.version is None:
        return _encoded(backend, live, chosen.name, ids)
    placement = live.view.placement
    parts: list[Embedding] = []
    order: list[int] = []
    if placement is not None and placement.version is chosen.version:
        rows = {
            position: row
            for position, id in enumerate(ids)
            if id not in live.waiting and (row := live.view.catalogue.row(id)) is not None
        }
        parts.append(placement.embedding(chosen.name, np.array(list(rows.values()), np.int64)))
        order += rows
    if others := sorted({*range(len(ids))} - {*order}):
        parts.append(_from_database(backend, live, chosen, [ids[position] for position in others]))
    return Embedding.joined(parts).rows(np.argsort(order + others))


def _encoded(backend: Backend, live: Live, model: str, ids: Sequence[str]) -> Embedding:
    space = encoded_space(live.view, model)
    found = (None if id in live.waiting else live.view.catalogue.row(id) for id in ids)
    rows = [row if row is not None and space.placed[row] else -1 for row in found]
    others = [id for id, row in zip(ids, rows, strict=True) if row < 0]
    with backend.database.reading() as connection:
        stored = read_texts(connection, live.collection.id, others)
        texts = {id: (title, text) for id, title, text in stored}
    return completed(space, rows, [own_wording(live, *texts.get(id, ("", ""))) for id in others])


def _from_database(
    backend: Backend, live: Live, chosen: ChosenModel, ids: Sequence[str]
) -> Embedding:
    """A document deleted meanwhile comes out with no position."""
    with backend.database.reading() as connection:
        texts = {
            id: (title, text) for id, title, text in read_texts(connection, live.collection.id, ids)
        }
        records = {
            record.id: record for record in read_records(connection, live.collection.id, ids)
        }
    return embed_records(live, chosen, ids, records, texts)


def embed_records(
    live: Live,
    chosen: ChosenModel,
    ids: Sequence[str],
    records: Mapping[str, Record],
    texts: Mapping[str, tuple[str, str]],
) -> Embedding:
    version, view = chosen.version, live.view
    assert version
    model = version.models[chosen.name]
    own_rows = np.array([version.ids.find(id) if id in records else -1 for id in ids])
    incoming = [
        () if (row := view.catalogue.row(id)) is None else view.graph.incoming[row].tolist()
        for id in ids
    ]
    batch = version.batch_of_texts(
        [own_wording(live, *texts.get(id, ("", ""))) for id in ids],
        [resolved_ids(live, records[id].links) - {id} if id in records else () for id in ids],
        [[view.catalogue.id(row) for row in rows] for rows in incoming],
        own_rows,
    )
    as_fitted = [
        row >= 0 and version.signatures[row] == signature_of(records[id])
        for id, row in zip(ids, own_rows, strict=True)
    ]
    both = Embedding.joined([model.embed(batch), model.fitted.rows(own_rows)])
    return both.rows(np.arange(len(ids)) + len(ids) * np.array(as_fitted))


def own_wording(live: Live, title: str, text: str) -> tuple[str, str]:
    words = live.view.words
    return words.read_own(title, text)[1] if words.boilerplate else (title, text)


def resolved_ids(live: Live, names: Sequence[str]) -> set[str]:
    rows = map(live.view.resolve, names)
    return {live.view.catalogue.id(row) for row in rows if row is not None}
