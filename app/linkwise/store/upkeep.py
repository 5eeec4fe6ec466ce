"""Changes to what a collection serves, and to the worker's notes on it."""

from typing import Any

import sqlalchemy as sa

from linkwise.store.collections import Collection, find_collection
from linkwise.store.job_tables import upkeep
from linkwise.store.tables import collections


def hold_collection(connection: sa.Connection, collection_id: int) -> Collection | None:
    """`lock_collection`, by id. Whatever queues, publishes or prunes takes this lock first."""
    row = sa.select(collections.c.id).where(collections.c.id == collection_id)
    connection.execute(row.with_for_update(key_share=True))
    return find_collection(connection, collection_id)


def is_training_paused(connection: sa.Connection, collection_id: int) -> bool:
    own = upkeep.c.collection_id == collection_id
    return bool(connection.scalar(sa.select(upkeep.c.training_paused).where(own)))


def switch(connection: sa.Connection, collection_id: int, **columns: Any) -> None:
    """Set columns of the collection's row, such as the keys of what it serves."""
    connection.execute(
        collections.update().where(collections.c.id == collection_id).values(columns)
    )


def note(connection: sa.Connection, collection_id: int, **columns: Any) -> None:
    """Set columns of the collection's row of `upkeep`, which is made if need be."""
    update = upkeep.update().where(upkeep.c.collection_id == collection_id).values(columns)
    if not connection.execute(update).rowcount:
        connection.execute(upkeep.insert().values(collection_id=collection_id, **columns))
