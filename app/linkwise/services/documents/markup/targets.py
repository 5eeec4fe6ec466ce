"""Matching the links of some markup to a collection's documents, with the folders' resolver.

A collection is too large to list. So the resolver first runs on a list that holds nothing and notes
what it is asked. Those documents are read in one go, and the resolver then runs on them.
"""

import posixpath
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from linkwise.errors import NotFoundError
from linkwise.index.filters import Filter
from linkwise.readers.document import Target, is_id
from linkwise.readers.markup import WrittenLink
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rst.roles import DOCUMENT, is_cross_reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.note_names import NoteNames
from linkwise.readers.sites.posted import Posted
from linkwise.readers.sites.resolution import AWAY, STORED, Leads, Resolution
from linkwise.readers.sites.resolver import Resolver
from linkwise.services.documents.admission import hidden_names
from linkwise.services.documents.markup.directory import find_named
from linkwise.services.documents.markup.waiting import waiting_name
from linkwise.store.collections import get_collection
from linkwise.store.database import Database
from linkwise.store.documents import resolve_names

_SITE = Posted()


class _Excerpt(PageList):
    """Some of a collection's documents. It notes the ids and names that it is asked for."""

    def __init__(self) -> None:
        super().__init__(())
        self.asked_ids: set[str] = set()
        self.asked_names: set[str] = set()
        self.ids: dict[str, str] = {}
        """From an id or an alias to the id."""
        self.names = NoteNames()

    def first(self, ids: Iterable[str]) -> str | None:
        for id in ids:
            if id in self.ids:
                return self.ids[id]
            self.asked_ids.add(id)
        return None

    def named(self, alias: str) -> str | None:
        """An id need not be a file's path: it may lack the extension, or start with a slash."""
        return self.first([paths.stem(alias), f"/{alias}"])

    def note(self, page: str, name: str) -> str | None:
        self.asked_names.add(name)
        return self.names.best(page, name)


class Targets:
    """Finds the documents that written links lead to. It reads snapshots, and takes no lock."""

    def __init__(
        self,
        database: Database,
        collection: str,
        arriving: Collection[str] = (),
        reach: Filter | None = None,
    ) -> None:
        """`arriving` has the ids that are about to be stored. None outside `reach` is seen."""
        self._reach = reach
        self._known: dict[WrittenLink, Resolution] = {}
        self._database = database
        self._collection = collection
        self._arriving = arriving
        self._resolver = Resolver(_SITE, _Excerpt(), guesses=False)
        self.revision: int | None = None
        """Of the first snapshot. Later documents may be the targets of links that were left."""

    def look_up(self, links: Sequence[WrittenLink]) -> None:
        """Gets ready to `find` these."""
        if not links:
            return
        excerpt = _Excerpt()
        asking = Resolver(_SITE, excerpt, guesses=False)
        for link in links:
            self._follow(asking, link)
        self._read_stored(excerpt)
        excerpt.ids |= {id: id for id in excerpt.asked_ids if id in self._arriving}
        for id in {id for name in excerpt.asked_names for id in self._arriving_names.all(name)}:
            excerpt.names.add(id)
        self._resolver = Resolver(_SITE, excerpt, guesses=False)

    def find(self, link: WrittenLink) -> Target | None:
        """The link's target. If there is none yet, the name under which the link waits."""
        found, reference = self._follow(self._resolver, link), link.reference
        if found.leads not in STORED or not found.id:
            return None
        if found.leads is Leads.NOWHERE and (reference.is_wikilink or reference.role == "ref"):
            name = paths.split(reference, str)[0]
            if not name.startswith(("./", "../")):
                return Target(waiting_name(posixpath.normpath(name)) or found.id, found.fragment)
        return Target(found.id, found.fragment)

    def learn(self, links: Sequence[WrittenLink]) -> None:
        """For `resolve`, which otherwise reads the database for each."""
        self.look_up(links)
        self._known |= {_bare(link): self._follow(self._resolver, link) for link in links}

    def resolve(self, link: WrittenLink) -> Resolution:
        """Where any link leads. An alias is as good as an id."""
        if _bare(link) not in self._known:
            self.learn([link])
        found = self._known[_bare(link)]
        leads = Leads.TO_PAGE if found.leads is Leads.BY_ALIAS else found.leads
        return Resolution(leads, found.id, paths.split(link.reference, _SITE.heading_ids.slug)[1])

    @staticmethod
    def _follow(resolver: Resolver, link: WrittenLink) -> Resolution:
        """Only a Sphinx site knows where its labels and objects are, but `doc` takes a path."""
        if link.reference.role == DOCUMENT:
            link = link._replace(reference=link.reference._replace(role=""))
        return AWAY if is_cross_reference(link.reference) else resolver.resolve(*link)

    def _read_stored(self, excerpt: _Excerpt) -> None:
        with self._database.reading() as connection:
            try:
                found = get_collection(connection, self._collection)
            except NotFoundError:  # a first write makes it
                self.revision = 0
                return
            if self.revision is None:
                self.revision = found.revision
            ids = resolve_names(connection, found.id, filter(is_id, excerpt.asked_ids))
            named = find_named(self._database, connection, found, excerpt.asked_names)
            seen = [*ids.values(), *(document[0] for document in named)]
            hidden = hidden_names(connection, found.id, seen, self._reach)
        excerpt.ids = {name: id for name, id in ids.items() if id not in hidden}
        for document in named:
            if document[0] not in hidden:
                excerpt.names.add(*document)

    @cached_property
    def _arriving_names(self) -> NoteNames:
        return NoteNames(self._arriving)


def _bare(link: WrittenLink) -> WrittenLink:
    """Without its words and its fragment, on which its target does not depend."""
    own = link.reference
    path = own.target.partition("#")[0]
    return link._replace(reference=Reference(path, "", own.is_wikilink, own.role))
