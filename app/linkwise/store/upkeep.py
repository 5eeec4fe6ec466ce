"""Changes to what a collection serves, and to the worker's notes on it."""

from typing import Any

import sqlalchemy as sa

from linkwise.store.job_tables import upkeep
from linkwise.store.tables import collections

Row = sa.Row[*tuple[Any, ...]]


def lock_collection(connection: sa.Connection, collection_id: int) -> Row | None:
    """Call this first in a transaction that queues, publishes or prunes: it puts them in order."""
    query = collections.select().where(collections.c.id == collection_id)
    return connection.execute(query.with_for_update(key_share=True)).first()


def switch(connection: sa.Connection, collection_id: int, **columns: Any) -> None:
    connection.execute(
        collections.update().where(collections.c.id == collection_id).values(columns)
    )


def note(connection: sa.Connection, collection_id: int, **columns: Any) -> None:
    update = upkeep.update().where(upkeep.c.collection_id == collection_id).values(columns)
    if not connection.execute(update).rowcount:
        connection.execute(upkeep.insert().values(collection_id=collection_id, **columns))
