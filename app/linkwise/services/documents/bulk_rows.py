"""Bulk bodies: every row is checked before any is stored, in memory that stays flat."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from linkwise.errors import InvalidInputError, TooLargeError
from linkwise.readers.tables.rows import Row
from linkwise.settings import Settings

Item = TypeVar("Item")

ReadRows = Callable[[], Iterator[Row]]
"""Reads a body from its start."""

_BATCH_WEIGHT = 4 * 1024 * 1024
_ROW_WEIGHT = 2000
_KEPT_BATCHES = 3  # which hold a request of `batching.BATCH_BYTES`


class CheckedRows(Generic[Item]):
    """Goes through a body twice: `check` before the write lock is taken, `batches` under it.

    A body of a few batches is kept from the first pass. `weigh` tells an item's rough bytes.
    """

    def __init__(
        self,
        read: ReadRows,
        validate: Callable[[dict[str, Any]], Item],
        weigh: Callable[[Item], int],
        settings: Settings,
    ) -> None:
        self._read = read
        self._validate = validate
        self._weigh = weigh
        self._max_rows = settings.max_rows
        self._kept: list[list[tuple[int, Item]]] = []

    def check(self) -> Iterator[tuple[int, Item]]:
        """Each item, with its row number."""
        for index, batch in enumerate(self._read_batches()):
            self._kept = [*self._kept, batch] if index < _KEPT_BATCHES else []
            yield from batch

    def batches(self) -> Iterator[list[tuple[int, Item]]]:
        return iter(self._kept or self._read_batches())

    def _read_batches(self) -> Iterator[list[tuple[int, Item]]]:
        batch: list[tuple[int, Item]] = []
        weight = 0
        for count, (number, value) in enumerate(self._read(), 1):
            if count > self._max_rows:
                raise TooLargeError(
                    f"The body has more than {self._max_rows} rows (LINKWISE_MAX_ROWS): "
                    "send it in several requests"
                )
            try:
                item = self._validate(value)
            except InvalidInputError as error:
                raise in_row(number, error) from None
            batch.append((number, item))
            weight += _ROW_WEIGHT + self._weigh(item)
            if weight >= _BATCH_WEIGHT:
                yield batch
                batch, weight = [], 0
        if batch:
            yield batch


def in_row(number: int, error: InvalidInputError) -> InvalidInputError:
    return InvalidInputError(f"row {number}: {error.detail}", code=error.code)
