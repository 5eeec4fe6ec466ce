"""Obsidian, Dendron and GitHub's wikis, where a page is linked by its name."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from linkwise.readers.pages.front_matter import listed
from linkwise.readers.pages.markdown import NOTE_SYNTAX, Rewrite
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import is_off, read_settings, table, text_of
from linkwise.readers.sites.listing import NAVIGATION, PageList
from linkwise.readers.sites.publishing.dendron import DendronRules
from linkwise.readers.sites.resolution import AWAY, Leads, Resolution
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_WIKILINK = Reference("Page", "", is_wikilink=True)


class Obsidian(Site):
    label = "Obsidian"
    markers = (".obsidian",)
    keys = ("publish",)
    wikilinks = "target|text"
    usual_link = _WIKILINK

    def configure(self) -> None:
        excluded = read_settings(self.place(".obsidian/publish.json").folder).get("excluded")
        self._excluded = tuple(folder.strip("/") + "/" for folder in listed(excluded))

    def publishes(self, id: str, metadata: Metadata) -> bool:
        """A note's own word outranks the folders that Obsidian Publish is told to exclude."""
        if (stated := metadata.get("publish")) is not None:
            return not is_off(stated)
        return not (self.home.path(id) or "").startswith(self._excluded)

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        return NOTE_SYNTAX


class Dendron(Site):
    label = "Dendron"
    markers = ("dendron.yml",)
    keys = ("id", "published")
    expands = r"!\[\["
    wikilinks = "text|target"
    usual_link = _WIKILINK

    def configure(self) -> None:
        settings = read_settings(self.config_file())
        self._rules = DendronRules(settings, self.place, self.root)
        publishing = table(settings, "publishing")
        self.base_url = text_of(publishing, "siteUrl") + text_of(publishing, "assetsPrefix")

    def inherited(self, id: str, own: Metadata) -> Metadata:
        return self._rules.inherited(id)

    def publishes(self, id: str, metadata: Metadata) -> bool:
        return self._rules.publishes(id, metadata)

    def url(self, id: str, metadata: Metadata) -> str | None:
        return f"notes/{name}/" if (name := text_of(metadata, "id")) else None


class GitHubWiki(Site):
    label = "GitHub wiki"
    markers = ("_Sidebar.md", "_Footer.md")
    wikilinks = "text|target"
    usual_link = _WIKILINK
    is_flat = True

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return folder.suffix == ".wiki" or (super().is_at(folder) and (folder / "Home.md").exists())

    def url(self, id: str, metadata: Metadata) -> str | None:
        """Folders play no part in a page's address."""
        return paths.stem(posixpath.basename(id)).replace(" ", "-")

    def follow(self, page: str, reference: Reference, pages: PageList) -> Resolution | None:
        """Every page is served from the wiki's root, so that is where its links start."""
        url, fragment = paths.split(reference, self.heading_ids.slug)
        if reference.is_wikilink or not url or url[0] == "/" or paths.EXTERNAL.match(url):
            return None
        path = posixpath.normpath(url).removeprefix("../wiki/")
        if paths.is_outside(path):
            return AWAY
        if paths.missing_page("", path, is_folder=False) is None:
            return Resolution(Leads.TO_FILE, self.home.id(path))
        id = pages.served_at(path.replace(" ", "-")) or pages.note("", path)
        return Resolution(Leads.TO_PAGE, id, fragment) if id else None

    def left_out(self, id: str, metadata: Metadata) -> str | None:
        return NAVIGATION if posixpath.basename(id) in self.markers else None
