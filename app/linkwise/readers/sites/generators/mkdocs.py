"""MkDocs, with the extensions and plugins that Material's users turn on."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from linkwise.readers.formats import MARKDOWN
from linkwise.readers.pages.front_matter import listed
from linkwise.readers.pages.heading_ids import HeadingIds
from linkwise.readers.pages.markdown import (
    Rewrite,
    blocks,
    components,
    inlines,
    python_markdown,
    templates,
)
from linkwise.readers.pages.page import ENTRY, Reference
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import is_off, read_settings, read_text, table, text_of
from linkwise.readers.sites.contents import nav_entries
from linkwise.readers.sites.includes import expand_includes, marked_part
from linkwise.readers.sites.listing import UNPUBLISHED, PageList
from linkwise.readers.sites.navigation import Entry, page_entry, pairs_under
from linkwise.readers.sites.plugins import ANYTHING
from linkwise.readers.sites.publishing.inheritance import merged
from linkwise.readers.sites.publishing.mkdocs import MkDocsRules
from linkwise.readers.sites.resolution import Leads, Resolution
from linkwise.readers.sites.scripts import texts_in
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_SNIPPET = re.compile(
    r"""^[ \t>]*+-+8<-+(?: +["'](?P<one>[^\n]+)["'] *$"""
    r"""| *\n(?P<many>(?:[^\n]*\n){1,50}?) *-+8<-+ *$)""",
    re.MULTILINE,
)
_MARK = re.compile(r"^.*-8<-+ +\[(?P<edge>start|end):(?P<name>[\w-]+)\].*\n?", re.MULTILINE)

_GENERATED = re.compile(
    r"img/favicon\.ico|assets/images/favicon\.png|sitemap\.xml|objects\.inv|feed_\w+\.(?:xml|json)"
)
_TABS = ("pymdownx.tabbed", "pymdownx.blocks.tab")
_TAB = re.compile(r'^ *+(?:===[+!]*+ ++"|/{3,} *+tab\b)', re.MULTILINE)
_MOST_CONFIGS = 10
_ADD_PAGES = {
    "api-autonav",
    "gen-files",
    "mkdocs-jupyter",
    "monorepo",
    "multirepo",
    "same-dir",
    "simple",
}
_ADD_NO_PAGES = re.compile(
    r"blog|search|tags|social|minify.*|redirects|git-.*|glightbox|macros|mkdocstrings|autorefs|privacy"
    r"|optimize|offline|meta|info|typeset|section-index|literate-nav|awesome-.*|exclude.*|mike"
    r"|include-markdown|table-reader|markdown-exec|mermaid2|htmlproofer|open-in-new-tab|group"
)
_REWRITE_LINKS = re.compile("ezlinks|autolinks|roamlinks|wikilinks|obsidian|abs-to-rel|^alias$")
_RUN_TEMPLATES = re.compile("macros|include|jinja|data|table|snippet")
_WRITES_FILES = re.compile(r"\bFile\b|write|copy|on_(?:pre|post)_build")
_NAV_FILES = (".pages", ".nav.yml")


class MkDocs(Site):
    label = "MkDocs"
    markers = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "zensical.yml", "zensical.toml")
    has_own_urls = True
    expands = r"(?m)^ *::: *[\w.-]+$|\{!|<!-- *md:|\[TAGS\]|material/tags|^#.*\]\["
    made_ids = r"__(?:tabbed|codelineno|codeline|span|code|[\w-]+-caption|comments|consent)[\w-]*"

    def configure(self) -> None:
        files, settings = [self.config_file()], read_settings(self.config_file())
        settings |= table(settings, "project")  # Zensical's
        while (name := text_of(settings, "INHERIT")) and len(files) < _MOST_CONFIGS:
            del settings["INHERIT"]
            files.append(self.place(str(files[-1].parent), name).folder)
            settings = merged(read_settings(files[-1]), settings)
        self._settings = settings
        docs = self.place(text_of(settings, "docs_dir", "docs"))
        self.content = docs if docs.folder.is_dir() else self.home
        self.output = [self.place(text_of(settings, "site_dir", "site"))]
        self.output += [self.place(text_of(table(settings, "theme"), "custom_dir", "overrides"))]
        self.static = self.templates = self.output[1:]
        self.adds_pages = bool(_ADD_PAGES & table(settings, "plugins").keys())
        self._read_plugins()
        self.base_url = text_of(settings, "site_url")
        self._extensions = {
            name.removeprefix("markdown.extensions.").partition(":")[0]: options
            for name, options in table(settings, "markdown_extensions").items()
        }
        self.links_bare_urls = "pymdownx.magiclink" in self._extensions
        self._rules = MkDocsRules(
            settings, lambda path: self.place(str(self.content.folder), path).folder
        )
        self.keys = ("draft", "date") if self._rules.blogs else ()
        toc = table(self._extensions, "toc")
        joiner = text_of(toc, "separator", "-")
        # The function's name is in a YAML tag. Tabs and plugins name theirs in the same way.
        written = "".join(map(read_text, files)) if "slugify" in toc else ""
        case = text_of(table(toc, "slugify", "kwds"), "case")
        slug = partial(_slug, joiner=joiner, keeps_accents="slugify_unicode" in written)
        if "pymdownx.slugs" in written and (case or "slugify_unicode" not in written):
            is_lower = case not in ("", "none") or "slugs.uslugify\n" in written
            slug = partial(_pymdownx_slug, joiner=joiner, is_lower=is_lower)
        self.heading_ids = HeadingIds(slug, "_")
        self.knows_ids = not written or "pymdownx.slugs" in written or "toc.slugify" in written
        absolute = table(settings, "validation") | table(settings, "validation", "links")
        self._roots_files = absolute.get("absolute_links") == "relative_to_docs"

    def _read_plugins(self) -> None:
        stated = table(self._settings, "plugins")
        self._plugins = plugins = {name.removeprefix("material/"): stated[name] for name in stated}
        self.adds_labels = not plugins.keys().isdisjoint({"autorefs", "mkdocstrings"})
        self.unknown += (
            f"the effect of the {n} plugin" for n in plugins if _REWRITE_LINKS.search(n)
        )
        if "hooks" in self._settings or any(map(_RUN_TEMPLATES.search, plugins)):
            self.expands += r"|\{%|^ *\{\{"
        for name, options in plugins.items():
            if not _ADD_NO_PAGES.fullmatch(name):
                self.page_plugins.add(name, *texts_in(options))
        for name in listed(table(plugins, "gen-files").get("scripts")):
            self.page_plugins.add(self._script(name) or ANYTHING)
        for hook in map(self._script, listed(self._settings.get("hooks"))):
            if not hook or _WRITES_FILES.search(hook):
                self.page_plugins.add(hook or ANYTHING)

    def _script(self, name: str) -> str:
        file = self.place(name).folder
        return read_text(file) if self.project.may_read(file) else ""

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        has_macros = "macros" in table(self._settings, "plugins")
        extensions = self._extensions
        return (
            self._snippets,
            *([templates.liquid] if has_macros else []),
            blocks.admonitions,
            blocks.definitions,
            components.components,
            blocks.markers,
            python_markdown.as_commonmark,
            *([] if "pymdownx.saneheaders" in extensions else [python_markdown.tight_headings]),
            *([python_markdown.emoji] if "pymdownx.emoji" in extensions else []),
            inlines.highlights,
            inlines.attribute_lists,
        )

    def contents(self) -> Iterator[tuple[str, str]]:
        yield from nav_entries(self._settings.get("nav"))
        yield from super().contents()

    def url(self, id: str, metadata: Metadata) -> str | None:
        path = self.content.path(id)
        if path is None or paths.suffix(path) not in MARKDOWN:
            return path
        if not is_off(self._settings.get("use_directory_urls")):
            return paths.as_folder(path)
        return paths.as_html(path)

    def adds_ids(self, id: str, source: str, fragment: str = "") -> bool:
        has_slugs = any("slugify" in table(self._extensions, name) for name in _TABS)
        return super().adds_ids(id, source) or (has_slugs and bool(_TAB.search(source)))

    def navigation(self) -> Iterator[Entry]:
        """Also that of the plugins which keep a file of it in each folder."""
        menus = [(self.config_file(), self._settings, "")]
        for name in _NAV_FILES if any("awesome" in each for each in self._plugins) else ():
            for file in sorted(self.content.folder.rglob(name)):
                menus.append(
                    (file, read_settings(file), str(file.parent.relative_to(self.content.folder)))
                )
        for file, settings, folder in menus:
            for _, entry in pairs_under(settings.get("nav")):
                is_path = isinstance(entry, str) and not re.search(r"[*|!]|^/|//", entry)
                if is_path and paths.suffix(entry.partition("#")[0]) in MARKDOWN:
                    yield page_entry(file, entry, folder)

    def follow(self, page: str, reference: Reference, pages: PageList) -> Resolution | None:
        if reference.role != ENTRY:
            return None
        id = self.content.id(posixpath.join(reference.scope, reference.target.partition("#")[0]))
        return Resolution(Leads.TO_PAGE if id in pages else Leads.NOWHERE, id)

    def files_named(self, page: str, link: Reference, url: str, pages: PageList) -> list[str]:
        is_url = url.startswith("/") and not self._roots_files
        return [] if is_url else self.content_file(page, link, url)

    def href(self, page: str, link: Reference, url: str) -> str | None:
        """Material's blog serves a post at its date, and `i18n` moves every page.

        A theme's files may be named as if they lay among the pages.
        """
        is_moved = "i18n" in self._plugins or ("blog" in self._plugins and "/posts/" in f"/{page}")
        path = paths.join(self.content.path(page) or "", url)
        is_themes = self.generates(path) or os.path.isfile(self.static[0].folder / path)  # noqa: PTH113
        return None if is_moved or (is_themes and not link.is_raw) else url

    def may_make(self, id: str) -> bool:
        """With `i18n`, `a.md` also names `a.en.md`, or the page of another language's folder."""
        folder, name = posixpath.split(id)
        if "i18n" not in self._plugins:
            return super().may_make(id)
        _, _, rest = (self.content.path(folder + "/") or "").partition("/")
        twins = [
            self.content.id(f"{top}/{rest}") for top in self.project.names_in(self.content.id(""))
        ]
        start = name.partition(".")[0] + "."
        return any(
            each.startswith(start) for f in (folder, *twins) for each in self.project.names_in(f)
        )

    def generates(self, url: str) -> bool:
        blog = text_of(table(self._plugins, "blog"), "blog_dir", "blog").strip("./")
        is_blogs = "blog" in self._plugins and f"/{url}".startswith(f"/{blog}/".replace("//", "/"))
        return bool(_GENERATED.fullmatch(url)) or (is_blogs and not paths.suffix(url))

    def redirects(self) -> Iterator[tuple[str, str]]:
        moves = table(self._settings, "plugins", "redirects", "redirect_maps")
        for old, new in ((old, text_of(moves, old)) for old in moves):
            if new and not paths.EXTERNAL.match(new):
                new = paths.relative(new, old)
            yield self.content.id(old), new

    def inherited(self, id: str, own: Metadata) -> Metadata:
        path = self.content.path(id)
        return self._rules.defaults(path) if path else {}

    def publishes(self, id: str, metadata: Metadata) -> bool:
        path = self.content.path(id)
        return path is None or self._rules.publishes(path, metadata)

    def displaced(self, published: Mapping[str, Metadata]) -> Iterator[tuple[str, str]]:
        """An `index.md` takes the address of the `README.md` beside it."""
        for id in filter(self.content.path, published):
            folder, name = posixpath.split(id)
            if name == "README.md" and posixpath.join(folder, "index.md") in published:
                yield id, UNPUBLISHED

    def _snippets(self, source: Rewritten) -> None:
        options = table(self._extensions, "pymdownx.snippets")
        bases = options.get("base_path")
        bases = bases if isinstance(bases, list) else [bases or "."]

        def snippet(name: str) -> str:
            name, _, part = name.strip().partition(":")
            files = (self.home.folder / str(base) / name for base in (*bases, "."))
            return marked_part(
                next(filter(None, map(self.project.included, files)), ""), part, _MARK
            )

        def read(match: re.Match[str]) -> str:
            return "\n".join(map(snippet, (match["one"] or match["many"]).splitlines()))

        if appended := [*map(snippet, listed(options.get("auto_append")))]:
            source.edit([(len(source.text), len(source.text), "\n\n".join(["", *appended]))])
        if "8<" in source.text:
            expand_includes(source, _SNIPPET, read)
            source.replace(_MARK, lambda _: "")


def _slug(title: str, *, joiner: str, keeps_accents: bool) -> str:
    if not keeps_accents:
        title = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    words = re.sub(r"[^\w\s-]", "", title).strip().lower()
    return re.sub(rf"[{re.escape(joiner)}\s]+", lambda _: joiner, words)


def _pymdownx_slug(title: str, *, joiner: str, is_lower: bool) -> str:
    title = unicodedata.normalize("NFC", title).strip()
    return re.sub(r"[^\w\- ]", "", title.lower() if is_lower else title).replace(" ", joiner)
