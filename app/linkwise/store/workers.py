"""Which workers are alive. It is only told to people: leases decide who holds a job."""

import sqlalchemy as sa

from linkwise.store.database import now
from linkwise.store.job_tables import workers

BEAT_SECONDS = 5

_IS_GONE = workers.c.seen_at < now() - 3 * BEAT_SECONDS
LIVE_WORKERS = sa.select(sa.func.count()).select_from(workers).where(~_IS_GONE)


def sign_in(connection: sa.Connection, worker: str) -> None:
    sign_out(connection, worker)
    connection.execute(workers.insert().values(id=worker, seen_at=now()))


def sign_out(connection: sa.Connection, worker: str) -> None:
    """Remove a worker from the live ones, and also those that died."""
    connection.execute(workers.delete().where((workers.c.id == worker) | _IS_GONE))
