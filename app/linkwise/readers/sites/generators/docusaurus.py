"""Docusaurus."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from linkwise.errors import InvalidInputError
from linkwise.readers.formats import MARKDOWN
from linkwise.readers.pages.markdown import Rewrite, blocks, components, inlines
from linkwise.readers.pages.page import ENTRY, Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import read_settings, table, text_of
from linkwise.readers.sites.imports import may_import_id
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.navigation import (
    Entry,
    page_entry,
    pairs_under,
    strings_under,
    url_entry,
)
from linkwise.readers.sites.permalinks import date_parts, fill
from linkwise.readers.sites.publishing.docusaurus import CURRENT, DocusaurusRules, Plugin
from linkwise.readers.sites.publishing.inheritance import front_matter_above
from linkwise.readers.sites.resolution import Leads, Resolution
from linkwise.readers.sites.scripts import ENDINGS, texts_in
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_NUMBER_PREFIX = re.compile(r"(?<![^/])(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s/])")
_POST = re.compile(r"(\d{4}-\d\d-\d\d)[-/](.*)")
_GENERATED = re.compile(
    r"(?:^|/)(?:category|tags|search|archive|authors|page/\d+)(?:/|$)"
    r"|(?:^|/)(?:(?:sitemap|rss|atom|opensearch)\.xml|feed\.json|404\.html)$"
)
_WRITES_DOCS = re.compile(r"typedoc|api|remote|graphql|gen|^[./]|^$")
_ADDS_NO_PAGES = re.compile(
    "google|gtag|analytics|umami|plausible|posthog|search|sitemap|pwa|image|zoom|sass|svgr|tailwind"
)


class Docusaurus(Site):
    label = "Docusaurus"
    markers = tuple(f"docusaurus.config.{ending}" for ending in ENDINGS)
    keys = ("id", "slug", "draft", "unlisted")
    has_own_urls = owns_its_root = True
    copies_content = False
    made_ids = r"__docusaurus.*"
    usual_link = Reference("./page.md", "")

    def configure(self) -> None:
        self._settings = settings = self.project.script(self.config_file())
        self._rules = rules = DocusaurusRules(settings, self.place)
        self.needs(settings, "baseUrl", "presets", "trailingSlash")
        for plugin in rules.plugins:
            self.needs(plugin.stated, "path", "routeBasePath", "lastVersion")
        if not rules.docs.folder.folder.is_dir() and "path" not in rules.docs.options:
            rules.docs.folder = self.home
        docs = rules.docs.folder
        if not self.home.holds_root or docs.holds_root:
            self.content = docs
        self.trees = [plugin.folder for plugin in rules.plugins if plugin.is_on]
        static = [*strings_under(settings.get("staticDirectories"), [""])] or ["static"]
        self.output, self.static = [self.place("build")], [*map(self.place, static)]
        self._base = posixpath.join("/", text_of(settings, "baseUrl"), "")
        self.base_url = text_of(settings, "url").rstrip("/") + self._base
        self.writes_folders = settings.get("trailingSlash") is not False
        self._default_locale = text_of(table(settings, "i18n"), "defaultLocale", "en")
        self._named = {posixpath.normpath(text).partition("/")[0] for text in texts_in(settings)}
        self._locate, self._by_id = cache(rules.locate), cache(self._docs_by_id)
        for name, options in rules.others:
            if "redirects" in name and "createRedirects" in table(options):
                self.page_plugins.add(*texts_in(options["createRedirects"]))
            elif "redirects" not in name and not _ADDS_NO_PAGES.search(name):
                self.page_plugins.add(name, *texts_in(options))
        self._writes_docs = any(_WRITES_DOCS.search(name) for name, _ in rules.others)

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        return components.mdx, blocks.markers, inlines.heading_attributes

    def url(self, id: str, metadata: Metadata) -> str | None:
        if paths.suffix(id) not in MARKDOWN or not (located := self._locate(id)):
            return None
        plugin, slug = located.plugin, text_of(metadata, "slug")
        if plugin.kind == "docs":
            folder, name = posixpath.split(_doc_path(plugin, located.path))
            is_folder = (
                paths.is_index(located.path) or name.lower() == posixpath.basename(folder).lower()
            )
            own = posixpath.join(
                folder, slug or ("" if is_folder else text_of(metadata, "id", name))
            )
        else:
            own = paths.as_folder(located.path).rstrip("/")
            if plugin.kind == "blog" and (post := _POST.fullmatch(own)):
                own = fill(":year/:month/:day/", date_parts(post[1])) + post[2]
            own = slug or own
        parts = self._prefix(id), plugin.route_of(located.version), own
        url = posixpath.normpath(re.sub("/+", "/", "/" + "/".join(parts))).lstrip("/")
        stated = self._settings.get("trailingSlash")
        has_slash = stated if type(stated) is bool else not own or own.endswith("/")
        return url + "/" * bool(has_slash and url)

    def redirects(self) -> Iterator[tuple[str, str]]:
        for name, options in self._rules.others:
            moves = table(options).get("redirects") if "redirects" in name else None
            for move in map(table, moves if type(moves) is list else ()):
                for old in strings_under(move.get("from"), [""]):
                    yield self.source_at(old.lstrip("/")) + ".md", text_of(move, "to", "template:")

    def hides(self, metadata: Metadata) -> bool:
        return metadata.get("unlisted") is True and metadata.get("draft") is not True

    def is_content(self, id: str) -> bool:
        """Also if the config names the file's folder, perhaps for a plugin of its own."""
        top = (self.home.path(id) or "").partition("/")[0]
        is_known = top in self._named or top == "i18n" or top.endswith("versioned_docs")
        return is_known or bool(self._locate(id)) or any(place.path(id) for place in self.static)

    def publishes(self, id: str, metadata: Metadata) -> bool:
        is_held = metadata.get("draft") is True or metadata.get("unlisted") is True
        return paths.suffix(id) not in MARKDOWN or (not is_held and self._rules.publishes(id))

    def adds_ids(self, id: str, source: str, fragment: str = "") -> bool:
        aliases = {"@site/": self.home.folder}
        return may_import_id(self, id, source, fragment, aliases)

    def edition(self, id: str) -> str | None:
        located = self._locate(id)
        is_latest = not located or located.version == located.plugin.latest
        return self._prefix(id) + ("" if is_latest or not located else f" {located.version}")

    def fallback(self, url: str) -> str | None:
        """A page that has no translation is served in the default language."""
        locale, _, rest = url.partition("/")
        return rest if locale in self._rules.locales and locale != self._default_locale else None

    def generates(self, url: str) -> bool:
        url = (url if (rest := self.fallback(url)) is None else rest).strip("/")
        if _GENERATED.search(url) or url in self._lists:
            return True
        for plugin in self._rules.plugins:
            if plugin.kind == "pages" and f"/{url}/".startswith(
                f"/{plugin.route}/".replace("//", "/")
            ):
                path = plugin.folder.id(url.removeprefix(plugin.route) + "/index")
                for folder, name in map(posixpath.split, (path, posixpath.dirname(path))):
                    endings = ("js", "jsx", "ts", "tsx", "md", "mdx")
                    files = {
                        f"{name}.{end}" for end in endings[: 6 if paths.is_outside(path) else 4]
                    }
                    if not files.isdisjoint(self.project.names_in(folder)):
                        return True
        return False

    def may_serve(self, id: str) -> bool:
        return super().may_make(id)

    def may_make(self, id: str) -> bool:
        """Most plugins add routes, which no link to a file reaches."""
        return self._writes_docs and super().may_make(id)

    def source_at(self, url: str) -> str:
        locale = "" if (rest := self.fallback(url)) is None else url.partition("/")[0]
        path = paths.stem((url if rest is None else rest).rstrip("/"))
        routes = [
            (route, plugin.kind == "docs", plugin.tree(version, locale))
            for plugin in self._rules.plugins
            for version in plugin.versions
            if not (route := plugin.route_of(version)) or f"{path}/".startswith(f"{route}/")
            if plugin.is_on and (plugin.kind == "pages" or plugin.tree(version).folder.is_dir())
        ]
        route, _, tree = max(routes, key=lambda r: (len(r[0]), r[1]), default=("", 0, self.home))
        return tree.id(path.removeprefix(route) or "index")

    def follow(self, page: str, reference: Reference, pages: PageList) -> Resolution | None:
        path, fragment = paths.split(reference, self.heading_ids.slug)
        if reference.role == ENTRY:
            id = self._by_id(pages).get((reference.scope, path))
            missing = Resolution(Leads.NOWHERE, self.home.id(f"{reference.scope}/{path}.md"))
            return Resolution(Leads.TO_PAGE, id) if id else missing
        if reference.is_wikilink or not path or paths.EXTERNAL.match(path):
            return None
        if paths.suffix(path) in MARKDOWN:
            found = pages.first(self._files(page, path))
        elif path.startswith("/") and self._prefix(page):
            found = pages.served_at(self._from_root(page, path).removeprefix(self._base))
        else:
            return None
        return Resolution(Leads.TO_PAGE, found, fragment) if found else None

    def files_named(self, page: str, link: Reference, url: str, pages: PageList) -> list[str]:
        if link.is_raw or paths.suffix(url) in ("", ".html"):
            return []
        if paths.suffix(url) in MARKDOWN:
            return self._files(page, url)
        if url.startswith("/"):
            return [place.id(url) for place in self.static]
        return [self.home.id(url[6:]) if url.startswith("@site/") else paths.join(page, url)]

    def files_at(self, url: str, pages: PageList) -> Iterator[str]:
        return super().files_at(self.fallback(url) or url, pages)

    def href(self, page: str, link: Reference, url: str) -> str | None:
        return self._from_root(page, url) if url.startswith("/") and not link.is_raw else url

    def navigation(self) -> Iterator[Entry]:
        file, theme = self.config_file(), table(self._settings, "themeConfig")
        for url in strings_under([theme.get("navbar"), theme.get("footer")], ["to"]):
            yield url_entry(file, url, "/" if url.startswith(self._base) else self._base)
        for plugin, version, source, sidebars in self._sidebars:
            tree = posixpath.relpath(plugin.tree(version).folder, self.home.folder)
            for name in _doc_ids(sidebars):
                if not name.startswith(f"version-{version}/"):  # as early releases wrote them
                    yield page_entry(source, name, tree)
            for url in strings_under(sidebars, ["href"]):
                yield url_entry(source, url, "/" if url.startswith(self._base) else self._base)

    @cached_property
    def _sidebars(self) -> list[tuple[Plugin, str, Path, Any]]:
        found = []
        for plugin in self._rules.plugins:
            for version in plugin.versions if plugin.kind == "docs" and plugin.is_on else ():
                older = f"{plugin.prefix}versioned_sidebars/version-{version}-sidebars.json"
                name = text_of(plugin.options, "sidebarPath") if version == CURRENT else older
                if name and self.project.may_read(file := self.place(name).folder):
                    found.append((plugin, version, file, self.project.script(file)))
        return found

    @cached_property
    def _lists(self) -> set[str]:
        """The URLs of the blogs' first pages, and of the categories that name their own."""
        urls = {plugin.route for plugin in self._rules.plugins if plugin.kind == "blog"}
        stated = [(plugin, version, sidebars) for plugin, version, _, sidebars in self._sidebars]
        for plugin in self._rules.plugins:
            for version in plugin.versions if plugin.kind == "docs" else ():
                files = plugin.tree(version).folder.rglob("_category_.*")
                stated.append((plugin, version, [*map(read_settings, files)]))
        for plugin, version, settings in stated:
            slugs = strings_under(settings, ["slug"])
            urls |= {f"{plugin.route_of(version)}/{slug.strip('/')}".strip("/") for slug in slugs}
        return urls | {""}

    def _docs_by_id(self, pages: PageList) -> dict[tuple[str, str], str]:
        """By the folder of their version, and the id by which a sidebar names them."""
        found = {}
        for id in pages:
            located = self._locate(id) if paths.suffix(id) in MARKDOWN else None
            if located and located.plugin.kind == "docs" and not located.locale:
                folder, name = posixpath.split(_doc_path(located.plugin, located.path))
                with suppress(InvalidInputError):  # reported when the page's turn comes
                    name = text_of(front_matter_above(self.root / id), "id", name)
                tree = posixpath.relpath(
                    located.plugin.tree(located.version).folder, self.home.folder
                )
                found[tree, posixpath.join(folder, name)] = id
        return found

    def _files(self, page: str, path: str) -> list[str]:
        """A file may be named from the page's folder, its plugin's or the site's."""
        ids = [] if path.startswith("/") else [paths.join(page, path)]
        if located := self._locate(page):
            plugin, version = located.plugin, located.version
            trees = [plugin.tree(version, locale) for locale in {located.locale: 0, "": 0}]
            if located.locale:  # a page that is not translated is found in the original
                ids.append(trees[1].id(paths.join(located.path, path)))
            ids += [tree.id(path) for tree in trees if not path.startswith(".")]
        return ids + [self.home.id(path.removeprefix("@site"))] * (not path.startswith("."))

    def _prefix(self, id: str) -> str:
        """The locale with which a page's URL starts."""
        locale = located.locale if (located := self._locate(id)) else ""
        return "" if locale == self._default_locale else locale

    def _from_root(self, page: str, url: str) -> str:
        base = posixpath.join(self._base, self._prefix(page), "")
        return url if f"{url}/".startswith(base) else base + url[1:]


def _doc_path(plugin: Plugin, path: str) -> str:
    keeps_numbers = plugin.options.get("numberPrefixParser") is False
    return paths.stem(path) if keeps_numbers else _NUMBER_PREFIX.sub("", paths.stem(path))


def _doc_ids(sidebars: Any) -> Iterator[str]:
    """`customProps` may hold any list of strings."""
    custom = {
        id(v)
        for k, props in pairs_under(sidebars)
        if k in ("customProps", "keywords")
        for _, v in pairs_under(props)
    }
    for key, item in pairs_under(sidebars):
        if isinstance(item, dict) and item.get("type") in ("doc", "ref"):
            key, item = "", item.get("id")
        if not key and isinstance(item, str) and id(item) not in custom:
            yield item
