"""One index, following the feed.

A write also changes its neighbours' links, anchors and related pages, of which the feed says
nothing. They are found by asking the index who names the document, so the work can be done again
after a crash. The cursor is saved only when no neighbour is left to do.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from linkwise.client import ApiError, Client
from linkwise.client.replies import Entries, Entry
from linkwise.mirror.cluster import Write
from linkwise.mirror.indexes import Index
from linkwise.mirror.layout import source_of

Reply = TypeVar("Reply", bound=Entries)

PAGE = 500
_NEIGHBOURS_AT_ONCE = 200  # between two reads of the feed, so that they hold up no write


class Copy:
    def __init__(self, client: Client, index: Index, report: Callable[[str], None]) -> None:
        self._client, self.index, self._report = client, index, report
        self._cursor = index.note.cursor
        self._model = index.note.model
        self._stale: dict[str, int] = {}
        """By id: the revision that it must be read at, or later."""
        self._read_at: dict[str, int] = {}
        self.active_version = index.note.version
        self.is_expired = False
        """The feed cannot take it further."""
        self.written = self.deleted = 0

    @property
    def has_lost_its_model(self) -> bool:
        return self._model != self.index.note.model

    def advance(self) -> bool:
        """One page of the feed, or some neighbours. Returns whether more is left for now."""
        try:
            page = self._ask(partial(self._client.changes, self._cursor, limit=PAGE))
        except ApiError as error:
            if error.code != "cursor_expired":
                raise
            self.is_expired = True
            return False
        self.active_version = page["version"]
        news = [e for e in page["results"] if e["revision"] > self.index.note.first_revision]
        former_aliases = self._aliases_in_index(news)
        self._write(page)
        if news:
            self._read_at |= {entry["id"]: page["revision"] for entry in news}
            self._stale |= dict.fromkeys(
                self._neighbours(news, former_aliases), news[-1]["revision"]
            )
        self._cursor = page["next"]
        deleted = sum(entry["deleted"] for entry in page["results"])
        self.deleted += deleted
        self.written += len(page["results"]) - deleted
        if page["more"]:
            self.save()
            return True
        self._rewrite_neighbours()
        self.index.refresh()
        return bool(self._stale)

    def save(self) -> None:
        if not self._stale:
            self.index.save(self._cursor)

    def _ask(self, read: Callable[..., Reply]) -> Reply:
        """Once its version is pruned, an index takes writes without vectors."""
        read = partial(read, include="graph", related=self.index.note.layout["related"])
        try:
            return read(vectors=self._model)
        except ApiError as error:
            if error.code not in ("version_pruned", "version_not_found"):
                raise
            self._model = None
            return read()

    def _write(self, reply: Entries) -> None:
        vectors = self.index.note.vectors
        writes = [
            Write(entry["id"], None if entry["deleted"] else source_of(entry, vectors))
            for entry in reply["results"]
        ]
        for id, reason in self.index.write(writes, reply["revision"]).items() if writes else ():
            self._report(f"The metadata of {id!r} is stored, but cannot be searched: {reason}")

    def _aliases_in_index(self, entries: Sequence[Entry]) -> list[str]:
        held = self.index.holders({"id": [entry["id"] for entry in entries]}, "aliases")
        return [name for _, source in held for name in source["aliases"]]

    def _neighbours(self, entries: Sequence[Entry], former_aliases: list[str]) -> set[str]:
        ids = [entry["id"] for entry in entries]
        stored = [entry for entry in entries if not entry["deleted"]]
        # Its targets, and the pages that are likely to have it as a related one now.
        found = {id for e in stored for id in (*e["graph"]["links"], *e.get("related", ()))}
        names = [*ids, *former_aliases, *(n for e in stored for n in e["document"]["aliases"])]
        naming = {
            "backlinks": ids,  # its former targets
            "aliases": names,  # rivals for its names, which gain or lose their links
            "related": [entry["id"] for entry in entries if entry["deleted"]],
        }
        found.update(id for id, _ in self.index.holders(naming))
        # Of its sources, only those whose links have begun or ceased to lead here.
        changed = set(ids)
        held = {
            (source, target)
            for source, fields in self.index.holders({"links": ids}, "links")
            for target in changed.intersection(fields["links"])
        }
        current = {(source, e["id"]) for e in stored for source in e["graph"]["backlinks"]}
        return found | {source for source, _ in held ^ current}

    def _rewrite_neighbours(self) -> None:
        read_at = self._read_at
        self._stale = {id: due for id, due in self._stale.items() if read_at.get(id, 0) < due}
        if ids := list(islice(self._stale, _NEIGHBOURS_AT_ONCE)):
            reply = self._ask(partial(self._client.lookup, ids))
            self._write(reply)
            for entry in reply["results"]:
                del self._stale[entry["id"]]
        if not self._stale:
            read_at.clear()
