"""Which content files Hugo mounts and renders, and what cascades down to them."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any, NamedTuple

from linkwise.readers.formats import PRINTED
from linkwise.readers.pages.front_matter import listed
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import table, text_of
from linkwise.readers.sites.place import Place
from linkwise.readers.sites.publishing.dates import moment, time_zone
from linkwise.readers.sites.publishing.inheritance import front_matter_above, merged
from linkwise.readers.sites.publishing.patterns import (
    Matcher,
    any_glob,
    any_regex,
    rules_in,
    with_folders,
)
from linkwise.records import Metadata

_DATE_KEYS = {
    "publishdate": ["publishdate", "pubdate", "published", "date"],
    "expirydate": ["expirydate", "unpublishdate"],
}
_ALIASES = {"publishdate": ["pubdate", "published"], "expirydate": ["unpublishdate"]}
_CONTENT = (".md", ".markdown", ".html", ".htm", ".rst")
_ATTACHMENTS = (*PRINTED, ".txt")


def lowered(value: Any) -> Any:
    """Hugo's keys ignore case."""
    if isinstance(value, dict):
        return {key.lower(): lowered(item) for key, item in value.items()}
    return [*map(lowered, value)] if isinstance(value, list) else value


class Mount(NamedTuple):
    """A folder or a file of the project, placed in a language's content."""

    source: Place
    target: str
    language: str
    admits: Matcher


class Content(NamedTuple):
    """A file as Hugo sees it."""

    language: str
    path: str
    """In that language's content, without a page's extension or its language."""


class HugoRules:
    def __init__(
        self, settings: dict[str, Any], trees: Mapping[str, Place], place: Callable[[str], Place]
    ) -> None:
        """`trees` has each language's content folder, the default language's first."""
        self._settings, self._languages = settings, list(trees)
        self.mounts = list(self._stated_mounts(place)) or [
            Mount(tree, "", language, lambda _: True) for language, tree in trees.items()
        ]
        self._is_ignored = any_regex(listed(settings.get("ignorefiles")))
        self._zone, self._now = time_zone(text_of(settings, "timezone")), datetime.now(UTC)
        self._place, self._index = place, cache(self._read_index)
        self._any_glob = cache(partial(any_glob, braces=True))
        stated = table(settings, "frontmatter")
        self.date_keys = {name: _date_keys(name, stated.get(name)) for name in _DATE_KEYS}

    def locate(self, id: str) -> Content | None:
        if not (found := self._mounted(id)):
            return None
        mount, within = min(found, key=lambda each: (not each[0].admits(each[1]), len(each[1])))
        name, tag = posixpath.splitext(paths.stem(posixpath.join(mount.target, within).strip("/")))
        is_tagged = tag[1:].lower() in self._languages
        return Content(tag[1:].lower(), name) if is_tagged else Content(mount.language, name + tag)

    def cascade(self, id: str, own: Metadata) -> Metadata:
        """What the page's sections and the config hand down. The nearest wins."""
        content = self.locate(id)
        return self._cascade(content, own) if content else {}

    def _cascade(self, content: Content, own: Metadata) -> Metadata:
        language = table(self._settings, "languages", content.language)
        sources = [self._settings, language, *self._sections(content), own]
        values: Metadata = {}
        for source in sources:
            stated: Any = next(
                (value for key, value in source.items() if key.lower() == "cascade"), []
            )
            for each in reversed(rules_in(stated)):
                if isinstance(each, dict) and self._is_target(lowered(each), content):
                    given = {k: v for k, v in each.items() if k.lower().lstrip("_") != "target"}
                    values = merged(values, given)
        taken = {key.lower() for key in own if key != "params"}
        return {key: value for key, value in values.items() if key.lower() not in taken}

    def publishes(self, id: str, metadata: Metadata) -> bool:
        """For a file that lies in the content. `metadata` includes what cascades to it."""
        content, settings = self.locate(id), self._settings
        assert content
        mounted = [(mount, path) for mount, path in self._mounted(id) if mount.admits(path)]
        if not mounted or posixpath.basename(id).startswith("#"):
            return False
        places = [f"{mount.source.folder.as_posix()}/{path}".rstrip("/") for mount, path in mounted]
        if any(map(self._is_ignored, with_folders(places[0]))):
            return False
        is_off = table(settings, "languages", content.language).get("disabled")
        if is_off or content.language in map(str.lower, listed(settings.get("disablelanguages"))):
            return False
        bundle = self._bundle(content)
        if paths.suffix(id) in _ATTACHMENTS:
            own = lowered(bundle or {})
            is_held = _build(own).get("publishresources") is False
            return self._is_due(own) and not is_held and not _is_true(own.get("headless"))
        own = lowered(metadata)
        is_rendered = str(_build(own).get("render")).lower() not in ("never", "link", "false")
        is_disabled = self._kind(content) in map(str.lower, listed(settings.get("disablekinds")))
        is_hidden = _is_true(own.get("headless")) or is_disabled or bundle is not None
        return is_rendered and not is_hidden and self._is_due(own, content.path)

    def _is_due(self, page: Metadata, path: str = "") -> bool:
        """Neither a draft, nor for the future, nor expired."""
        name = posixpath.basename(path.removesuffix("/index"))
        values, settings = page | {":filename": name[:10]}, self._settings
        start, end = (
            next(filter(None, (moment(values.get(key), self._zone) for key in keys)), None)
            for keys in self.date_keys.values()
        )
        return not (
            (_is_true(page.get("draft")) and not settings.get("builddrafts"))
            or (start and start > self._now and not settings.get("buildfuture"))
            or (end and end < self._now and not settings.get("buildexpired"))
        )

    def _mounted(self, id: str) -> list[tuple[Mount, str]]:
        found = ((mount, mount.source.path(id + "/")) for mount in self.mounts)
        return [(mount, path.rstrip("/")) for mount, path in found if path is not None]

    def _folders(self, content: Content) -> list[str]:
        """Those above a file, from the top. An index's own folder is not among them."""
        folders = ["", *with_folders(content.path)[:-1]]
        return folders[:-1] if posixpath.basename(content.path) == "_index" else folders

    def _sections(self, content: Content) -> Iterator[Metadata]:
        for folder in self._folders(content):
            yield self._index(content.language, folder, "_index") or {}

    def _bundle(self, content: Content) -> Metadata | None:
        """The front matter of the page that this file is a resource of."""
        folders = self._folders(content)[1:]
        for folder in folders[:-1] if posixpath.basename(content.path) == "index" else folders:
            for language in dict.fromkeys([content.language, *self._languages]):
                if (found := self._index(language, folder, "index")) is not None:
                    return self._cascade(Content(language, f"{folder}/index"), found) | found
        return None

    def _read_index(self, language: str, folder: str, name: str) -> Metadata | None:
        for mount in self.mounts:
            if not f"{folder}/".startswith(f"{mount.target}/".lstrip("/")):
                continue
            start = mount.source.folder / folder.removeprefix(mount.target).lstrip("/") / name
            for tag in (f".{language}", *[""] * (mount.language == language)):
                for extension in _CONTENT:
                    if (file := self._place(f"{start}{tag}{extension}").folder).is_file():
                        return front_matter_above(file)
        return None

    def _kind(self, content: Content) -> str:
        folder, name = posixpath.split(content.path)
        if name != "_index" and content.path != "index":
            return "page"
        lists = table(self._settings, "taxonomies").values() or ("tags", "categories")
        if folder.partition("/")[0] in lists:
            return "term" if "/" in folder else "taxonomy"
        return "section" if folder else "home"

    def _is_target(self, cascade: Metadata, content: Content) -> bool:
        target = table(cascade, "target") or table(cascade, "_target")
        folder, name = posixpath.split(content.path.lower())
        path = folder if name in ("index", "_index") else posixpath.join(folder, name)
        facts = {"path": "/" + path.replace(" ", "-"), "kind": self._kind(content)}
        facts |= {"lang": content.language, "environment": "production"}
        globs = {key: listed(target.get(key)) for key in facts}
        globs["lang"] += listed(table(target, "sites", "matrix").get("languages"))
        globs["path"] = [glob.removesuffix(".md") for glob in globs["path"]]
        globs["path"] += ["/" + glob for glob in globs["path"]]
        return all(
            not globs[key] or self._any_glob(tuple(map(str.lower, globs[key])))(fact)
            for key, fact in facts.items()
        )

    def _stated_mounts(self, place: Callable[[str], Place]) -> Iterator[Mount]:
        """A project that mounts any content has only that."""
        stated = table(self._settings, "module").get("mounts")
        for mount in map(table, rules_in(stated)):
            top, _, target = text_of(mount, "target").strip("/").partition("/")
            source = place(text_of(mount, "source"))
            if top == "content" and source.folder.exists():
                matrix = listed(table(mount, "sites", "matrix").get("languages"))
                named = (text_of(mount, "lang").lower(), *matrix, self._languages[0])
                language = next(name for name in named if name in self._languages)
                yield Mount(source, target, language, _filter(mount))


def _filter(mount: dict[str, Any]) -> Matcher:
    files = listed(mount.get("files"))
    out = listed(mount.get("excludefiles")) + [glob[2:] for glob in files if glob[:2] == "! "]
    only = listed(mount.get("includefiles")) + [glob for glob in files if glob[:2] != "! "]
    is_out, is_in = (
        any_glob((glob.lower().lstrip("/") for glob in globs), braces=True) for globs in (out, only)
    )
    return lambda path: (
        not any(map(is_out, with_folders(path.lower()))) and (not only or is_in(path.lower()))
    )


def _date_keys(name: str, stated: Any) -> list[str]:
    keys: list[str] = []
    for key in map(str.lower, listed(stated) or [":default"]):
        keys += _DATE_KEYS[name] if key == ":default" else [key, *_ALIASES.get(key, ())]
    return keys


def _build(page: Metadata) -> dict[str, Any]:
    return table(page, "build") or table(page, "_build")


def _is_true(value: Any) -> bool:
    return str(value).lower() in ("true", "1", "t", "yes", "on")
