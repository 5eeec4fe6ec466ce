"""A collection's search settings: those that are not at their defaults, as one JSON object."""

from typing import Any

import orjson
import sqlalchemy as sa

from linkwise.store.collections import Collection
from linkwise.store.tables import search_settings
from linkwise.store.upkeep import switch

_INDEXING = ("language", "searchable")


def read_search_settings(connection: sa.Connection, collection_id: int) -> dict[str, Any]:
    own = search_settings.c.collection_id == collection_id
    stored = connection.scalar(sa.select(search_settings.c.settings).where(own))
    return dict(orjson.loads(stored)) if stored else {}


def write_search_settings(
    connection: sa.Connection, collection: Collection, settings: dict[str, Any]
) -> None:
    """The caller holds the collection's lock."""
    earlier = read_search_settings(connection, collection.id)
    if settings == earlier:
        return
    own, encoded = search_settings.c.collection_id == collection.id, orjson.dumps(settings).decode()
    connection.execute(search_settings.delete().where(own))
    connection.execute(
        search_settings.insert().values(collection_id=collection.id, settings=encoded)
    )
    raised = {"settings_revision": collection.settings_revision + 1}
    if any(settings.get(name) != earlier.get(name) for name in _INDEXING):
        raised["indexing_revision"] = collection.indexing_revision + 1
    switch(connection, collection.id, **raised)


def with_language(
    connection: sa.Connection, collection_id: int, training: dict[str, Any]
) -> dict[str, Any]:
    """A training's settings, with the collection's language in the place of their own."""
    language = read_search_settings(connection, collection_id).get("language")
    others = {name: value for name, value in training.items() if name != "language"}
    return others | ({"language": language} if language else {})
