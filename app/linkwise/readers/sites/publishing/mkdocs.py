"""Which files MkDocs builds, with Material's `blog` and `meta` plugins and the `exclude` plugin."""

import posixpath
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from linkwise.readers.pages.front_matter import listed
from linkwise.readers.sites.config import is_off, read_settings, table, text_of
from linkwise.readers.sites.publishing.dates import moment
from linkwise.readers.sites.publishing.inheritance import merged
from linkwise.readers.sites.publishing.patterns import (
    IgnoreRules,
    any_glob,
    any_regex,
    rules_in,
    with_folders,
)
from linkwise.records import Metadata


class MkDocsRules:
    """What MkDocs's settings say of each file, by its path in `docs_dir`, which `file` finds."""

    def __init__(self, settings: dict[str, Any], file: Callable[[str], Path]) -> None:
        self._settings = settings
        self._excluded = IgnoreRules("/templates/\n" + text_of(settings, "exclude_docs"))
        self._drafts = IgnoreRules(text_of(settings, "draft_docs"))
        plugin = next(self._plugins("exclude"), {})
        self._by_glob = any_glob(listed(plugin.get("glob")), star_is_deep=True)
        self._by_regex = any_regex(f"^(?:{regex})" for regex in listed(plugin.get("regex")))
        self.blogs = [blog for blog in self._plugins("blog") if blog.get("draft") is not True]
        self._meta = [text_of(meta, "meta_file", ".meta.yml") for meta in self._plugins("meta")]
        self._read = cache(lambda path: read_settings(file(path)))

    def defaults(self, path: str) -> Metadata:
        values: Metadata = {}
        for name in self._meta:
            for folder in ("", *with_folders(path)[:-1]):
                values = merged(values, self._read(posixpath.join(folder, name)))
        return values

    def publishes(self, path: str, metadata: Metadata) -> bool:
        tests = self._excluded.ignores, self._drafts.ignores, self._by_glob, self._by_regex
        is_draft = any(_is_draft_post(blog, path, metadata) for blog in self.blogs)
        return not is_draft and not any(test(path) for test in tests)

    def _plugins(self, name: str) -> Iterator[dict[str, Any]]:
        """The options of each instance that is on."""
        stated = self._settings.get("plugins")
        for entry in rules_in(stated):
            for key, options in table([entry]).items():
                if key in (name, f"material/{name}") and not is_off(table(options).get("enabled")):
                    yield table(options)


def _is_draft_post(blog: dict[str, Any], path: str, metadata: Metadata) -> bool:
    folder = text_of(blog, "post_dir", "{blog}/posts")
    folder = folder.replace("{blog}", text_of(blog, "blog_dir", "blog"))
    if not f"/{path}".startswith(posixpath.normpath(f"/{folder}").rstrip("/") + "/"):
        return False
    if (draft := metadata.get("draft")) is not None:
        return not is_off(draft)
    date = moment(table(metadata, "date").get("created") or metadata.get("date"), UTC)
    return bool(blog.get("draft_if_future_date") and date and date > datetime.now(UTC))
