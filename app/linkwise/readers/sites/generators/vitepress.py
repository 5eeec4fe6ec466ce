"""VitePress."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from linkwise.readers.pages.front_matter import listed, split_front_matter
from linkwise.readers.pages.heading_ids import HeadingIds
from linkwise.readers.pages.markdown import Rewrite, blocks, components, inlines, python_markdown
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import table, text_of
from linkwise.readers.sites.imports import may_import_id
from linkwise.readers.sites.includes import expand_includes, marked_part
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.navigation import Entry, pairs_under, url_entry
from linkwise.readers.sites.publishing.patterns import any_glob, rules_in
from linkwise.readers.sites.scripts import ENDINGS, is_computed, texts_in, unwrapped
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_INCLUDE = re.compile(
    r"<!--\s*+@include:\s*+(?P<file>[^\s#{]++)(?:#(?P<region>[^\s{]++))?"
    r"(?:\{(?P<lines>\d*+,\d*+)\})?\s*+-->"
)
_REGION = re.compile(r"^.*#(?:end)?region +(?P<name>[\w-]+).*\n?", re.MULTILINE)
_SPECIAL = re.compile(r"""[\s~`!@#$%^&*()\-_+=[\]{}|\\;:"'“”‘’<>,.?/]+""")
_PARAMETER = re.compile(r":(\w+)(\*|\+|\(\.[*+]\))?")
_MOST_PARAMETERS = 4


class VitePress(Site):
    label = "VitePress"
    markers = (".vitepress",)
    has_own_urls = owns_its_root = True
    copies_content = False
    renames_sources = True
    expands = r"<!-- *@content|(?m:^#+ .*\{\{)|:id="
    made_ids = r"VP\w+|app|doc-outline-aria-label|doc-footer-label"
    link_keys = ("hero", "features", "prev", "next")
    usual_link = Reference("/page", "")

    def configure(self) -> None:
        self._settings = settings = self.project.script(self.config_file())
        self.needs(settings, "srcDir", "base", "rewrites", "cleanUrls")
        self.content = self.place(text_of(settings, "srcDir"))
        self.static = [self.place(str(self.content.folder), "public")]
        self.output = [self.place(text_of(settings, "outDir", ".vitepress/dist")), *self.static]
        self._base = posixpath.join("/", text_of(settings, "base"), "")
        host = re.match(r"https?://[^/]+|", text_of(table(settings, "sitemap"), "hostname"))
        self.base_url = (host[0] if host else "") + self._base
        self._ending = "" if settings.get("cleanUrls") is True else ".html"
        # Otherwise `/guide` for `guide/index.md` is a dead link, which stops the build.
        self.adds_slashes = not self._ending and settings.get("ignoreDeadLinks") is True
        own = "".join(texts_in(table(settings, "markdown", "anchor").get("slugify")))
        # Most functions of a site's own are copies of the usual one, made to keep capitals.
        keeps_case = ".replace(" in own and "LowerCase" not in own
        self.heading_ids = HeadingIds(
            _cased_slug if keeps_case else lambda t: _cased_slug(t).lower()
        )
        self.knows_ids = not own
        self._is_excluded = any_glob(listed(settings.get("srcExclude")), braces=True)
        moves = table(settings, "rewrites")
        self._moves = [_move(old, text_of(moves, old)) for old in rules_in([*moves])]
        self._locales = table(settings, "locales").keys()

    def config_file(self) -> Path:
        names = (f".vitepress/config{index}.{end}" for end in ENDINGS for index in ("", "/index"))
        files = [self.place(name).folder for name in names]
        return next(filter(Path.is_file, files), files[0])

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        return (
            partial(self._includes, id),
            components.components,
            blocks.markers,
            python_markdown.emoji,
            inlines.attribute_lists,
        )

    def url(self, id: str, metadata: Metadata) -> str | None:
        path = self.content.path(id)
        if path is None or not path.endswith(".md"):
            return None
        for old, new in self._moves:
            if match := old.fullmatch(path):
                path = _filled(new, match.groupdict())
                break
        path = re.sub("/+", "/", path).removesuffix(".md").lstrip("/")
        is_index = posixpath.basename(path) == "index"
        return path.removesuffix("index") if is_index else path + self._ending

    def publishes(self, id: str, metadata: Metadata) -> bool:
        path = self.content.path(id) or ""
        return path.endswith(".md") and not self._is_excluded(path)

    def adds_ids(self, id: str, source: str, fragment: str = "") -> bool:
        aliases = {"@theme/": self.place(".vitepress/theme").folder}
        return may_import_id(self, id, source, fragment, aliases) or super().adds_ids(id, source)

    def edition(self, id: str) -> str | None:
        top = (self.url(id, {}) or "").partition("/")[0]
        return (top if top in self._locales else "") if self._locales else None

    def files_named(self, page: str, link: Reference, url: str, pages: PageList) -> list[str]:
        """Vite bundles what a page embeds."""
        if not link.is_embed:
            return []
        return [self.content.id(url) if url.startswith("/") else paths.join(page, url)]

    def href(self, page: str, link: Reference, url: str) -> str | None:
        if link.is_embed:
            return None if url[0] in "@~" else self._base + url[1:] if url[0] == "/" else url
        if link.is_raw:
            return url
        url = re.sub(r"(?<![^/])index(?:\.md)?$", "./", url)
        return re.sub(r"\.md$", ".html", self._base + url[1:] if url[0] == "/" else url)

    def may_make(self, id: str) -> bool:
        """A page with `[brackets]` in its path is made for each value of them."""
        folders = paths.folders_above(id)
        return any(name[0] == "[" for each in folders for name in self.project.names_in(each))

    def navigation(self) -> Iterator[Entry]:
        file, locales = self.config_file(), table(self._settings, "locales").values()
        beside = (self.content.folder / name / "config.ts" for name in ("", *self._locales))
        more = (self.project.script(each) for each in beside if each.is_file())
        for settings in (self._settings, *locales, *more):
            theme = table(unwrapped(settings), "themeConfig")
            for menu in ("nav", "sidebar"):
                yield from _entries(file, theme.get(menu), "/")

    def _includes(self, id: str, source: Rewritten) -> None:
        def read(match: re.Match[str]) -> str:
            name = match["file"]
            folder = self.content.folder if name[0] == "@" else (self.root / id).parent
            text = self.project.included(folder / re.sub("^@/?", "", name))
            if part := match["region"] or (match["lines"] or "").replace(",", ":"):
                return marked_part(text, part, _REGION) or text
            return split_front_matter(text)[1]

        if "@include" in source.text:
            expand_includes(source, _INCLUDE, read)


def _entries(file: Path, menu: Any, base: str) -> Iterator[Entry]:
    """A group's `base` stands before the links within it."""
    bases = {id(menu): base}
    for _, item in pairs_under(menu):
        base = bases.get(id(item), "/")
        if isinstance(item, dict) and not is_computed(item.get("base")):
            base = text_of(item, "base", base)
            if link := item.get("link") if isinstance(item.get("link"), str) else "":
                yield url_entry(file, link, base)
        elif isinstance(item, dict):
            base = "template:"
        inner = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
        bases |= dict.fromkeys(map(id, inner), base)


def _move(old: str, new: str) -> tuple[re.Pattern[str], str]:
    """`packages/:name/src/:rest*`. With more parameters, matching could take very long."""
    parts, names = _PARAMETER.split(old), set[str]()
    pattern = re.escape(parts[0])
    for name, is_deep, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if name in names or not name.isidentifier() or len(names) == _MOST_PARAMETERS:
            return re.compile("(?!)"), new
        names.add(name)
        pattern += f"(?P<{name}>{'.*' if is_deep else '[^/]+'}){re.escape(after)}"
    return re.compile(pattern), new


def _filled(pattern: str, values: dict[str, str]) -> str:
    return _PARAMETER.sub(lambda name: values.get(name[1], ""), pattern)


def _cased_slug(title: str) -> str:
    letters = re.sub("[\0-\x1f\u0300-\u036f]", "", unicodedata.normalize("NFKD", title))
    return re.sub(r"^(?=[0-9])", "_", _SPECIAL.sub("-", letters).strip("-"))
