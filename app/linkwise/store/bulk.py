"""Many rows in few statements, each database in its fastest way."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

Item = TypeVar("Item")

BATCH = 1000


def batches(items: Iterable[Item], size: int = BATCH) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def owned(table: sa.Table, collection_id: int | sa.BindParameter[int]) -> sa.ColumnElement[bool]:
    """The rows of one collection.

    The subquery hides which. PostgreSQL takes a collection that is newer than its statistics
    for empty, and would read all of it to find one id.
    """
    return (
        table.c.collection_id
        == sa.select(sa.type_coerce(collection_id, sa.Integer)).scalar_subquery()
    )


def among(
    connection: sa.Connection, column: sa.ColumnElement[str], names: Iterable[str]
) -> sa.ColumnElement[bool]:
    """`column IN names` with one parameter, so that any number of names makes one statement."""
    if connection.dialect.name == "sqlite":
        listed = sa.func.json_each(orjson.dumps(list(names)).decode()).table_valued("value")
        return column.in_(sa.select(listed.c.value))
    return column == sa.any_(sa.literal(list(names), postgresql.ARRAY(sa.Text)))


def insert_rows(
    connection: sa.Connection, table: sa.Table, rows: Sequence[tuple[Any, ...]]
) -> None:
    """Each row has a value for every column, in the table's order."""
    if not rows:
        return
    target = f"{table.name} ({', '.join(table.columns.keys())})"
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * len(table.columns))
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", list(rows))
        return
    driver: Any = connection.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def delete_rows(
    connection: sa.Connection, table: sa.Table, keys: Sequence[tuple[Any, ...]]
) -> None:
    """Each key has a value for every column of the table's primary key."""
    if keys:
        mark = "?" if connection.dialect.name == "sqlite" else "%s"
        condition = " AND ".join(f"{column.name} = {mark}" for column in table.primary_key)
        connection.exec_driver_sql(f"DELETE FROM {table.name} WHERE {condition}", list(keys))
