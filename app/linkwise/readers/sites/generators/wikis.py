"""Obsidian, Dendron and GitHub's wikis, where a page is linked by its name."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from linkwise.readers.pages.markdown import NOTE_SYNTAX, Rewrite
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import read_settings, table, text_of
from linkwise.readers.sites.site import NAVIGATION, Metadata, Site

_WIKILINK = Reference("Page", "", is_wikilink=True)


class Obsidian(Site):
    label = "Obsidian"
    markers = (".obsidian",)
    wikilinks = "target|text"
    usual_link = _WIKILINK

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        return NOTE_SYNTAX


class Dendron(Site):
    label = "Dendron"
    markers = ("dendron.yml",)
    keys = ("id",)
    expands = r"!\[\["
    wikilinks = "text|target"
    usual_link = _WIKILINK

    def configure(self) -> None:
        publishing = table(read_settings(self.config_file()), "publishing")
        self.base_url = text_of(publishing, "siteUrl") + text_of(publishing, "assetsPrefix")

    def url(self, id: str, metadata: Metadata) -> str | None:
        return f"notes/{name}/" if (name := text_of(metadata, "id")) else None


class GitHubWiki(Site):
    label = "GitHub wiki"
    markers = ("_Sidebar.md", "_Footer.md")
    wikilinks = "text|target"
    usual_link = _WIKILINK

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return folder.suffix == ".wiki" or (super().is_at(folder) and (folder / "Home.md").exists())

    def url(self, id: str, metadata: Metadata) -> str | None:
        """Folders play no part in a page's address."""
        return paths.stem(posixpath.basename(id)).replace(" ", "-")

    def left_out(self, id: str, metadata: Metadata) -> str | None:
        return NAVIGATION if posixpath.basename(id) in self.markers else None
