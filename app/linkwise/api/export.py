"""A collection as a stream of NDJSON."""

import threading
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import chain
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query
from fastapi.concurrency import iterate_in_threadpool, run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from linkwise.api.bodies import NDJSON
from linkwise.api.dependencies import CollectionName, CurrentBackend
from linkwise.errors import UnavailableError
from linkwise.services.documents.export import export_rows
from linkwise.services.queries.spaces import VersionedModel

router = APIRouter(tags=["Documents"])

_CHUNK_BYTES = 256 * 1024
# An export holds a database connection for as long as its reader takes. Queries need the rest.
MAX_EXPORTS = 8
_exports = threading.BoundedSemaphore(MAX_EXPORTS)


class RowStream(StreamingResponse):
    media_type = NDJSON

    def __init__(self, rows: Generator[dict[str, Any]], status_code: int = 200) -> None:
        super().__init__((), status_code)
        self._rows = rows

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _exports.acquire(blocking=False):
            raise UnavailableError(f"{MAX_EXPORTS} exports are running already")
        try:
            with closing(self._rows):  # ends the snapshot as soon as the reader leaves
                chunks = _join(self._rows)
                # Read before the status is sent, so that a refusal is still a proper error.
                first = await run_in_threadpool(next, chunks, b"")
                self.body_iterator = iterate_in_threadpool(chain([first], chunks))
                await super().__call__(scope, receive, send)
        finally:
            _exports.release()


def _join(rows: Iterable[dict[str, Any]]) -> Generator[bytes]:
    """Many lines a chunk, because each chunk costs a trip to a thread."""
    chunk = bytearray()
    for row in rows:
        chunk += orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


@router.get("/export", response_class=RowStream)
def export_collection(
    backend: CurrentBackend,
    collection: CollectionName,
    vectors: Annotated[
        VersionedModel | None,
        Query(description="A model: stream `id`, `vector`, `model` and `version` instead"),
    ] = None,
) -> RowStream:
    """Every document with its feedback, one a line, as `POST /documents` takes them back.

    `links` leaves out the accepted links. If an export fails midway, the connection is dropped. A
    process serves eight at once. Synonyms, settings and dismissals are only in a backup.
    """
    return RowStream(export_rows(backend, collection, vectors))
