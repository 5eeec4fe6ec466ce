"""A collection's groups of words that mean the same."""

from typing import NamedTuple

import orjson
import sqlalchemy as sa

from linkwise.store.collections import Collection
from linkwise.store.tables import collections, synonyms

Groups = tuple[tuple[str, ...], ...]


class StoredSynonyms(NamedTuple):
    revision: int = 0
    groups: Groups = ()


def read_synonyms(connection: sa.Connection, collection_id: int) -> StoredSynonyms:
    row = connection.execute(
        sa.select(collections.c.synonyms_revision, synonyms.c.word_groups)
        .join_from(collections, synonyms, synonyms.c.collection_id == collections.c.id)
        .where(collections.c.id == collection_id)
    ).first()
    if row is None:
        return StoredSynonyms()
    return StoredSynonyms(row[0], tuple(map(tuple, orjson.loads(row[1]))))


def write_synonyms(connection: sa.Connection, collection: Collection, groups: Groups) -> None:
    """The caller holds the collection's lock."""
    stored = read_synonyms(connection, collection.id)
    if stored.revision and stored.groups == groups:
        return
    connection.execute(synonyms.delete().where(synonyms.c.collection_id == collection.id))
    encoded = orjson.dumps(groups).decode()
    connection.execute(synonyms.insert().values(collection_id=collection.id, word_groups=encoded))
    connection.execute(
        collections.update()
        .where(collections.c.id == collection.id)
        .values(synonyms_revision=collection.synonyms_revision + 1)
    )
