"""The audit's findings that an editor has dismissed."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from linkwise.store.bulk import among, owned
from linkwise.store.tables import dismissals


class Dismissal(NamedTuple):
    kind: str
    source: str
    target: str
    """The source again, in a finding about one document."""


def read_dismissals(connection: sa.Connection, collection_id: int) -> list[Dismissal]:
    wanted = sa.select(*(dismissals.c[name] for name in Dismissal._fields))
    rows = connection.execute(wanted.where(owned(dismissals, collection_id)))
    return list(map(Dismissal._make, rows))


def add_dismissal(connection: sa.Connection, collection_id: int, dismissal: Dismissal) -> None:
    connection.execute(
        dismissals.insert().values(collection_id=collection_id, **dismissal._asdict())
    )


def remove_dismissals(
    connection: sa.Connection,
    collection_id: int,
    kind: str,
    sources: Iterable[str],
    targets: Iterable[str],
) -> None:
    connection.execute(
        dismissals.delete().where(
            owned(dismissals, collection_id),
            dismissals.c.kind == kind,
            among(connection, dismissals.c.source, sources),
            among(connection, dismissals.c.target, targets),
        )
    )
