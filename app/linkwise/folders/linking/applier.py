"""Put links into a folder's files, a page at a time."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from linkwise.errors import InvalidInputError
from linkwise.folders.linking.link import Link, TargetPage
from linkwise.folders.linking.page_edit import PageEdit
from linkwise.folders.linking.placing import place
from linkwise.folders.linking.styles import Styles, markup_of
from linkwise.messages import reason_of
from linkwise.readers.document import is_id
from linkwise.readers.pages.front_matter import stated_aliases
from linkwise.readers.sites.editing import FileEdit, plan_edit, why_not_to_edit
from linkwise.readers.sites.folder import Folder

_NO_FILE = "its {} is not a page of this folder; if it has moved, import again with --prune"
_NO_STYLE = "{}, and no link shows that it takes paths of files; --site plain says that it does"


class Applied(NamedTuple):
    """A link that was written, and where."""

    link: Link
    line: int
    """In the file as it was."""
    anchor: str | None
    """None for one in the list of further reading."""
    fragment: str


@dataclass
class Outcome:
    applied: list[Applied] = field(default_factory=list)
    skipped: list[tuple[Link, str]] = field(default_factory=list)
    present: int = 0
    """The links that their pages have already."""
    edits: list[FileEdit] = field(default_factory=list)
    has_failed_files: bool = False


class Applier:
    def __init__(self, folder: Folder, heading: str | None, prefix: str = "") -> None:
        """`heading` is for the links that have no anchor. `prefix` is the import's."""
        self._folder, self._heading = folder, heading
        self._styles = Styles(folder)
        self._target = cache(self._read_target)
        self._learn_inclusions = cache(self._read_inclusions)
        published = (id for id in folder.files if id not in folder.listing.left_out)
        self.pages = {prefix + id: id for id in published if is_id(prefix + id)}
        """From each id in the service to the one in the folder."""

    def run(self, links: Iterable[Link], *, dry_run: bool) -> Outcome:
        outcome, by_page = Outcome(), defaultdict(list)
        for link in links:
            if reason := self._refusal(link):
                outcome.skipped.append((link, reason))
            else:
                by_page[self.pages[link.source]].append(link)
        for id in sorted(by_page):
            try:
                self._edit(id, by_page[id], outcome, dry_run=dry_run)
            except (InvalidInputError, OSError) as error:
                outcome.skipped += [(link, reason_of(error)) for link in by_page[id]]
                outcome.has_failed_files = True
        return outcome

    def is_unfit(self, source: str, target: str) -> str | None:
        """Why no such link belongs in the page, whatever its words. The ids are the folder's."""
        folder = self._folder
        if (
            folder.site.has_own_urls
            and folder.built.has_page(source)
            and not folder.built.has_page(target)
        ):
            return "its target is no page of the built site, where the link would be broken"
        return why_not_to_edit(folder, source)

    def _refusal(self, link: Link) -> str | None:
        if link.source not in self.pages or link.target not in self.pages:
            return _NO_FILE.format("target" if link.source in self.pages else "source")
        folder, source, target = self._folder, self.pages[link.source], self.pages[link.target]
        if not markup_of(folder, source):
            return "only Markdown, reStructuredText and HTML files take links"
        if link.score is not None and folder.editions[source] != folder.editions[target]:
            return "its target is of another language or version, and nobody has accepted it"
        self._learn_inclusions()
        with suppress(InvalidInputError, OSError):  # reported when the page's turn comes
            return self.is_unfit(source, target)
        return None

    def _read_inclusions(self) -> None:
        """The site learns what is included as the pages are read."""
        folder = self._folder
        for id in self.pages.values() if folder.site.has_own_urls else ():
            with suppress(InvalidInputError, OSError):
                source = folder.source(folder.files[id]) if markup_of(folder, id) else ""
                if "include" in source or "8<" in source:
                    folder.parse(id, source)

    def _edit(self, id: str, links: list[Link], outcome: Outcome, *, dry_run: bool) -> None:
        edit = PageEdit(self._folder, self._styles, id)
        missing = [k for k in links if k.fragment or not edit.links_to(self.pages[k.target])]
        if not edit.has_style:
            reason = _NO_STYLE.format(self._folder.unknown_rules(id))
            outcome.skipped += [(link, reason) for link in missing]
        placed = missing if edit.has_style else ()
        results = list(place(edit, placed, lambda link: self._target(link.target), self._heading))
        if changes := edit.changes:
            planned = plan_edit(self._folder, self._folder.files[id], edit.original, changes)
            if dry_run:
                outcome.edits.append(planned)
            else:
                planned.write()
        outcome.present += len(links) - len(missing)
        for link, result in results:
            if result is None:
                outcome.present += 1
            elif isinstance(result, str):
                outcome.skipped.append((link, result))
            else:
                line = edit.original.count("\n", 0, result.start) + 1
                outcome.applied.append(Applied(link, line, result.anchor, result.fragment))

    def _read_target(self, name: str) -> TargetPage:
        folder, id = self._folder, self.pages[name]
        stem = PurePosixPath(id).stem
        with suppress(InvalidInputError, OSError):
            if markup_of(folder, id):
                page = folder.parse(id, folder.source(folder.files[id]))
                names = [page.title or stem, *stated_aliases(page.metadata)]
                headings = dict.fromkeys(page.fragment_ids, "")
                return TargetPage(id, names, headings | {s.id: s.title for s in page.sections})
        return TargetPage(id, [stem], {})
