"""Send rows in batches, and lose only those that the service refuses."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from linkwise.client import ApiError, Client
from linkwise.client.batching import BATCH_ROWS, batches, encode
from linkwise.errors import InvalidInputError

_REFUSED = {400, 413, 422}
_ROW_IN_BATCH = re.compile(r"^row 1: ")


class Item(NamedTuple):
    row: int | None
    path: str
    value: dict[str, Any]


def send(
    client: Client | None,
    route: str,
    items: Iterable[Item],
    on_refusal: Callable[[Item, str], None],
    max_rows: int = BATCH_ROWS,
) -> Iterator[tuple[list[Item], Any]]:
    """Each batch that was stored, with the service's reply. Without a client, nothing is sent."""

    def encoded() -> Iterator[tuple[Item, bytes]]:
        for item in items:
            try:
                yield item, encode(item.value)
            except InvalidInputError as error:
                on_refusal(item, error.detail)

    def post(batch: list[tuple[Item, bytes]]) -> Iterator[tuple[list[Item], Any]]:
        body = b"[" + b",".join(row for _, row in batch) + b"]"
        try:
            yield [item for item, _ in batch], client and client.request("POST", route, body)
        except ApiError as error:
            if error.status not in _REFUSED:
                raise
            if len(batch) == 1:
                on_refusal(batch[0][0], _ROW_IN_BATCH.sub("", error.detail))
            else:  # halving finds the bad rows, and fits any lower limit on a body's size
                yield from post(batch[: len(batch) // 2])
                yield from post(batch[len(batch) // 2 :])

    for batch in batches(encoded(), lambda pair: len(pair[1]), max_rows):
        yield from post(batch)
