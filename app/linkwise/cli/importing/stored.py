"""What the collection holds already."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import orjson

from linkwise.client import ApiError, Client
from linkwise.readers.tables.csv import LIST_FIELDS

MARK = "_import"
"""The metadata key that names the source of an imported document."""

_UNSTATED: dict[str, Any] = {"sections": [], "fragments": {}}  # exported only if there are any
_FEW = 200  # up to here, asking for each id is quicker than reading the collection


class Stored:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._digests: dict[str, dict[str, int]] | None = None
        # Also finds a wrong URL, key or collection name before any file is read.
        next(self._empty_if_new(self._first_page()), None)

    def absent(self, names: Collection[str]) -> set[str]:
        """Those that are neither a stored document's id nor its alias."""
        if len(names) <= _FEW:
            return {name for name in names if not self._has(name)}
        remaining = set(names)
        for document in self._empty_if_new(self._client.export()):
            remaining.difference_update([document["id"], *document["aliases"]])
        return remaining

    def marked(self, condition: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        """The id and the mark of each document whose mark meets a filter's condition."""
        for document in self._empty_if_new(self._client.documents(filter={MARK: condition})):
            yield document["id"], document["metadata"][MARK]

    def predict(self, document: Mapping[str, Any]) -> str:
        """Whether storing it would count as `created`, `updated` or `unchanged`."""
        if self._digests is None:
            exported = self._empty_if_new(self._client.export())
            self._digests = {each["id"]: _digests(_UNSTATED | each) for each in exported}
        before = self._digests.get(document["id"])
        if before is None:
            return "created"
        return "unchanged" if _digests(document).items() <= before.items() else "updated"

    def _first_page(self) -> Iterator[Any]:
        yield self._client.request("GET", "/documents", limit=1)

    def _has(self, name: str) -> bool:
        try:
            self._client.get(name)
        except ApiError as error:
            if error.status != 404:
                raise
            return False
        return True

    @staticmethod
    def _empty_if_new(documents: Iterable[Any]) -> Iterator[Any]:
        """A collection that the import is about to create reads as empty."""
        try:
            yield from documents
        except ApiError as error:
            if error.code != "collection_not_found":
                raise


def _digests(document: Mapping[str, Any]) -> dict[str, int]:
    """A hash of each field that a write of this document sets."""
    fields: dict[str, Any] = {"title": "", "text": "", "metadata": {}, **document}
    for name in ("title", "text"):
        fields[name] = fields[name].replace("\0", " ")
    for name in fields.keys() & LIST_FIELDS:
        fields[name] = [item for item in dict.fromkeys(fields[name]) if item != document["id"]]
    return {
        name: hash(orjson.dumps(value, option=orjson.OPT_SORT_KEYS))
        for name, value in fields.items()
    }
