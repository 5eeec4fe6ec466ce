"""The rules by which a generator turns a folder of pages into a site."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from linkwise.readers.formats import HTML, MARKDOWN, SOURCES
from linkwise.readers.pages.heading_ids import HeadingIds
from linkwise.readers.pages.markdown import ANY_SYNTAX, Rewrite, parser
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.pages.rst.dialect import SphinxDialect
from linkwise.readers.sites import paths
from linkwise.readers.sites.bounds import bounded
from linkwise.readers.sites.config import table, unreadable
from linkwise.readers.sites.contents import summary_entries
from linkwise.readers.sites.listing import BUILD_OUTPUT, OUTSIDE, UNPUBLISHED, PageList
from linkwise.readers.sites.navigation import Entry
from linkwise.readers.sites.place import Place
from linkwise.readers.sites.plugins import PagePlugins
from linkwise.readers.sites.project import Project
from linkwise.readers.sites.publishing.inheritance import merged
from linkwise.readers.sites.publishing.patterns import PatternError
from linkwise.readers.sites.resolution import Resolution
from linkwise.readers.sites.scripts import is_computed, is_partial
from linkwise.records import Metadata


class Site:
    """The rules for a folder with no generator. Each generator overrides what it does otherwise.

    A page's *id* is its path from `root`, the folder that is read. `home` holds the config file,
    and `content` the pages.
    """

    label: ClassVar[str] = ""
    markers: ClassVar[Sequence[str]] = ()
    """The names of its config file."""
    is_export: ClassVar[bool] = False
    """Whether it is known by its pages, and so only in the folder that is read."""
    keys: Sequence[str] = ()
    """Those of the front matter that `url`, `former_urls`, `redirect` and `left_out` look at."""
    has_own_urls: ClassVar[bool] = False
    """Whether `url` is exact, so that links are followed as a browser would."""
    wikilinks: ClassVar[str] = ""
    """`target|text` or `text|target`, if they are the site's own way to link."""
    usual_link = Reference("page.md", "")
    """How to write the first link of a site that has none."""
    expands = r"\{\{[<%](?!\s*(?:rel)?ref\b)|\{%-?\s*include|\{\{\s*#|(?m:^::: )"
    """The pattern of its syntax for content that the page's reader cannot see."""
    made_ids: ClassVar[str] = "(?!)"
    """The pattern of the ids that its usual themes and extensions add."""
    copies_content: ClassVar[bool] = True
    """Whether the other files among its pages are served where they lie."""
    owns_its_root: ClassVar[bool] = False
    """Whether an address from the root is taken to be its own, though its host is not known."""
    is_flat: ClassVar[bool] = False
    """Whether every page is served from the root, by its name alone."""
    renames_sources: ClassVar[bool] = False
    """Whether a link to `a.md` is one to the URL `a.html`, whatever file is served there."""
    link_keys: ClassVar[Sequence[str]] = ()
    """Those of the front matter under which its theme takes a `link`."""

    def __init__(self, home: Path, root: Path) -> None:
        """`home` holds the config file, and `root` is the folder to read. Both are resolved."""
        self.root = root
        self.home = self.content = Place(home, root)
        self.base_url = ""
        self.is_named = False
        """Whether the user said what kind of site it is."""
        self.heading_ids = HeadingIds()
        self.links_bare_urls = True
        self.has_myst = False
        """Whether its Markdown has Sphinx's roles and directives."""
        self.has_other_labels = False
        """Whether a Sphinx role may name what no page defines, as a docstring or another site."""
        self.other_projects: Collection[str] = ()
        """Those that a Sphinx role may name before a colon."""
        self.output: list[Place] = []
        self.static: list[Place] = []
        """The folders, other than the content's, whose files are served as they are."""
        self.templates: list[Place] = []
        self.adds_pages = False
        """Whether a plugin may serve pages that no file states."""
        self.trees: list[Place] = []
        """The folders of its pages, if there is more than the content's."""
        self.unknown: list[str] = []
        """What its links depend on, and could not be worked out."""
        self.knows_ids = True
        """False if a function of the site's own makes the ids of its headings."""
        self.adds_slashes = True
        """Whether `a` may be written for the page at `a/`."""
        self.writes_folders = False
        """Whether the page at `a` is built as `a/index.html`, and not as `a.html`."""
        self.surely_finds_files = True
        """False if `files_named` rests on a hook or a plugin whose effect is only presumed."""
        self.adds_labels = False
        """Whether a plugin or a setting may define a link's label."""
        self.project = Project(home, root)
        self.page_plugins = PagePlugins()
        try:
            self.configure()
        except (PatternError, OSError) as error:
            raise unreadable(self.config_file(), error) from None

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return any((folder / name).exists() for name in cls.markers)

    def configure(self) -> None:
        """Reads the config file, which is absent if the user only named the generator."""

    def format(self, id: str) -> str:
        """The usual extension of the markup that a file holds."""
        return paths.suffix(id)

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        return ANY_SYNTAX

    def sphinx_dialect(self, id: str) -> SphinxDialect:
        return SphinxDialect()

    def section_label(self, id: str, title: str) -> str:
        """The name by which a Sphinx role finds a heading that has no label, if any does."""
        return ""

    def contents(self) -> Iterable[tuple[str, str]]:
        """The table of contents: each path within the content's folder, and its name."""
        return summary_entries(self.content.folder)

    @cached_property
    def listed_titles(self) -> dict[str, str]:
        """By id. The first entry for a page names it."""
        return {self.content.id(path): name for path, name in reversed([*self.contents()])}

    def url(self, id: str, metadata: Metadata) -> str | None:
        """Where the page is served, below the base URL and not yet quoted."""
        path = self.content.path(id)
        if path is None or paths.suffix(path) in HTML or paths.stem(path) == path:
            return path
        return paths.as_folder(path) if paths.is_index(path) else paths.stem(path)

    def former_urls(self, metadata: Metadata) -> Iterable[str]:
        return ()

    def redirect(self, metadata: Metadata) -> str:
        """Where the page sends its reader, if its front matter says so."""
        return ""

    def redirects(self) -> Iterable[tuple[str, str]]:
        """The config's: each old page's id, and a link on that page to the new one."""
        return ()

    def inherited(self, id: str, own: Metadata) -> Metadata:
        """The front matter that a page gets from the config, or from the folders above it."""
        return {}

    def completed(self, id: str, own: Metadata) -> Metadata:
        """A page's front matter with what it inherits. Raises `InvalidInputError`."""
        inherited = self.inherited(id, own)
        return merged({k: v for k, v in inherited.items() if k.lower() != "title"}, own)

    def is_output(self, id: str) -> bool:
        return any(place.path(id) is not None for place in self.output if not place.holds_root)

    def left_out(self, id: str, metadata: Metadata) -> str | None:
        """Why a file is no page of the site. `metadata` includes what it inherits."""
        if self.is_output(id):
            return BUILD_OUTPUT
        if all(place.path(id) is None for place in (self.home, self.content, *self.trees)):
            return None
        if not self.is_content(id):
            return OUTSIDE
        return None if self.publishes(id, metadata) else UNPUBLISHED

    def is_content(self, id: str) -> bool:
        """Whether the generator looks at a file of its project."""
        return self.adds_pages or self.content.path(id) is not None

    def publishes(self, id: str, metadata: Metadata) -> bool:
        """Whether the generator makes a page of a file that it looks at."""
        return True

    def hides(self, metadata: Metadata) -> bool:
        """Whether a page that is not published is still served, to those who have its address."""
        return False

    def displaced(self, published: Mapping[str, Metadata]) -> Iterable[tuple[str, str]]:
        """Those of the pages that are left out because of the others, each with the reason."""
        return ()

    def generates(self, url: str) -> bool:
        """Whether the site serves something there that is no page's."""
        return False

    def fallback(self, url: str) -> str | None:
        """The URL whose page is served at this one too, unless it has its own."""
        return None

    def edition(self, id: str) -> str | None:
        """A name for the page's language and version. None leaves it to the page's path."""
        return None

    def navigation(self) -> Iterable[Entry]:
        return ()

    def files_named(self, page: str, link: Reference, url: str, pages: PageList) -> list[str]:
        """The files that the generator tries for an address, before it leaves it to the browser."""
        return []

    def content_file(self, page: str, link: Reference, url: str) -> list[str]:
        """For `files_named`: the file of the content at that path, from its page or its root."""
        path = paths.join(self.content.path(page) or "", url)
        return [] if link.is_raw or paths.is_outside(path) else [self.content.id(path)]

    def href(self, page: str, link: Reference, url: str) -> str | None:
        """What the built page has for an address that names no file.

        Empty if it has nothing, and None if that is not known.
        """
        return url

    def files_at(self, url: str, pages: PageList) -> Iterator[str]:
        """The files that would be served as they are at a URL."""
        yield from (place.id(url) for place in self.static)
        is_copied = self.copies_content and paths.suffix(url) not in SOURCES
        if is_copied and self.publishes(id := self.content.id(url), {}):
            yield id

    def may_serve(self, id: str) -> bool:
        """Whether the build may serve something at the URL that such a file would have."""
        return self.may_make(id)

    def may_make(self, id: str) -> bool:
        """Whether the build may make a file: one that a plugin names, or in a folder of its own."""
        plugins, folder = self.page_plugins, posixpath.dirname(id)
        return plugins.are_used and (
            plugins.name(self.content.path(id) or id) or not self.project.names_in(folder)
        )

    def has_id(self, fragment: str, ids: Collection[str]) -> bool:
        return fragment in ids or bool(re.fullmatch(self.made_ids, fragment))

    def adds_ids(self, id: str, source: str, fragment: str = "") -> bool:
        """Whether the built page may have that id, or any content, that its source hides."""
        if not re.search(self.expands, source):
            return False
        code = () if self.has_myst or paths.suffix(id) not in MARKDOWN else parser.backticks(source)
        found = re.finditer(self.expands, source)
        return not all(any(a <= match.start() < b for a, b in code) for match in found)

    def name_of(self, id: str) -> str:
        """The path by which the generator's own tags name a file."""
        return self.content.path(id) or id

    def source_at(self, url: str) -> str:
        """The id, less its extension, of a page that would be served there."""
        return self.content.id(paths.stem(url.rstrip("/")) or "index")

    def follow(self, page: str, reference: Reference, pages: PageList) -> Resolution | None:
        """A link in the generator's own terms. None leaves it to the common rules."""
        return None

    def complete(self, id: str, page: Page, source: str, pages: PageList) -> None:
        """Adds what the site knows of a page that has just been read."""

    def place(self, *parts: str) -> Place:
        return Place(bounded(self.home.folder.joinpath(*parts), self.root), self.root)

    def config_file(self) -> Path:
        files = [self.home.folder / name for name in self.markers]
        return next(filter(Path.is_file, files), files[0])

    def needs(self, settings: Any, *keys: str) -> None:
        """Notes which of a script's settings are computed, or may be."""
        stated = table(settings)
        unseen = (
            k
            for k in keys
            if is_computed(stated.get(k)) or (k not in stated and is_partial(settings))
        )
        self.unknown += (f"`{key}` in {self.config_file().name}" for key in list(unseen)[:1])
