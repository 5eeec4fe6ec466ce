"""Transactions on SQLite or PostgreSQL, with the same guarantees on both."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from linkwise.errors import InvalidInputError, UnavailableError
from linkwise.settings import Settings
from linkwise.store import revisions
from linkwise.store.engines import (
    DRIVER_ERRORS,
    as_unavailable,
    database_url,
    not_migrated,
    open_engine,
)
from linkwise.store.write_mark import WriteMark

T = TypeVar("T")

_MIGRATION_LOCK = int.from_bytes(b"linkwise")
# A plan that was kept from when a table was empty would scan it throughout a bulk load.
_REPLAN = "SET LOCAL plan_cache_mode = force_custom_plan"


class now(FunctionElement[float]):
    """The database's clock, in seconds since the epoch. It runs on within a transaction."""

    type = sa.Double()
    inherit_cache = True


@compiles(now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"  # unixepoch has fractions only from 3.42


@compiles(now, "postgresql")
def _postgresql_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


class Database:
    """Connects on first use. While the database is down, locked or full: `UnavailableError`."""

    def __init__(self, settings: Settings) -> None:
        self.url = database_url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        timeout = settings.database_timeout_seconds
        # Two pools, so that writers who wait for a lock never keep a reader waiting.
        self._readers = open_engine(self.url, timeout, writes=False)
        self._writers = open_engine(self.url, timeout, writes=True)
        self._compiled: dict[sa.ClauseElement, str] = {}
        # Kept out of the pool, since a turn through it takes longer than `fetch_rows`' statement.
        self._at_hand: list[sa.PoolProxiedConnection] = []
        self._mark = WriteMark(Path(str(self.url.database))) if self.is_sqlite else None
        if self.is_sqlite:
            self._begin_read = "BEGIN"
            self._begin_write = "BEGIN IMMEDIATE"
        else:
            self._begin_read = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_REPLAN}"
            milliseconds = math.ceil(timeout * 1000)
            self._begin_write = (
                f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {milliseconds}; "
                # A process that is paused or cut off must not hold its locks for ever.
                f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds}; {_REPLAN}"
            )

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """One consistent snapshot, taken at the first statement. It blocks no writer."""
        return _transaction(self._readers, self._begin_read)

    def writing(self) -> AbstractContextManager[sa.Connection]:
        """One durable transaction, rolled back on an exception. Never nest two.

        SQLite admits one writer at a time. PostgreSQL does not, so lock a row (`FOR UPDATE`)
        before changing it on the strength of what it held.
        """
        return _transaction(self._writers, self._begin_write)

    def fetch_rows(self, statement: sa.Select[*tuple[Any, ...]], **values: Any) -> Sequence[Any]:
        """The rows of a constant statement, in one round trip and no transaction.

        This is for what every query reads, where SQLAlchemy would cost more than the
        database. Give `values` in the order in which the statement uses them.
        """
        if statement not in self._compiled:
            self._compiled[statement] = str(statement.compile(self._readers))
        parameters = tuple(values.values()) if self.is_sqlite else values
        pooled: sa.PoolProxiedConnection | None
        try:
            pooled = self._at_hand.pop()
        except IndexError:
            pooled = self._connect()
        if pooled is not None:
            try:
                driver: Any = pooled.driver_connection
                return list(driver.execute(self._compiled[statement], parameters).fetchall())
            except DRIVER_ERRORS:
                pooled.invalidate()
            finally:
                if pooled.is_valid and not self._at_hand:
                    self._at_hand.append(pooled)
                else:
                    pooled.close()
        with self.reading() as connection:  # reconnects, or names the cause
            return connection.execute(statement, values).all()

    def remembered(self, key: Hashable, read: Callable[[], T]) -> T:
        """What `read` finds in the database. On SQLite it is not asked again until a write."""
        return self._mark.remembered(key, read) if self._mark else read()

    def _connect(self) -> sa.PoolProxiedConnection | None:
        with suppress(*DRIVER_ERRORS), _reporting_outages():
            return self._readers.raw_connection()
        return None

    def migrate(self) -> None:
        """Bring the schema up to date. Of several processes that start at once, one does it."""
        if self.is_sqlite:
            self._make_folder()
            # A migration that rebuilds a table must not set off its cascades.
            begin = ["PRAGMA foreign_keys = OFF", self._begin_write]
        else:
            begin = ["BEGIN", f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"]
        with self.reading() as connection:
            if revisions.is_current(connection):
                return
            if not self.is_sqlite:
                _require_unicode(connection)
        try:
            with _transaction(self._writers, *begin) as connection:
                revisions.upgrade(connection)
        finally:
            self.close()  # new connections have foreign keys on again

    def require_current_schema(self) -> None:
        with self.reading() as connection:
            if not revisions.is_current(connection):
                raise not_migrated()

    def close(self) -> None:
        while self._at_hand:
            self._at_hand.pop().close()
        self._readers.dispose()
        self._writers.dispose()

    def _make_folder(self) -> None:
        folder = Path(str(self.url.database)).parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            detail = f"The database's folder {folder} cannot be made: {error.strerror}"
            raise UnavailableError(detail, code="database_unavailable") from error


def _require_unicode(connection: sa.Connection) -> None:
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding not in ("UTF8", "SQL_ASCII"):  # the second stores bytes as they come
        raise InvalidInputError(
            f"The database is in {encoding}, which cannot hold every text: "
            "create it with ENCODING 'UTF8'"
        )


@contextmanager
def _reporting_outages() -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, *DRIVER_ERRORS) as error:
        if (unavailable := as_unavailable(error)) is None:
            raise
        raise unavailable from error


@contextmanager
def _transaction(engine: sa.Engine, begin: str, *more: str) -> Iterator[sa.Connection]:
    with _reporting_outages(), engine.connect() as connection:
        try:
            connection.exec_driver_sql(begin)
        except sa.exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
            # The server has restarted since this connection was pooled.
            connection.rollback()
            connection.exec_driver_sql(begin)
        for statement in more:
            connection.exec_driver_sql(statement)
        yield connection
        connection.commit()
