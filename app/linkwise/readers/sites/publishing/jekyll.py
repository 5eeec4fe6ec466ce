"""Which files Jekyll reads and writes, and their front matter defaults."""

import posixpath
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from linkwise.readers.pages.front_matter import listed
from linkwise.readers.sites.config import is_off, table, text_of
from linkwise.readers.sites.publishing.dates import moment, time_zone
from linkwise.readers.sites.publishing.inheritance import merged
from linkwise.readers.sites.publishing.patterns import Matcher, any_glob, rules_in, with_folders
from linkwise.records import Metadata

POST_NAME = re.compile(r"(\d{2,4}-\d\d?-\d\d?)-(.*)\.\w+")
_IN_POSTS = re.compile(r"(?:(.*?)/)??_(posts|drafts)/(.*)")
_SPECIAL = (".", "_", "#", "~")
_OLD_TYPES = {"page": "pages", "post": "posts", "draft": "drafts"}


class Location(NamedTuple):
    """Where a file stands among the site's collections."""

    collection: str
    """`posts`, `drafts`, a collection's name, or empty for a page."""
    above: str
    """The folders above `_posts`, which are its categories."""
    within: str


class _Default(NamedTuple):
    path: str
    applies: Matcher
    type: str
    values: Metadata


class JekyllRules:
    """What Jekyll's settings say of each file, by its path within the site's source."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._zone = time_zone(text_of(settings, "timezone"))
        self._now = moment(settings.get("time"), self._zone) or datetime.now(UTC)
        self._top = (text_of(settings, "collections_dir").strip("/") + "/").lstrip("/")
        self._named = _names(settings.get("include"))
        excluded = [name for name in _names(settings.get("exclude")) if name not in self._named]
        self._is_excluded, self._is_included = _starts(excluded), _starts(self._named)
        defaults = map(self._default, rules_in(settings.get("defaults")))
        self._defaults = sorted(defaults, key=lambda each: (len(each.path), bool(each.type)))

    def locate(self, path: str) -> Location:
        if path.startswith(self._top):
            rest = path.removeprefix(self._top)
            if post := _IN_POSTS.fullmatch(rest):
                return Location(post[2], post[1] or "", post[3])
            name, _, within = rest.partition("/")
            if within and name[0] == "_" and name[1:] in table(self._settings, "collections"):
                return Location(name[1:], "", within)
        return Location("", "", path)

    def defaults(self, path: str) -> Metadata:
        """The longest scope wins, then one with a type, then the later."""
        kind, values = self.locate(path).collection or "pages", Metadata()
        for default in self._defaults:
            if default.type in ("", kind) and default.applies(path.removeprefix(self._top)):
                values = merged(values, default.values)
        return values

    def publishes(self, path: str, metadata: Metadata) -> bool:
        collection, _, within = self.locate(path)
        if not self._is_read(path):
            return False
        is_held = is_off(stated := metadata.get("published", True)) or stated is None
        if is_held and not self._is_on("unpublished"):
            return False
        if collection == "posts" and not POST_NAME.fullmatch(posixpath.basename(within)):
            return False
        if collection == "drafts" and not self._is_on("show_drafts"):
            return False
        output = table(self._settings, "collections", collection).get("output")
        if collection not in ("", "posts", "drafts") and (not output or is_off(output)):
            return False
        return not collection or self._is_on("future") or self._date(path, metadata) <= self._now

    def surplus_posts(self, published: Mapping[str, Metadata]) -> list[str]:
        """Those older than the newest `limit_posts`."""
        if type(limit := self._settings.get("limit_posts")) is not int or limit < 1:
            return []
        posts = [path for path in published if self.locate(path).collection == "posts"]
        return sorted(posts, key=lambda path: (self._date(path, published[path]), path))[:-limit]

    def _is_read(self, path: str) -> bool:
        collection, above, within = self.locate(path)
        if path in self._named:
            return True
        entries = with_folders(path)
        if collection:  # its folder is listed whole, so a folder within it may have any name
            entries = with_folders(self._top + above) if above else []
            is_odd = within.startswith(_SPECIAL) and not self._is_included(within)
            if is_odd or not self._passes(path):
                return False
        return all(map(self._passes, entries))

    def _passes(self, entry: str) -> bool:
        name = posixpath.basename(entry)
        is_odd = name.startswith(_SPECIAL) or name.endswith("~")
        return self._is_included(name) or not (is_odd or self._is_excluded(entry))

    def _date(self, path: str, metadata: Metadata) -> datetime:
        named = moment(posixpath.basename(path), self._zone)
        return moment(metadata.get("date"), self._zone) or named or self._now

    def _is_on(self, key: str) -> bool:
        return bool(self._settings.get(key)) and not is_off(self._settings[key])

    def _default(self, stated: Any) -> _Default:
        scope = table(stated, "scope")
        path, kind = text_of(scope, "path").lstrip("/"), text_of(scope, "type")
        glob = path.removeprefix(self._top)
        applies = any_glob([f"{glob}{'' if '*' in glob else '*'}", f"{glob.rstrip('/')}*/**"])
        return _Default(path, applies, _OLD_TYPES.get(kind, kind), table(stated, "values"))


def _names(setting: Any) -> list[str]:
    names = listed(setting.split(",") if isinstance(setting, str) else setting)
    return [name.lstrip("/") for name in names]


def _starts(globs: list[str]) -> Matcher:
    """Jekyll takes each as a glob, and also as the start of a path."""
    matches, starts = any_glob(globs, star_is_deep=True), tuple(filter(None, globs))
    return lambda path: matches(path) or path.startswith(starts)
