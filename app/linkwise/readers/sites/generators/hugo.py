"""Hugo."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from linkwise.readers.formats import MARKDOWN
from linkwise.readers.pages.front_matter import listed
from linkwise.readers.pages.heading_ids import HeadingIds, with_dashes
from linkwise.readers.pages.markdown import Rewrite, blocks, inlines, templates
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import read_settings, read_text, table, text_of
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.navigation import Entry, strings_under, url_entry
from linkwise.readers.sites.permalinks import date_parts, fill
from linkwise.readers.sites.publishing.hugo import Content, HugoRules, lowered
from linkwise.readers.sites.publishing.inheritance import merged
from linkwise.readers.sites.publishing.patterns import rules_in
from linkwise.readers.sites.resolution import Leads, Resolution
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_FORMATS = ("toml", "yaml", "yml", "json")
_SETTINGS = (
    "config",
    "hugo",
    "cascade",
    "frontmatter",
    "languages",
    "markup",
    "module",
    "permalinks",
    "taxonomies",
)
_SHORTCODE = re.compile(r"\{\{[<%]-?\s*+(\w[\w/-]*+)")
_PLAIN_SHORTCODES = {"ref", "relref", "figure", "highlight", "param", "vimeo", "youtube"}
_COMPUTED_ID = re.compile(r"""\b(?:id|name)=["']?([\w-]*)\{\{""")
_BRINGS_CONTENT = re.compile(r"(?m)^ *#+ |[rR]eadFile|\.Content\b|\.Render(?!String)|\btemplate ")
_PARTIAL = re.compile(r"""\bpartial(?:Cached)? +["`]?([\w./-]*)""")
_NOT_CONTENT = ("layouts", "themes", "archetypes", "resources", "assets", "static", "_vendor")
_GENERATED = re.compile(
    r"(?:^|/)(?:(?:index|sitemap|feed)\.(?:xml|json)|404\.html|(?:robots|llms[\w-]*)\.txt|page/\d+/?)$"
)
_FINDS_FILES = re.compile(r"GetPage|\.md\b|\b(?:rel)?[rR]ef\b|[rR]esources\.Get|partial")


class Hugo(Site):
    label = "Hugo"
    markers = tuple(
        f"{folder}{name}.{format}"
        for folder in ("", "config/_default/")
        for name in ("hugo", "config")
        for format in _FORMATS
    )
    has_own_urls = True
    made_ids = r"TableOfContents|hl-\d+-\d+"
    usual_link = Reference("/page.md", "", role="ref")

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        """Many programs have a `config.toml`. Zola's says `base_url`."""
        files = [folder / name for name in cls.markers if (folder / name).is_file()]
        return any(
            file.stem == "hugo"
            or ((folder / "content").is_dir() and "baseurl" in read_text(file).lower())
            for file in files
        )

    def configure(self) -> None:
        self._settings = settings = self._read_config()
        content = self.place(text_of(settings, "contentdir", "content"))
        self.content = content if content.folder.is_dir() else self.home
        self.output = [*map(self.place, (text_of(settings, "publishdir", "public"), *_NOT_CONTENT))]
        self.templates = [*map(self.place, ("layouts", "themes", "_vendor"))]
        self._read_static()
        self.base_url = text_of(settings, "baseurl")
        self._base_path = posixpath.join("/", re.sub(r"^\w*:?//[^/]*", "", self.base_url), "")
        self.heading_ids = _heading_ids(table(settings, "markup", "goldmark"))
        self._default = text_of(settings, "defaultcontentlanguage", "en").lower()
        self._trees = {self._default: self.content}
        for language in table(settings, "languages"):
            own = text_of(table(settings, "languages", language), "contentdir")
            self._trees[language] = self.place(own) if own else self.content
        if not self._trees[self._default].is_read_whole or self.content.folder.name != "content":
            self.content = self._trees[self._default]
        self._rules = HugoRules(settings, self._trees, self.place)
        dates = (re.escape(key) for keys in self._rules.date_keys.values() for key in keys)
        self.keys = ("url", "slug", "draft", "date", "headless", "_?build", "cascade", *dates)
        self._sections: set[str] = set()
        self._id_starts, self._templates_of = (
            cache(self._find_id_starts),
            cache(self._find_templates),
        )
        self._hooks = {kind: self._has_hook(kind) for kind in ("link", "image")}
        self.trees = [*self._trees.values()]

    def _read_static(self) -> None:
        """A theme that is not in the project is a module, which may bring any file or hook."""
        settings, names = self._settings, listed(self._settings.get("theme"))
        themes = [self.place(text_of(settings, "themesdir", "themes"), name) for name in names]
        self.templates += [self.place(str(theme.folder), "layouts") for theme in themes]
        module = table(settings, "module")
        self._has_modules = "imports" in module or not all(t.folder.is_dir() for t in themes)
        folders = [*listed(settings.get("staticdir")), "static", "assets"]
        folders += [f"{theme.folder}/{name}" for theme in themes for name in ("static", "assets")]
        self.static = [*map(self.place, folders)]
        mounts = map(table, rules_in(module.get("mounts")))
        self._mounts = [(text_of(mount, "target"), text_of(mount, "source")) for mount in mounts]

    def _has_hook(self, kind: str) -> bool:
        """Whether Markdown's links or images may name files, and not only URLs."""
        hook = table(self._settings, "markup", "goldmark", "renderhooks", kind)
        files = (f for place in self.templates for f in place.folder.rglob(f"render-{kind}.html"))
        own = [*map(read_text, files)]
        if hook.get("useembedded") == "always":
            return True
        if own or self._has_modules:
            self.surely_finds_files = False
        is_asked = hook.get("enabledefault") or hook.get("useembedded") == "fallback"
        return bool(is_asked) or len(self._trees) > 1 or any(map(_FINDS_FILES.search, own))

    def _read_config(self) -> dict[str, Any]:
        """As for production. A file in the config folder holds the setting that it is named for.

        `languages.fr.toml` holds those of one language.
        """
        settings: dict[str, Any] = lowered(read_settings(self.config_file()))
        for environment in ("_default", "production"):
            for name in _SETTINGS:
                for format in _FORMATS:
                    file = self.place(f"config/{environment}/{name}.{format}").folder
                    stated = lowered(read_settings(file))
                    is_whole = name in ("hugo", "config") or stated.keys() <= {name}
                    settings = merged(settings, stated if is_whole else {name: stated})
            for file in sorted(self.place("config", environment).folder.glob("*.*.*")):
                name, language, format = file.name.rsplit(".", 2)
                if name in ("languages", "config", "hugo") and format in _FORMATS:
                    stated = lowered(read_settings(file))
                    settings = merged(settings, {"languages": {language.lower(): stated}})
        return settings

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        return templates.shortcodes, blocks.definitions, blocks.callouts, inlines.attribute_lists

    def url(self, id: str, metadata: Metadata) -> str | None:
        if not (located := self._rules.locate(id)):
            return None
        language, path = located
        metadata, settings = lowered(metadata), self._settings
        is_prefixed = language != self._default or settings.get("defaultcontentlanguageinsubdir")
        prefix = f"{language}/" if is_prefixed else ""
        folder, name = posixpath.split(path)
        section = path.partition("/")[0] if folder else ""
        self._sections.add(self._urlize(prefix + section).strip("/"))
        if own := text_of(metadata, "url"):
            url = own.lstrip("/") if own.startswith("/") else prefix + own
            return url if paths.suffix(url) or not url else url.rstrip("/") + "/"
        if name == "_index" or path == "index":
            return self._urlize(f"{prefix}{folder}/").replace("//", "/").lstrip("/")
        if name == "index":
            folder, name = posixpath.split(folder)
        slug, title = text_of(metadata, "slug"), text_of(metadata, "title", name)
        patterns = table(settings, "permalinks") | table(settings, "permalinks", "page")
        values = dict.fromkeys(("filename", "contentbasename"), name)
        values |= dict.fromkeys(("slugorfilename", "slugorcontentbasename", "leaf"), slug or name)
        values |= {"section": section, "sections": folder, "title": title, "slug": slug or title}
        values |= date_parts(text_of(metadata, "date"))
        url = prefix + fill(text_of(patterns, section.lower(), "/:sections/:leaf"), values)
        is_ugly = True in (settings.get("uglyurls"), table(settings, "uglyurls").get(section))
        return self._urlize(url).rstrip("/") + (".html" if is_ugly else "/")

    def _urlize(self, path: str) -> str:
        url = re.sub(r"\s+", "-", re.sub(r"[^\w\s./#+~@-]", "", path.strip()))
        return url if self._settings.get("disablepathtolower") is True else _lower(url)

    def inherited(self, id: str, own: Metadata) -> Metadata:
        return self._rules.cascade(id, own)

    def is_output(self, id: str) -> bool:
        """Content may be mounted from anywhere."""
        mounts = (mount.source for mount in self._rules.mounts if mount.source is not self.home)
        return super().is_output(id) and not any(source.path(id) for source in mounts)

    def is_content(self, id: str) -> bool:
        return self._rules.locate(id) is not None

    def publishes(self, id: str, metadata: Metadata) -> bool:
        return self._rules.publishes(id, metadata)

    def generates(self, url: str) -> bool:
        lists = table(self._settings, "taxonomies").values() or ("tags", "categories")
        is_list = any(f"/{name}/" in f"/{url}/" for name in lists)
        is_list = is_list or url.strip("/") in (*self._sections, *self._trees, "")
        return is_list or bool(_GENERATED.search(url))

    def name_of(self, id: str) -> str:
        """Without its language."""
        located = self._rules.locate(id) if paths.stem(id) != id else None
        return located.path + paths.suffix(id) if located else super().name_of(id)

    def edition(self, id: str) -> str | None:
        located = self._rules.locate(id)
        return located.language if located and len(self._trees) > 1 else None

    def files_named(self, page: str, link: Reference, url: str, pages: PageList) -> list[str]:
        if link.is_raw or not self._hooks["image" if link.is_embed else "link"]:
            return []
        found, located = self.follow(page, link, pages), self._rules.locate(page)
        ids = [found.id] if found and found.leads is Leads.TO_PAGE else []
        beside = paths.join(located.path if located else "", url)
        # The translations of a page share its resources.
        ids += (tree.id(beside) for tree in self._trees.values() if paths.stem(url) == url)
        return ids + [place.id(url) for place in self.static]

    def href(self, page: str, link: Reference, url: str) -> str | None:
        """A shortcode may do anything with an address, and so may a module's hooks."""
        is_stock = link.scope == "figure" and not self._templates_of("shortcodes/figure")
        may_be_hooked = self._has_modules and not link.is_raw and not url.startswith("/")
        return None if (link.scope and not is_stock) or may_be_hooked else url

    def files_at(self, url: str, pages: PageList) -> Iterator[str]:
        """A bundle's resources are served below its page, wherever that is."""
        yield from (place.id(url) for place in self.static)
        for target, source in self._mounts:
            if f"static/{url}/".startswith(f"{target.rstrip('/')}/"):
                yield self.home.id(source + f"static/{url}"[len(target.rstrip("/")) :])
        if paths.suffix(url) in MARKDOWN:
            return
        language, _, rest = url.partition("/")
        for path in (url, rest) if language in self._trees else (url,):
            yield from (tree.id(path) for tree in self._trees.values())
        for slash in re.finditer("/", url):
            if (page := pages.served_at(url[: slash.start()])) and "index." in page:
                yield paths.join(page, url[slash.end() :])

    def may_make(self, id: str) -> bool:
        """A content adapter makes pages in its folder, and a module brings styles and scripts."""
        folders = paths.folders_above(id)
        is_adapted = any(n.endswith(".gotmpl") for f in folders for n in self.project.names_in(f))
        return is_adapted or (self._has_modules and paths.suffix(id) in (".css", ".js"))

    def navigation(self) -> Iterator[Entry]:
        files = [self.config_file(), *sorted(self.place("config/_default").folder.glob("menu*.*"))]
        for file in files:
            stated = lowered(read_settings(file))
            menus = (
                stated
                if file.name.startswith("menu")
                else [stated.get("menu"), stated.get("menus")]
            )
            for url in strings_under(menus, ["url"]):
                if url.startswith("/") and len(self._trees) == 1:
                    yield url_entry(
                        file, url, "/" if url.startswith(self._base_path) else self._base_path
                    )
            for name in strings_under(menus, ["pageref"]):
                yield Entry(file, name, Reference("/" + name.lstrip("/"), "", role="ref"))

    def adds_ids(self, id: str, source: str, fragment: str = "") -> bool:
        names = set(_SHORTCODE.findall(source)) - _PLAIN_SHORTCODES
        return any(fragment.startswith(start) for name in names for start in self._id_starts(name))

    def _find_id_starts(self, shortcode: str) -> set[str]:
        """How the ids begin that it may write. One with no template here may write anything."""
        starts, seen, names = set[str](), set[str](), [f"shortcodes/{shortcode}"]
        while names:
            files = self._templates_of(names.pop())
            text = "".join(map(read_text, files))
            if not files or _BRINGS_CONTENT.search(text):
                return {""}
            starts.update(_COMPUTED_ID.findall(text))
            partials = {f"partials/{name.removesuffix('.html')}" for name in _PARTIAL.findall(text)}
            names += partials - seen
            seen |= partials
        return starts

    def _find_templates(self, name: str) -> list[Path]:
        pattern = f"*{name}.*"
        return [file for place in self.templates for file in place.folder.rglob(pattern)]

    def follow(self, page: str, reference: Reference, pages: PageList) -> Resolution | None:
        """A `ref` names a file beside the page, or from the root, or anywhere, in one language."""
        is_menu = paths.stem(page) == page
        located = Content(self._default, "_index") if is_menu else self._rules.locate(page)
        path, fragment = paths.split(reference, self.heading_ids.slug)
        is_ref = reference.role == "ref"
        is_hooked = self._hooks["link"] and not (
            reference.is_wikilink or paths.EXTERNAL.match(path)
        )
        if not (is_ref or is_hooked) or not located or not path:
            return None
        language = (is_ref and reference.scope.lower()) or located[0]
        tree, name = self._trees.get(language, self.content), paths.stem(path.rstrip("/") or "/")
        places = [paths.join(located[1], name), paths.join("", name)]
        if located[1].endswith("/index"):  # a bundle's neighbours stand beside its folder
            places.append(paths.join(posixpath.dirname(located[1]), name))
        endings = [f"{i}{tag}" for tag in (f".{language}", "") for i in ("", "/_index", "/index")]
        ids = (
            tree.id(f"{place}{ending}{extension}")
            for place in places
            for ending in endings
            for extension in (".md", ".html", ".markdown")
        )
        found = pages.first(ids)
        if not found and not is_ref:
            return None
        if not found and not name.startswith("."):
            anywhere = (id for e in endings for id in pages.ending_in(f"{name.strip('/')}{e}.md"))
            found = next(filter(tree.path, anywhere), None)
        if found:
            return Resolution(Leads.TO_PAGE, found, fragment)
        if self.generates(self._urlize(name.strip("/"))):
            return Resolution(Leads.TO_GENERATED)
        return Resolution(Leads.NOWHERE, tree.id(places[0] + ".md"), fragment)


def _lower(text: str) -> str:
    """As Go does it, a letter for a letter. Python gives İ a combining dot, and a last Σ a ς."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()


def _heading_ids(goldmark: dict[str, Any]) -> HeadingIds:
    parser, extensions = table(goldmark, "parser"), table(goldmark, "extensions")
    kind = text_of(parser, "autoidtype") or text_of(parser, "autoheadingidtype")

    def slug(title: str) -> str:
        if kind == "blackfriday":
            return "-".join(re.findall(r"[^\W_]+", _lower(title))) or "heading"
        if kind == "github-ascii":
            title = unicodedata.normalize("NFD", title).encode("ascii", "ignore").decode()
        return re.sub(r"[^\w -]", "", _lower(title)).replace(" ", "-") or "heading"

    is_plain = extensions.get("typographer") is False or table(extensions, "typographer").get(
        "disable"
    )
    return HeadingIds(slug, typeset=str if is_plain else with_dashes, sees_pictures=True)
