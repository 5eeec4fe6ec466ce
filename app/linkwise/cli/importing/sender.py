"""Send rows in batches, and lose only those that the service refuses."""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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


_Outcome = tuple[list[Item], Any]
"""Some items with the service's reply, or one with its refusal."""


def send(
    client: Client | None,
    route: str,
    items: Iterable[Item],
    on_refusal: Callable[[Item, str], None],
    max_rows: int = BATCH_ROWS,
) -> Iterator[_Outcome]:
    """Each batch that was stored, with the service's reply. Without a client, nothing is sent."""

    def encoded() -> Iterator[tuple[Item, bytes]]:
        for item in items:
            try:
                yield item, encode(item.value)
            except InvalidInputError as error:
                on_refusal(item, error.detail)

    def report(posted: Future[list[_Outcome]] | None) -> Iterator[_Outcome]:
        for batch, reply in posted.result() if posted else ():
            if isinstance(reply, ApiError):
                on_refusal(batch[0], _ROW_IN_BATCH.sub("", reply.detail))
            else:
                yield batch, reply

    # The service stores one batch while the next is read. One at a time keeps them in order.
    with ThreadPoolExecutor(1) as pool:
        posted = None
        for batch in batches(encoded(), lambda pair: len(pair[1]), max_rows):
            yield from report(posted)
            posted = pool.submit(_post, client, route, batch)
        yield from report(posted)


def _post(client: Client | None, route: str, batch: list[tuple[Item, bytes]]) -> list[_Outcome]:
    body = b"[" + b",".join(row for _, row in batch) + b"]"
    try:
        return [([item for item, _ in batch], client and client.request("POST", route, body))]
    except ApiError as error:
        if error.status not in _REFUSED:
            raise
        if len(batch) == 1:
            return [([batch[0][0]], error)]
    half = len(batch) // 2  # halving finds the bad rows, and fits any lower limit on a body's size
    return _post(client, route, batch[:half]) + _post(client, route, batch[half:])
