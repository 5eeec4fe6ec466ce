"""Starlight, Astro's theme for documentation."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from linkwise.readers.formats import MARKDOWN
from linkwise.readers.pages.heading_ids import HeadingIds, github_slug, with_dashes
from linkwise.readers.pages.markdown import Rewrite, blocks, components, inlines
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import read_text, table, text_of
from linkwise.readers.sites.imports import may_import_id
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.navigation import Entry, strings_under, url_entry
from linkwise.readers.sites.scripts import ENDINGS, Computed, is_computed, texts_in
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_ALIAS = re.compile(r"[~@]/|/?src/")
_ADDS_NO_PAGES = re.compile("validator|theme|zoom|docsearch|sidebar|topics|heading|videos|kbd")
_GENERATED = re.compile(r"404(?:\.html)?|sitemap-\w+\.xml|(?:pagefind|_astro)/.*")


class Starlight(Site):
    label = "Starlight"
    markers = tuple(f"astro.config.{ending}" for ending in ENDINGS)
    keys = ("slug", "draft")
    has_own_urls = owns_its_root = True
    copies_content = False
    made_ids = r"_top|starlight__.*|tab-(?:panel-)?[\d-]+"
    link_keys = ("hero", "prev", "next")

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return any("@astrojs/starlight" in read_text(folder / name) for name in cls.markers)

    def configure(self) -> None:
        self._settings = settings = self.project.script(self.config_file())
        stated = settings.get("integrations")
        calls = (
            (each for each in stated if isinstance(each, Computed)) if type(stated) is list else ()
        )
        call = next((c for c in calls if c.source.startswith("@astrojs/starlight ")), None)
        self._options = options = table(call.arguments[0]) if call and call.arguments else {}
        self.needs(settings, "srcDir", "base", "integrations")
        self.needs(options, "locales", "defaultLocale")
        self._source = source = text_of(settings, "srcDir", "src")
        self.content, self._pages = self.place(source, "content/docs"), self.place(source, "pages")
        self.static = [self.place(text_of(settings, "publicDir", "public"))]
        self.output = [self.place(text_of(settings, "outDir", "dist")), *self.static]
        self._base = posixpath.join("/", text_of(settings, "base"), "")
        host = re.match(r"https?://[^/]+|", text_of(settings, "site"))
        self.base_url = (host[0] if host else "") + self._base
        self.usual_link = Reference(f"{self._base}page/", "")
        is_file = text_of(table(settings, "build"), "format") == "file"
        self._ending = (
            ".html" if is_file else "" if settings.get("trailingSlash") == "never" else "/"
        )
        self.writes_folders = True
        self.heading_ids = HeadingIds(typeset=with_dashes)
        self._locales = table(options, "locales").keys() - {"root"}
        self._default = text_of(options, "defaultLocale").removeprefix("root")
        # A plugin that changes Markdown is most often there to make links to files work.
        markdown = {*table(settings, "markdown")} - {"shikiConfig", "syntaxHighlight"}
        self._may_name_files = bool(markdown)
        plugins, self._blog = options.get("plugins"), ""
        for plugin in plugins if type(plugins) is list else [plugins] * is_computed(plugins):
            source = getattr(plugin, "source", "")
            if source.startswith("starlight-blog "):
                self._blog = text_of(table([*getattr(plugin, "arguments", ())]), "prefix", "blog")
            elif not _ADDS_NO_PAGES.search(source):
                self.page_plugins.add(*texts_in(plugin))

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        own = [components.mdx] if id.endswith(".mdx") else []
        return *own, blocks.markers, inlines.heading_attributes

    def url(self, id: str, metadata: Metadata) -> str | None:
        if paths.suffix(id) not in MARKDOWN:
            return None
        if (path := self.content.path(id)) is not None:
            slug = "/".join(map(github_slug, paths.stem(path).split("/")))
            slug = text_of(metadata, "slug", slug)
        elif (path := self._pages.path(id)) is not None:
            slug = paths.stem(path)
        else:
            return None
        slug = re.sub(r"(?:^|/)index$", "", slug).strip("/")
        return slug and slug + self._ending

    def is_content(self, id: str) -> bool:
        return self.content.path(id) is not None or self._pages.path(id) is not None

    def publishes(self, id: str, metadata: Metadata) -> bool:
        is_held = metadata.get("draft") is True or posixpath.basename(id).startswith("_")
        return paths.suffix(id) in MARKDOWN and not is_held

    def redirects(self) -> Iterator[tuple[str, str]]:
        moves = table(self._settings, "redirects")
        for old in (old for old in moves if "[" not in old):
            new = text_of(moves, old) or text_of(table(moves, old), "destination")
            yield self.source_at(old.lstrip("/")) + ".md", new or "template:"

    def adds_ids(self, id: str, source: str, fragment: str = "") -> bool:
        aliases = dict.fromkeys(("~/", "@/"), self.place(self._source).folder)
        return may_import_id(self, id, source, fragment, aliases)

    def edition(self, id: str) -> str | None:
        top = (self.content.path(id) or "").partition("/")[0]
        return top if top in self._locales else ""

    def fallback(self, url: str) -> str | None:
        """A page that has no translation is served in the default language."""
        locale, _, rest = url.partition("/")
        return posixpath.join(self._default, rest) if locale in self._locales else None

    def generates(self, url: str) -> bool:
        path = self._pages.id(url.strip("/") or "index")
        folder, name = posixpath.split(path)
        names = [
            *self.project.names_in(folder),
            *(f"{name}.{each}" for each in self.project.names_in(path)),
        ]
        is_own = re.compile(rf"{re.escape(name)}(?:\.index)?\.(?:astro|html|[jt]s)").fullmatch
        lists = rf"(?:[\w-]+/)?{re.escape(self._blog)}(?:/(?:\d+|rss\.xml|(?:tags|authors)/.*))?/?"
        is_list = self._blog and re.fullmatch(lists, url)
        return bool(is_list or _GENERATED.fullmatch(url)) or any(map(is_own, names))

    def may_make(self, id: str) -> bool:
        """A page or a redirect with `[brackets]` in its path stands for many."""
        starts = paths.folders_above(self.content.path(id) or "")
        names = (name for start in starts for name in self.project.names_in(self._pages.id(start)))
        moves = (old.lstrip("/") for old in table(self._settings, "redirects") if "[" in old)
        return (
            any(re.fullmatch(r"\[.*\](?:\.astro)?", name) for name in names)
            or any(old.partition("[")[0] in starts for old in moves)
            or (
                self._may_name_files
                and f"{posixpath.basename(id)}x" in self.project.names_in(posixpath.dirname(id))
            )
            or super().may_make(id)
        )

    def has_id(self, fragment: str, ids: Collection[str]) -> bool:
        """Before version 6, Astro dropped a dash from the end of an id."""
        return f"{fragment}-" in ids or super().has_id(fragment, ids)

    def files_named(self, page: str, link: Reference, url: str, pages: PageList) -> list[str]:
        if link.is_raw or not link.is_embed:
            return []
        if alias := _ALIAS.match(url):
            return [self.home.id(f"{self._source}/{url[alias.end() :]}")]
        return [] if url.startswith("/") else [paths.join(page, url)]

    def href(self, page: str, link: Reference, url: str) -> str | None:
        names_file = self._may_name_files and not link.is_raw and paths.suffix(url) in MARKDOWN
        return None if names_file or (url[0] in "@~$#" and not _ALIAS.match(url)) else url

    def navigation(self) -> Iterator[Entry]:
        start = posixpath.join(self._base, self._default, "")
        for link in strings_under(self._options.get("sidebar"), ("", "slug", "link")):
            entry = url_entry(self.config_file(), link, start)
            yield entry._replace(reference=Reference(start, "")) if link == "index" else entry
