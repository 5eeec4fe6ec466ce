"""Jekyll, as GitHub Pages runs it."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from linkwise.readers.formats import MARKDOWN
from linkwise.readers.pages.front_matter import listed
from linkwise.readers.pages.markdown import Rewrite, blocks, components, inlines, templates
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import read_data, read_settings, read_text, table, text_of
from linkwise.readers.sites.includes import expand_includes
from linkwise.readers.sites.listing import UNPUBLISHED, PageList
from linkwise.readers.sites.navigation import Entry, strings_under, url_entry
from linkwise.readers.sites.permalinks import date_parts, fill
from linkwise.readers.sites.publishing.jekyll import POST_NAME, JekyllRules
from linkwise.readers.sites.resolution import AWAY, Leads, Resolution
from linkwise.readers.sites.resolver import TEMPLATE
from linkwise.readers.sites.scripts import texts_in
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_INCLUDE = re.compile(r"\{%-?\s*+include_relative\s++(?P<file>[^\s{}%]++)[^{}%]*+%\}")
_NAMED_INCLUDE = re.compile(r"\{%-?\s*+include\s++([\w./-]++)")
_WRITES_IDS = re.compile(r"(?m)\b(?:id|name)=|^ *#+ |\]:|\binclude |markdownify")
_GENERATED = re.compile(r"(?:feed|sitemap)\.xml|feed/.*\.xml|robots\.txt|(?:.*/)?page/?\d+/?")
_ADD_NO_PAGES = re.compile(
    r"jemoji|jekyll-(?:seo-tag|feed|sitemap|redirect-from|relative-links|include-cache|mentions"
    r"|avatar|gist|remote-theme|github-metadata|paginate|toc|readme-index|optional-front-matter"
    r"|titles-from-headings|default-layout|last-modified-at|commonmark.*|coffeescript)"
)
_MENUS = re.compile(r"(?:.*(?:nav|menu|sidebar)|toc).*\.(?:ya?ml|json)")


class Jekyll(Site):
    label = "Jekyll"
    markers = ("_config.yml", "_config.yaml", "_config.toml")
    keys = ("permalink", "slug", "date", "categor(?:y|ies)", "published", "redirect_(?:from|to)")
    has_own_urls = owns_its_root = True
    expands = r"\{%-?\s*include|id=.\{\{|\}\}[\w-]*\]:|\.content\b|(?m:^#+ .*\{\{)"
    made_ids = r"markdown-toc.*|main-content|main|content"
    usual_link = Reference("page.md", "", role="link")

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        """Hexo and Jupyter Book have a config of the same name."""
        others = ("scaffolds", "_toc.yml")
        return super().is_at(folder) and not any((folder / name).exists() for name in others)

    def configure(self) -> None:
        self._settings = settings = read_settings(self.config_file())
        source = self.place(text_of(settings, "source"))
        self.content = source if source.folder.is_dir() else self.home
        built = text_of(settings, "destination", "_site")
        self.output = [self.place(name) for name in (built, "_layouts", "_includes", "vendor")]
        self.templates = [self.place("_layouts"), self.place("_includes")]
        self.base_url = text_of(settings, "url").rstrip("/") + text_of(settings, "baseurl")
        self.links_bare_urls = False
        self._rules = JekyllRules(settings)
        style = text_of(settings, "permalink", "date")
        self._permalink = _STYLES.get(style, style)
        self._base = posixpath.join("/", text_of(settings, "baseurl"), "")
        plugins = listed(settings.get("plugins") or settings.get("gems"))
        self.surely_finds_files = "jekyll-relative-links" in plugins
        for name in plugins:
            if not _ADD_NO_PAGES.fullmatch(name):
                self.page_plugins.add(*texts_in(settings.get(name)))
        for file in filter(self.project.may_read, self.place("_plugins").folder.glob("*.rb")):
            if "Generator" in (script := read_text(file)):
                self.page_plugins.add(script)

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        kramdown = blocks.definitions, components.components, blocks.markers
        liquid = partial(templates.liquid, site=self._settings)
        return partial(self._includes, id), liquid, *kramdown, inlines.attribute_lists

    def url(self, id: str, metadata: Metadata) -> str | None:
        path = self.content.path(id)
        if path is None:
            return None
        own = text_of(metadata, "permalink")
        name = paths.stem(posixpath.basename(path))
        values = {"output_ext": ".html", "path": paths.stem(path), "basename": name, "name": name}
        collection, above, within = self._rules.locate(path)
        collections = table(self._settings, "collections")
        if collection == "posts" and (post := POST_NAME.fullmatch(posixpath.basename(within))):
            stated = metadata.get("categories") or metadata.get("category")
            names = stated.split() if isinstance(stated, str) else listed(stated)
            values["categories"] = "/".join([above, *names]).lower()
            values |= date_parts(post[1]) | date_parts(text_of(metadata, "date"))
            name, pattern = post[2], text_of(table(collections, "posts"), "permalink")
            pattern = pattern or self._permalink
        elif collection:
            values |= {"collection": collection, "path": paths.stem(within)}
            pattern = text_of(table(collections, collection), "permalink")
            pattern = pattern or "/:collection/:path" + self._ending
        elif not own and paths.is_index(path):
            return paths.as_folder(path)
        else:
            pattern = "/:path" + self._ending if paths.suffix(path) in MARKDOWN else path
        title = text_of(metadata, "slug", name).replace(" ", "-")
        return fill(own or pattern, values | {"title": title, "slug": title.lower()})

    def former_urls(self, metadata: Metadata) -> Iterable[str]:
        return listed(metadata.get("redirect_from"))

    def redirect(self, metadata: Metadata) -> str:
        return next(iter(listed(metadata.get("redirect_to"))), "")

    def inherited(self, id: str, own: Metadata) -> Metadata:
        path = self.content.path(id)
        return self._rules.defaults(path) if path else {}

    def publishes(self, id: str, metadata: Metadata) -> bool:
        return self._rules.publishes(self.content.path(id) or id, metadata)

    def displaced(self, published: Mapping[str, Metadata]) -> Iterable[tuple[str, str]]:
        by_path = {path: published[id] for id in published if (path := self.content.path(id))}
        return ((self.content.id(path), UNPUBLISHED) for path in self._rules.surplus_posts(by_path))

    def follow(self, page: str, reference: Reference, pages: PageList) -> Resolution | None:
        """`link` takes the whole path, which for a collection starts in `collections_dir`."""
        if reference.role != "link":
            return None
        path, fragment = paths.split(reference, self.heading_ids.slug)
        ids = [
            self.content.id(f"{top}/{path}")
            for top in ("", text_of(self._settings, "collections_dir"))
        ]
        if id := next((id for id in ids if id in pages), None):
            return Resolution(Leads.TO_PAGE, id, fragment)
        if TEMPLATE.search(path):
            return AWAY
        return Resolution(
            Leads.NOWHERE if paths.stem(path) != path else Leads.TO_FILE, ids[0], fragment
        )

    def files_named(self, page: str, link: Reference, url: str, pages: PageList) -> list[str]:
        """As `jekyll-relative-links` has it, which GitHub Pages turns on by itself."""
        options = table(self._settings, "relative_links")
        is_collected = self._rules.locate(self.content.path(page) or "").collection
        is_off = options.get("enabled") is False or (
            is_collected and not options.get("collections")
        )
        return [] if is_off else self.content_file(page, link, url)

    def href(self, page: str, link: Reference, url: str) -> str | None:
        """The reader drops `site.baseurl`, so an address may lack it."""
        return self._base + url[1:] if url[0] == "/" and not url.startswith(self._base) else url

    def files_at(self, url: str, pages: PageList) -> Iterator[str]:
        """Also a collection's, and the sources of styles and scripts."""
        stem, top = posixpath.splitext(url)[0], text_of(self._settings, "collections_dir")
        sources = {".css": (".scss", ".sass"), ".js": (".coffee",)}.get(paths.suffix(url), ())
        for path in (url, f"{top}/_{url}", *(stem + ending for ending in sources)):
            yield from super().files_at(path, pages)

    def generates(self, url: str) -> bool:
        return bool(_GENERATED.fullmatch(url))

    def may_make(self, id: str) -> bool:
        """A theme brings styles and scripts."""
        has_theme = not self._settings.keys().isdisjoint({"theme", "remote_theme"})
        return (has_theme and paths.suffix(id) in (".css", ".js")) or super().may_make(id)

    def adds_ids(self, id: str, source: str, fragment: str = "") -> bool:
        """An include counts only if it may write an id or a definition, or is a theme's."""

        def harmless(include: re.Match[str]) -> str:
            file = self.place(str(self.content.folder), "_includes", include[1]).folder
            text = read_text(file) if self.project.may_read(file) else ""
            return include[0] if not text or _WRITES_IDS.search(text) else ""

        return super().adds_ids(id, _NAMED_INCLUDE.sub(harmless, source))

    def navigation(self) -> Iterator[Entry]:
        folder = self.place(str(self.content.folder), "_data").folder
        for file in sorted(folder.rglob("*.*")):
            if _MENUS.fullmatch(file.relative_to(folder).as_posix()):
                urls = strings_under(read_data(file), ("url", "link", "href"))
                yield from (url_entry(file, url) for url in urls if url.startswith("/"))

    def _includes(self, id: str, source: Rewritten) -> None:
        if "include_relative" in source.text and "raw" not in source.text:
            folder = (self.root / id).parent
            expand_includes(
                source, _INCLUDE, lambda match: self.project.included(folder / match["file"])
            )

    @property
    def _ending(self) -> str:
        """Pages end as the posts do."""
        if self._permalink.endswith("/"):
            return "/"
        return ".html" if self._permalink.endswith((":output_ext", ".html")) else ""
