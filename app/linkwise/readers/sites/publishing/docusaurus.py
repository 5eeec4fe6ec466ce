"""Which Markdown the docs, blog and pages plugins of a Docusaurus config take."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from linkwise.readers.pages.front_matter import listed
from linkwise.readers.sites.config import read_text, table, text_of
from linkwise.readers.sites.place import Place
from linkwise.readers.sites.publishing.patterns import any_glob, rules_in
from linkwise.readers.sites.scripts import is_computed, unwrapped

_FOLDERS = {"docs": "docs", "blog": "blog", "pages": "src/pages"}
_ROUTES = {"docs": "docs", "blog": "blog", "pages": ""}
_PARTS = ["**/_*", "**/_*/**", "**/__tests__/**"]
_CONTENT_PLUGIN = re.compile(r"content-(docs|blog|pages)\b")
_TRANSLATION = re.compile(r"i18n/([^/]+)/docusaurus-plugin-content-([^/]+)/(.*)")
_VERSION = re.compile(r"(?:([^/]+)_)?versioned_docs/version-([^/]+)/(.*)")
CURRENT = "current"


class Plugin:
    """One instance of the plugin for docs, a blog or pages."""

    def __init__(self, kind: str, options: Any, place: Callable[[str], Place]) -> None:
        self.kind, self.is_on, self._place = kind, options is not False, place
        self.stated = unwrapped(options)
        self.options = options = table(self.stated)
        self.id = text_of(options, "id", "default")
        self.folder = place(text_of(options, "path", _FOLDERS[kind]))
        self.route = text_of(options, "routeBasePath", _ROUTES[kind]).strip("/")
        excluded = options.get("exclude")
        self._is_in = any_glob(_whole_list(options.get("include")) or ["**"], braces=True)
        is_whole = excluded == [] or bool(_whole_list(excluded))
        self._is_out = any_glob(listed(excluded) + _PARTS * (not is_whole), braces=True)
        self.prefix = "" if self.id == "default" else f"{self.id}_"
        named = read_text(place(f"{self.prefix}versions.json").folder) if kind == "docs" else ""
        older = re.findall(r'"([^"]+)"', named) * (options.get("disableVersioning") is not True)
        versions = older + [CURRENT] * (options.get("includeCurrentVersion") is not False)
        only = _whole_list(options.get("onlyIncludeVersions"))
        self.versions = [each for each in versions if not only or each in only]
        self.latest = text_of(options, "lastVersion", [*self.versions, CURRENT][0])

    def takes(self, path: str, version: str) -> bool:
        return self.is_on and version in self.versions and self._is_in(path) > self._is_out(path)

    def route_of(self, version: str) -> str:
        usual = "" if version == self.latest else "next" if version == CURRENT else version
        own = text_of(table(self.options, "versions", version), "path", usual)
        return f"{self.route}/{own.strip('/')}".strip("/")

    def tree(self, version: str, locale: str = "") -> Place:
        """The folder of a version's pages, or of their translations."""
        if locale:
            name = self.kind if self.id == "default" else f"{self.kind}-{self.id}"
            within = CURRENT if version == CURRENT else f"version-{version}"
            within = within if self.kind == "docs" else ""
            return self._place(f"i18n/{locale}/docusaurus-plugin-content-{name}/{within}")
        older = f"{self.prefix}versioned_docs/version-{version}"
        return self.folder if version == CURRENT else self._place(older)


class Located(NamedTuple):
    """A file's place among the site's plugins, languages and versions."""

    plugin: Plugin
    locale: str
    """Empty unless it is a translation."""
    version: str
    path: str


class DocusaurusRules:
    def __init__(self, settings: dict[str, Any], place: Callable[[str], Place]) -> None:
        self._home = place("")
        self.others: list[tuple[str, Any]] = []
        """The name and the options of each further plugin."""
        self.plugins = []
        for name, options in _modules(settings.get("plugins")):
            if named := _CONTENT_PLUGIN.search(name):
                self.plugins.append(Plugin(named[1], options, place))
            else:
                self.others.append((name, options))
        presets = [unwrapped(options) for _, options in _modules(settings.get("presets"))]
        for kind in _FOLDERS:
            stated = [each if is_computed(each) else table(each).get(kind) for each in presets]
            options = next((each for each in stated if each is not None), {})
            if not any((each.kind, each.id) == (kind, "default") for each in self.plugins):
                self.plugins.append(Plugin(kind, options, place))
        self.docs = min(
            self.plugins, key=lambda p: (p.kind != "docs", not p.is_on, p.id != "default")
        )
        self.locales = _whole_list(table(settings, "i18n").get("locales"))

    def locate(self, id: str) -> Located | None:
        path = self._home.path(id) or ""
        if translated := _TRANSLATION.fullmatch(path):
            locale, name, rest = translated.groups()
            kind, _, plugin = name.partition("-")
            version, _, within = rest.partition("/") if kind == "docs" else (CURRENT, "", rest)
            return self._in(kind, plugin, locale, version.removeprefix("version-"), within)
        if versioned := _VERSION.fullmatch(path):
            return self._in("docs", versioned[1], "", versioned[2], versioned[3])
        found = [
            Located(p, "", CURRENT, inner) for p in self.plugins if (inner := p.folder.path(id))
        ]
        return min(found, key=lambda f: (len(f.path), not self._takes(f)), default=None)

    def publishes(self, id: str) -> bool:
        """Of a Markdown file."""
        return not (located := self.locate(id)) or self._takes(located)

    def _takes(self, located: Located) -> bool:
        is_built = not (located.locale and self.locales) or located.locale in self.locales
        return is_built and located.plugin.takes(located.path, located.version)

    def _in(
        self, kind: str, id: str | None, locale: str, version: str, path: str
    ) -> Located | None:
        found = (each for each in self.plugins if (each.kind, each.id) == (kind, id or "default"))
        return next((Located(plugin, locale, version, path) for plugin in found), None)


def _modules(stated: Any) -> Iterator[tuple[str, Any]]:
    """Each plugin or preset of a list. One that is written in place has no name."""
    for entry in filter(None, rules_in(stated)):
        name, options, *_ = *(entry if type(entry) is list else [entry]), dict[str, Any]()
        yield (name, options) if isinstance(name, str) else ("", entry)


def _whole_list(value: Any) -> list[str]:
    """Empty if any of it is computed."""
    return value if type(value) is list and all(isinstance(each, str) for each in value) else []
