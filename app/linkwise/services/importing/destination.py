"""One of this service's own collections, as the destination of an import."""

from collections.abc import Iterator, Sequence

import orjson

from linkwise.batching import BATCH_ROWS
from linkwise.errors import NotFoundError
from linkwise.folders.importing.destination import Destination, Json, empty_if_new
from linkwise.index.filters import Filter, parse_filter
from linkwise.readers.tables.rows import Row
from linkwise.services.backend import Backend
from linkwise.services.documents import deleting, ingest, links, stored, withdrawing
from linkwise.services.documents.bulk_rows import ReadRows


class LocalDestination(Destination):
    def __init__(self, backend: Backend, collection: str) -> None:
        self._backend = backend
        self._where = backend, collection

    def get(self, name: str) -> Json | None:
        try:
            return stored.get_document(*self._where, name).model_dump()
        except NotFoundError:
            return None

    def briefs(self) -> Iterator[Json]:
        return empty_if_new(self._listed(stored.OwnedDocument))

    def documents(self, filter: Json) -> Iterator[Json]:
        condition = parse_filter(filter, self._backend.settings.max_filter_depth)
        return empty_if_new(self._listed(stored.PlainDocument, condition))

    def withdrawn(self, *, brief: bool) -> Iterator[Json]:
        shape = stored.OwnedDocument if brief else stored.PlainDocument
        return empty_if_new(self._listed(shape, withdrawn=True))

    def upsert(self, rows: Sequence[bytes]) -> Json:
        return ingest.upsert_documents(*self._where, _reader(rows)).model_dump()

    def preview(self, rows: Sequence[bytes]) -> Json:
        return ingest.preview_documents(*self._where, _reader(rows)).model_dump()

    def add_links(self, rows: Sequence[bytes]) -> Json:
        return links.add_links(*self._where, _reader(rows)).model_dump()

    def withdraw(self, ids: Sequence[str]) -> None:
        if ids:
            withdrawing.withdraw_documents(*self._where, ids)

    def delete(self, ids: Sequence[str]) -> None:
        if ids:
            deleting.delete_by_id(*self._where, ids)

    def _listed(
        self,
        shape: type[stored.BriefDocument],
        filter: Filter | None = None,
        withdrawn: bool = False,
    ) -> Iterator[Json]:
        after: str | None = ""
        while after is not None:
            page = stored.list_documents(
                *self._where, shape, BATCH_ROWS, after, filter, withdrawn=withdrawn
            )
            yield from (document.model_dump() for document in page.results)
            after = page.next


def _reader(rows: Sequence[bytes]) -> ReadRows:
    return lambda: (Row(number, orjson.loads(row)) for number, row in enumerate(rows, 1))
