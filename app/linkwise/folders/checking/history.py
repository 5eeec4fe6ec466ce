"""What git remembers of a folder: where its files went, and what they once said."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from linkwise.errors import InvalidInputError
from linkwise.folders.checking.pages import Pages
from linkwise.folders.git import Entry, GitError, Repository
from linkwise.folders.importing.renames import same_texts, similar_texts
from linkwise.readers.decoding import decode
from linkwise.readers.formats import PAGES
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.resolver import Resolver
from linkwise.readers.sites.survey import survey

_MOST_VERSIONS = 40


class History:
    def __init__(self, repository: Repository | None, pages: Pages) -> None:
        self._repository, self._pages = repository, pages

    def former_ids(self, id: str) -> list[str]:
        """The latest first."""
        return self._former_ids.get(id, [])

    def led_to(self, page: str, reference: Reference) -> str | None:
        """What a link reached before its page or its target was moved.

        Its id now, or "" if it was deleted. None if git knows of no such file.
        """
        if not self._fates:
            return None
        url = paths.split(reference, str)[0]
        for origin in (page, *self.former_ids(page)):
            found = self._resolver.resolve(origin, reference, self._pages.base(page))
            path = paths.join(origin, url)
            for id in (path, found.id, path + paths.suffix(page)):
                if id in self._fates:
                    return self._fates[id]
                if origin != page and id in self._present:
                    return id
        return None

    def versions(self, id: str) -> Iterator[str]:
        """A page's earlier sources, the latest first."""
        names = {id, *self.former_ids(id)}
        blobs = [entry.blob for entry in self._entries if entry.before in names]
        return self._texts(list(dict.fromkeys(blobs))[:_MOST_VERSIONS])

    def uncommitted_moves(self, changes: Sequence[Entry]) -> dict[str, str]:
        """Git sees a deleted file and an untracked one, until both are staged."""
        gone = [entry for entry in changes if entry.status == "D"]
        gone = [entry for entry in gone if paths.suffix(entry.before) in PAGES]
        if not gone or not self._repository:
            return {}
        pages = self._pages
        added = {*self._repository.untracked(), *(e.after for e in changes if e.status == "A")}
        new = {id: pages.source(id) for id in pages.published if id in added and pages.page(id)}
        texts = self._texts([entry.blob for entry in gone])
        old = {entry.before: text for entry, text in zip(gone, texts, strict=True)}
        before, after = ({id: hash(text) for id, text in each.items()} for each in (old, new))
        moves = same_texts(before, after, ())
        heirs = set(moves.values())
        return moves | similar_texts(
            [(id, text) for id, text in old.items() if id not in moves],
            [(id, text) for id, text in new.items() if id not in heirs],
            [],
        )

    @cached_property
    def _entries(self) -> list[Entry]:
        """The newest first, without additions."""
        entries = []
        with suppress(GitError):  # there is no commit yet, or the clone is partial
            if self._repository:
                changes = self._repository.changes("HEAD")
                moves = self.uncommitted_moves(changes)
                for entry in changes:
                    after = moves.get(entry.before)
                    entries.append(entry._replace(status="R", after=after) if after else entry)
                entries += self._repository.log()
        return [entry for entry in entries if entry.status != "A"]

    @cached_property
    def _present(self) -> set[str]:
        return {*self._pages.folder.files, *self._pages.attachments}

    @cached_property
    def _heirs(self) -> dict[str, str]:
        heirs: dict[str, str] = {}
        for status, before, after, _ in self._entries:
            if status in "RD":  # a name that was used again stands for its latest file
                heir = heirs.get(after, after) if status == "R" else ""
                heirs.setdefault(before, heir if heir in self._present else "")
        return heirs

    @cached_property
    def _fates(self) -> dict[str, str]:
        return {id: heir for id, heir in self._heirs.items() if id not in self._present}

    @cached_property
    def _former_ids(self) -> dict[str, list[str]]:
        formers = defaultdict(list)
        for id, heir in self._heirs.items():
            formers[heir].append(id)
        return formers

    @cached_property
    def _resolver(self) -> Resolver:
        """Of a site that has each page under every name that it ever had."""
        folder = self._pages.folder
        former = {
            id: folder.files.get(heir, folder.root / id)
            for id, heir in self._fates.items()
            if paths.suffix(id) in PAGES
        }
        return Resolver(folder.site, survey(folder.site, folder.files | former, folder.source))

    def _texts(self, blobs: Sequence[str]) -> Iterator[str]:
        for content in self._repository.contents(blobs) if self._repository and blobs else ():
            try:
                yield decode(content, self._pages.config.encoding, "replace")
            except InvalidInputError:
                yield ""
