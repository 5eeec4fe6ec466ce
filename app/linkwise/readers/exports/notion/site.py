"""An export's pages, which links find by their hash."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from linkwise.errors import InvalidInputError
from linkwise.readers.exports.notion import syntax
from linkwise.readers.exports.notion.database import Database
from linkwise.readers.exports.notion.names import (
    file_hash,
    file_title,
    link_hash,
    page_title,
    title_key,
)
from linkwise.readers.exports.notion.views import Views
from linkwise.readers.exports.sampling import topmost
from linkwise.readers.pages.markdown import Rewrite
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import NAVIGATION, PageList
from linkwise.readers.sites.resolution import Leads, Resolution
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_REPEATED = "that repeat a database's rows"


class Notion(Site):
    label = "Notion"
    is_export = True

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        files = topmost(folder, (".md", ".csv"))
        titled = [file for file in files if file_hash(file.name) and " " in file.name]
        return bool(titled) and 2 * len(titled) >= len(files)

    def configure(self) -> None:
        self.index: Callable[[PageList], Index] = cache(Index)
        self.database = lru_cache(8)(self._read_database)
        self.views: Callable[[PageList], Views] = cache(self._find_views)

    def _read_database(self, id: str, pages: PageList) -> Database:
        titles = {title_key(file_title(row)) for row in self.index(pages).rows[id]}
        return Database(self.root / id, titles)

    def _find_views(self, pages: PageList) -> Views:
        index, databases = self.index(pages), {}
        with_pages = [id for id in index.databases if index.rows[id]]
        for id in index.databases if len(with_pages) < len(index.databases) else ():
            with suppress(InvalidInputError, OSError):  # reported when the database's turn comes
                databases[id] = self.database(id, pages)
        return Views(databases, with_pages)

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        return syntax.properties, syntax.blocks, syntax.page_links

    def left_out(self, id: str, metadata: Metadata) -> str | None:
        if id.endswith(".csv") and (self.root / f"{id[:-4]}_all.csv").exists():
            return _REPEATED  # one view's rows only
        return NAVIGATION if id == "index.html" else None

    def displaced(self, published: Mapping[str, Metadata]) -> Iterator[tuple[str, str]]:
        """A row's page may be exported again under a view. The topmost copy stays."""
        seen = set()
        for id in sorted(published, key=lambda id: (id.count("/"), id)):
            if id.endswith(".md") and (hash := file_hash(id)):
                if hash in seen:
                    yield id, _REPEATED
                seen.add(hash)

    def follow(self, page: str, reference: Reference, pages: PageList) -> Resolution | None:
        id = self.index(pages).by_hash.get(link_hash(reference.target))
        return Resolution(Leads.TO_PAGE, id) if id else None

    def complete(self, id: str, page: Page, source: str, pages: PageList) -> None:
        if not (hash := file_hash(id)):
            return
        page.title = page_title(id, page.title)
        if database_id := self.index(pages).database_of(id):
            with suppress(InvalidInputError, OSError):  # reported when the database's turn comes
                database = self.database(database_id, pages)
                values = {line[1]: line[2].strip() for line in syntax.property_lines(source)}
                row = database.by_key.get(title_key(page.title))
                own = database.metadata(values) | database.metadata(row.values if row else {})
                page.metadata = own | {"database": file_title(database_id)} | page.metadata
        page.metadata.setdefault("url", f"https://www.notion.so/{hash}")


class Index:
    """An export's pages by their hashes, and its databases with their rows' pages."""

    def __init__(self, pages: PageList) -> None:
        ids = [id for id in pages if id not in pages.left_out and file_hash(id)]
        self.by_hash = {file_hash(id): id for id in sorted(ids, key=paths.suffix)}
        self.databases = [id for id in ids if id.endswith(".csv")]
        self._databases: dict[str, str] = {}
        """By each name that the folder of its rows has had in Notion's exports."""
        for id in self.databases:
            hash, named = file_hash(id), posixpath.join(posixpath.dirname(id), file_title(id))
            for folder in (f"{named} {hash}", f"{named} {hash[:4]}-{hash[-4:]}", named):
                self._databases.setdefault(folder, id)
        self.rows: dict[str, list[str]] = defaultdict(list)
        """From a database to the pages of its rows."""
        for id in ids:
            if database := self.database_of(id):
                self.rows[database].append(id)

    def database_of(self, id: str) -> str | None:
        return None if id.endswith(".csv") else self._databases.get(posixpath.dirname(id))
