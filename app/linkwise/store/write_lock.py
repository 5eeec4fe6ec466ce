"""The lock that keeps an SQLite checkpoint apart from every other connection's write.

SQLite gives up its own write lock before the checkpoint that may follow a commit. Before 3.51.3,
a commit by another connection at that moment can corrupt the database. This lock is held for as
long as a writer has its connection, so it covers the checkpoint too.
"""

import fcntl
import os
import time
from pathlib import Path

import sqlalchemy as sa

from linkwise.errors import UnavailableError
from linkwise.store.write_mark import WriteMark

_HELD, _MARKED = "write_lock", "write_mark"
_POLL_SECONDS = 0.002


def lock_each_use(writers: sa.Engine, timeout: float) -> None:
    """Make each connection of this pool hold the lock from checkout until checkin."""
    mark = WriteMark(Path(str(writers.url.database)))

    @sa.event.listens_for(writers, "checkout")
    def take(_: object, record: sa.pool.ConnectionPoolEntry, __: object) -> None:
        # The folder is locked, since closing any descriptor of the file drops SQLite's own locks.
        folder = Path(str(writers.url.database)).resolve().parent
        assert record.record_info is not None
        try:
            # The pool checks the connection in after a failure too, which closes the descriptor.
            record.record_info[_HELD] = os.open(folder, os.O_RDONLY)
            _lock(record.record_info[_HELD], time.monotonic() + timeout)
            record.record_info[_MARKED] = True
            mark.begin()
        except OSError as error:
            is_busy = isinstance(error, BlockingIOError)
            state = "is locked by another writer" if is_busy else f"cannot be locked: {error}"
            raise UnavailableError(f"The database {state}", code="database_unavailable") from error

    @sa.event.listens_for(writers, "checkin")
    def release(_: object, record: sa.pool.ConnectionPoolEntry) -> None:
        if record.record_info and _HELD in record.record_info:
            if record.record_info.pop(_MARKED, False):
                mark.end()
            os.close(record.record_info.pop(_HELD))


def _lock(descriptor: int, deadline: float) -> None:
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:  # flock has no timeout of its own
            if time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS)
