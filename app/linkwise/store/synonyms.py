"""A collection's groups of words that mean the same."""

import orjson
import sqlalchemy as sa

from linkwise.store.collections import Collection
from linkwise.store.tables import synonyms
from linkwise.store.upkeep import switch

Groups = tuple[tuple[str, ...], ...]


def read_synonyms(connection: sa.Connection, collection_id: int) -> Groups:
    own = synonyms.c.collection_id == collection_id
    stored = connection.scalar(sa.select(synonyms.c.word_groups).where(own))
    return tuple(map(tuple, orjson.loads(stored or "[]")))


def write_synonyms(connection: sa.Connection, collection: Collection, groups: Groups) -> None:
    """The caller holds the collection's lock."""
    if read_synonyms(connection, collection.id) == groups:
        return
    connection.execute(synonyms.delete().where(synonyms.c.collection_id == collection.id))
    encoded = orjson.dumps(groups).decode()
    connection.execute(synonyms.insert().values(collection_id=collection.id, word_groups=encoded))
    switch(connection, collection.id, settings_revision=collection.settings_revision + 1)
