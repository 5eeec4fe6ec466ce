"""A collection's documents and deletions, in the order in which they were last written."""

from typing import NamedTuple

import sqlalchemy as sa
import xxhash

from linkwise.store.bulk import owned
from linkwise.store.tables import collections, deletions, documents


class Place(NamedTuple):
    revision: int
    id: str


def history_of(connection: sa.Connection, collection_id: int) -> str:
    """Names the line of revisions. Making a collection anew or restoring it starts another."""
    times = sa.select(collections.c.created_at, collections.c.restored_at)
    created_at, restored_at = connection.execute(
        times.where(collections.c.id == collection_id)
    ).one()
    return xxhash.xxh3_64_hexdigest(f"{collection_id} {created_at:.3f} {restored_at:.3f}".encode())


def places_after(
    connection: sa.Connection, collection_id: int, after: Place, floor: int, limit: int
) -> list[Place]:
    """Deletions up to the revision `floor` are passed over."""
    found: list[Place] = []
    for table, start in ((documents, after), (deletions, max(after, Place(floor + 1, "")))):
        key = table.c.revision, table.c.id
        bound = sa.tuple_(sa.literal(start.revision, sa.BigInteger), sa.literal(start.id))
        later = sa.select(*key).where(owned(table, collection_id), sa.tuple_(*key) > bound)
        found += map(Place._make, connection.execute(later.order_by(*key).limit(limit)))
    return sorted(found)[:limit]


def prunable_revision(connection: sa.Connection, collection_id: int, most: int, keep: int) -> int:
    """The highest, up to `most`, whose pruning leaves the newest `keep` deletions on record."""
    if not keep:
        return most
    newest_first = (
        sa.select(deletions.c.revision)
        .where(owned(deletions, collection_id))
        .order_by(deletions.c.revision.desc())
    )
    oldest_kept = connection.scalar(newest_first.offset(keep - 1).limit(1))
    return min(int(oldest_kept) - 1, most) if oldest_kept else 0
