"""The indexes behind an alias. Each notes in its mapping what it holds, so the mirror keeps no
state of its own, and a snapshot of an index carries its place in the feed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

from opensearchpy import OpenSearch, RequestError
from opensearchpy.helpers import scan

from linkwise.errors import ConflictError, InvalidInputError, LinkwiseError, UnavailableError
from linkwise.mirror.cluster import Write, write_all
from linkwise.mirror.layout import (
    MOST_NUMBER_FIELDS,
    Json,
    Layout,
    VectorKind,
    definition,
    with_unindexed_metadata,
)

_is_alias = re.compile(r"[a-z0-9][a-z0-9._-]{0,199}").fullmatch
_LACKS_KNN = re.compile(r"unknown setting \[index\.knn\]|No handler for type \[knn_vector\]")


@dataclass(frozen=True)
class Note:
    """`_meta.linkwise` of an index."""

    alias: str
    collection: str
    layout: Json
    version: int | None
    model: str | None
    """Such as `geld@7`."""
    vectors: VectorKind | None
    first_revision: int
    """What was written up to here came with its neighbours as they were."""
    cursor: str | None = None


class Index:
    def __init__(self, cluster: OpenSearch, name: str, note: Note, numbers: set[str]) -> None:
        self._cluster, self.name, self.note, self._numbers = cluster, name, note, numbers
        self._is_refreshed = False

    @classmethod
    def create(
        cls, cluster: OpenSearch, name: str, note: Note, layout: Layout, dimensions: int | None
    ) -> Self:
        """A cluster without the k-NN plugin gets the vectors as bytes, for scripts to read."""
        body = definition(layout, note.vectors, dimensions)
        body["mappings"]["_meta"] = {"linkwise": asdict(note)}
        try:
            cluster.indices.create(index=name, body=body | {"aliases": {_writer(name): {}}})
        except RequestError as error:
            if error.error == "resource_already_exists_exception":
                raise UnavailableError(f"Another mirror has just made {name}") from error
            if note.vectors != "knn_vector" or not _LACKS_KNN.search(str(error.info)):
                raise
            return cls.create(cluster, name, replace(note, vectors="binary"), layout, dimensions)
        return cls(cluster, name, note, set())

    def write(self, writes: Sequence[Write], revision: int) -> dict[str, str]:
        """Returns those whose metadata could only be stored, each with the reason."""
        self._is_refreshed = False
        self._map_numbers(writes)
        refused = write_all(self._cluster, _writer(self.name), writes, revision)
        plainer = [
            Write(id, source and with_unindexed_metadata(source))
            for id, source in writes
            if id in refused
        ]
        for id, reason in write_all(self._cluster, _writer(self.name), plainer, revision).items():
            raise LinkwiseError(f"OpenSearch refuses the document {id!r}: {reason}")
        return refused

    def refresh(self) -> None:
        if not self._is_refreshed:
            if self._cluster.indices.refresh(index=self.name)["_shards"]["failed"]:
                raise UnavailableError(f"Some shards of {self.name} could not be refreshed")
            self._is_refreshed = True

    def holders(self, terms: dict[str, list[str]], *fields: str) -> Iterator[tuple[str, Json]]:
        """The id and `fields` of each document that has one of the terms in its field."""
        self.refresh()
        should = [
            {"terms": {field: values[first : first + 50_000]}}  # it takes 65,536 at most
            for field, values in terms.items()
            for first in range(0, len(values), 50_000)
        ]
        if should:
            query = {"query": {"bool": {"should": should}}, "_source": list(fields) or False}
            for hit in scan(self._cluster, query, index=self.name, scroll="1m"):
                yield hit["_id"], hit.get("_source", {})

    def count(self) -> int:
        return int(self._cluster.count(index=self.name)["count"])

    def save(self, cursor: str | None) -> None:
        if cursor != self.note.cursor:
            note = replace(self.note, cursor=cursor)
            body = {"_meta": {"linkwise": asdict(note)}}
            self._cluster.indices.put_mapping(index=self.name, body=body)
            self.note = note

    def delete(self) -> None:
        self._cluster.indices.delete(index=self.name, ignore_unavailable=True)

    def _map_numbers(self, writes: Sequence[Write]) -> None:
        names = {name for _, source in writes if source for name in source["numbers"]}
        room = max(MOST_NUMBER_FIELDS - len(self._numbers), 0)
        if added := sorted(names - self._numbers)[:room]:
            numbers = {"properties": {name: {"type": "double"} for name in added}}
            body = {"properties": {"numbers": numbers}}
            self._cluster.indices.put_mapping(index=self.name, body=body)
            self._numbers.update(added)


@dataclass
class Indexes:
    serving: Index | None
    others: list[Index]
    """Oldest first."""
    next_name: str


def read_indexes(cluster: OpenSearch, alias: str, collection: str) -> Indexes:
    """Raises if the name is taken by something else. Nothing but the mirror's own is touched."""
    if not _is_alias(alias):
        raise InvalidInputError("An index's name has up to 200 of a-z, 0-9, ., _ and -")
    found = cluster.indices.get(index=f"{alias},{alias}-*", ignore_unavailable=True)
    serving, others, serial = None, [], 0
    for name, body in sorted(found.items()):
        if numbered := re.fullmatch(rf"{re.escape(alias)}-([0-9]{{6}})", name):
            serial = max(serial, int(numbered[1]))
        note = note_in(body["mappings"])
        is_served = name == alias or alias in body["aliases"]
        if note is None or note.alias != alias or not numbered:
            if is_served:
                raise ConflictError(f"{alias} is in use, and not by a mirror: choose another name")
            continue
        if note.collection != collection:
            raise ConflictError(
                f"{alias} mirrors the collection {note.collection!r}, not {collection!r}: "
                f"choose another name, or delete {name}"
            )
        numbers = body["mappings"]["properties"]["numbers"].get("properties", {})
        index = Index(cluster, name, note, set(numbers))
        if is_served:
            serving = index
        else:
            others.append(index)
    return Indexes(serving, others, f"{alias}-{serial + 1:06}")


def note_in(mappings: Json) -> Note | None:
    fields = mappings.get("_meta", {}).get("linkwise")
    return Note(**fields) if fields else None


def move_alias(cluster: OpenSearch, alias: str, old: Index | None, new: Index) -> None:
    """In one step, which fails if the alias is not where it was."""
    new.refresh()
    actions: list[Json] = [{"add": {"index": new.name, "alias": alias, "is_write_index": False}}]
    if old:
        actions.insert(0, {"remove": {"index": old.name, "alias": alias, "must_exist": True}})
    cluster.indices.update_aliases(body={"actions": actions})


def _writer(name: str) -> str:
    return f"{name}-writer"
