"""What a site's templates and its host add to the pages, as far as their files tell."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from linkwise.errors import InvalidInputError
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import read_text
from linkwise.readers.sites.folder import Folder

_ID = re.compile(r"""\b(?:id|name)=["']([\w.:-]+)["']""")
_TEMPLATES = (".html", ".hbs")
_REDIRECTED = {
    "_redirects": r"^[ \t]*+(/\S*+)[ \t]++(\S++)(?![ \t]++404)",
    "netlify.toml": r"""^\s*+from *= *["'](/[^"']*+).(?:\s*+to *= *.([^"']*+).)?+"""
    r"(?!\s*+status *= *404)",
    "vercel.json": r""""source": *"(/[^"]*+)",\s*+"destination": *"([^"]*+)""",
}
_PLACEHOLDER = re.compile(r"(?::[a-zA-Z]\w*|\(.*?\)|\$\d)[*+]?")


class ThemeAndHost:
    def __init__(self, folder: Folder) -> None:
        self._site, self._folder = folder.site, folder

    def redirects(self, path: str) -> bool:
        """Whether the host has a rule for a path, other than one for all that is not found."""
        for glob, to in self._rules:
            if not (fnmatchcase(path.rstrip("/"), glob) or glob == path.rstrip("/") + "/*"):
                continue
            if glob not in self._catch_alls:
                return True
            new = _PLACEHOLDER.sub(lambda _: path[len(glob) - 1 :], to)  # noqa: B023
            served = self._folder.listing.served_at(
                new.removeprefix(self._folder.resolver.base_path)
            )
            if new != to and (served or paths.EXTERNAL.match(new)):
                return True
        return False

    @cached_property
    def ids(self) -> set[str]:
        files = (file for place in self._site.templates for file in place.folder.rglob("*"))
        texts = (_text(file) for file in files if file.suffix in _TEMPLATES)
        return {id for text in texts for id in _ID.findall(text)}

    @cached_property
    def _rules(self) -> set[tuple[str, str]]:
        return set(self._stated_rules())

    @cached_property
    def _catch_alls(self) -> set[str]:
        """The patterns that cover a whole folder of pages."""
        top = self._folder.resolver.base_path
        urls = [top + url for url in self._folder.listing.urls.values()]
        globs = (glob for glob, _ in self._rules if glob.endswith("/*"))
        return {glob for glob in globs if any(url.startswith(glob[:-1]) for url in urls)}

    def _stated_rules(self) -> Iterator[tuple[str, str]]:
        for place in (self._site.home, self._site.content, *self._site.static):
            for name, pattern in _REDIRECTED.items():
                for rule, to in re.findall(pattern, _text(place.folder / name), re.MULTILINE):
                    yield _PLACEHOLDER.sub("*", rule).rstrip("/"), to


def _text(file: Path) -> str:
    with suppress(InvalidInputError, OSError):
        return read_text(file)
    return ""
