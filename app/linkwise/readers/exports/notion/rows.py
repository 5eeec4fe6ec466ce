"""A database as a document that lists its rows, and the rows that have no page as documents."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from linkwise.errors import InvalidInputError
from linkwise.readers.exports.notion.database import Entry
from linkwise.readers.exports.notion.names import file_title, page_title, relations, title_key
from linkwise.readers.exports.notion.site import Notion
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.sites.folder import Folder
from linkwise.readers.tables.rows import OnError, Row

_HEADING = re.compile(r"\s*# ([^\n]*)")
_MOST_LISTED = 5000
_LONGEST_NAME = 60


class DatabaseFile:
    def __init__(self, path: Path, folder: Folder) -> None:
        assert isinstance(folder.site, Notion)
        self.path, self._folder, self._site = path, folder, folder.site
        self._id = folder.id(path)

    def position(self) -> int:
        return 0

    def guessed_encoding(self) -> None:
        """Notion writes UTF-8."""

    def documents(self, on_error: OnError) -> Iterator[Row]:
        database = self._site.database(self._id, self._folder.listing)
        for error in database.errors:
            on_error(error)
        pages = self._site.index(self._folder.listing).rows[self._id]
        listed = {id: self._title_of(id) for id in pages}
        unmatched, names = Counter(map(title_key, listed.values())), Counter[str]()
        for entry in database.entries if len(database.entries) > len(pages) else ():
            if unmatched[title_key(entry.title)] > 0:
                unmatched[title_key(entry.title)] -= 1
                continue
            title = " ".join(entry.title.split()) or "Untitled"
            name = title[:_LONGEST_NAME]
            names[name] += 1
            id = f"{self._id}/{name}" + (f" ({names[name]})" if names[name] > 1 else "")
            listed[id] = title
            metadata = database.metadata(entry.values) | {"database": file_title(self._id)}
            yield Row(entry.number, self._row(id, title, entry, metadata))
        listed = dict(list(listed.items())[:_MOST_LISTED])
        page = Page("", "\n".join(listed.values()))
        self._site.complete(self._id, page, "", self._folder.listing)
        links = {"links": list(listed), "anchors": listed}
        yield Row(1, self._folder.document(self._id, page) | links)

    def _row(self, id: str, title: str, entry: Entry, metadata: dict[str, Any]) -> dict[str, Any]:
        lines, references = [], []
        for name, value in entry.values.items():
            related = [Reference(each.target, each.title) for each in relations(value)]
            shown = ", ".join(reference.text for reference in related) or value
            lines.append(f"{name.replace('_', ' ').capitalize()}: {shown}")
            references += related
        page = Page(title, "\n".join(lines), references, metadata)
        return self._folder.document(self._id, page) | {"id": id}

    def _title_of(self, id: str) -> str:
        heading = None
        with suppress(InvalidInputError, OSError):  # reported when the page's turn comes
            heading = _HEADING.match(self._folder.source(self._folder.files[id]))
        return page_title(id, heading[1] if heading else "")
