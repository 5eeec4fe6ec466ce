"""The named writes that have been stored, so that a retry does not store one again."""

import hashlib

import orjson
import sqlalchemy as sa

from linkwise.store.bulk import insert_rows, owned
from linkwise.store.tables import receipts


def is_repeated(connection: sa.Connection, collection_id: int, *name: str) -> bool:
    """Notes the write unless it is known. Needs the collection's lock, in the same transaction."""
    digest = hashlib.sha256(orjson.dumps(name)).hexdigest()[:32]
    known = sa.select(receipts.c.digest).where(owned(receipts, collection_id))
    if connection.scalar(known.where(receipts.c.digest == digest)):
        return True
    insert_rows(connection, receipts, [(collection_id, digest)])
    return False
