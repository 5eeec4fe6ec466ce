"""What is known of a site's plugins that may make pages, none of which is ever run."""

import posixpath
import re

ANYTHING = "anything-at-all"
"""Stands for the text of a script that cannot be read, and so may name any page."""

_WORD = re.compile(r"[\w-]+")
_COMMON_NAMES = {"..", "docs", "src", "content", "pages", "index"}


class PagePlugins:
    """The words in such plugins' options and scripts, which hint at the pages that they make."""

    def __init__(self) -> None:
        self.are_used = False
        self._words: set[str] = set()

    def add(self, *texts: str) -> None:
        self.are_used = True
        self._words.update(word for text in texts for word in _WORD.findall(text.lower()))

    def name(self, path: str) -> bool:
        """Whether one of them names the file, or a folder above it."""
        names = set(posixpath.splitext(path)[0].lower().split("/")) - _COMMON_NAMES
        return bool(self._words & {*names, ANYTHING})
