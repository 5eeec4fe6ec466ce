"""Matching the links of some markup to a collection's documents."""

from collections.abc import Collection, Sequence
from functools import cached_property

from linkwise.errors import NotFoundError
from linkwise.readers.markup import Wanted
from linkwise.services.documents.markup.directory import find_named
from linkwise.services.documents.markup.names import Claims, best_claim
from linkwise.services.documents.markup.waiting import waiting_name
from linkwise.store.collections import get_collection
from linkwise.store.database import Database
from linkwise.store.documents import resolve_names
from linkwise.store.naming import Named


class Targets:
    """Reads snapshots, and takes no lock."""

    def __init__(self, database: Database, collection: str, arriving: Collection[str] = ()) -> None:
        """`arriving` has the ids that are about to be stored."""
        self._database = database
        self._collection = collection
        self._arriving = arriving
        self._ids: dict[str, str] = {}
        self._stored = Claims()
        self.revision: int | None = None
        """Of the first snapshot. Later documents may be the targets of links that were left."""

    def look_up(self, wanted: Sequence[Wanted]) -> None:
        """Gets ready to `find` these."""
        if not wanted:
            return
        with self._database.reading() as connection:
            try:
                found = get_collection(connection, self._collection)
            except NotFoundError:  # a first write makes it
                self.revision = 0
                return
            if self.revision is None:
                self.revision = found.revision
            self._ids = resolve_names(connection, found.id, (id for w in wanted for id in w.ids))
            names = {link.name for link in wanted if link.name and not self._by_id(link)}
            self._stored = Claims(find_named(self._database, connection, found, names))

    def find(self, source: str, link: Wanted) -> str | None:
        """The target's id; for a wikilink without one, the name under which it waits."""
        found = self._by_id(link)
        if found or not link.name:
            return found
        named = best_claim(link.name, source, self._stored, self._arriving_claims)
        return named or (waiting_name(link.name) if link.fallback else None)

    def _by_id(self, link: Wanted) -> str | None:
        found = (id if id in self._arriving else self._ids.get(id) for id in link.ids)
        return next(filter(None, found), None)

    @cached_property
    def _arriving_claims(self) -> Claims:
        return Claims(Named(id, "", []) for id in self._arriving)
