"""A folder of a site, which may lie within the folder that is read, around it or beside it."""

import os
import posixpath
import unicodedata
from pathlib import Path


class Place:
    def __init__(self, folder: Path, root: Path) -> None:
        self.folder = folder
        self._folder, self._root = _prefix(folder), _prefix(root)

    def path(self, id: str) -> str | None:
        """A page's path within this folder, if it lies there."""
        whole = self._root + id
        return whole[len(self._folder) :] if whole.startswith(self._folder) else None

    def id(self, path: str) -> str:
        """It starts with `..` for a file that lies outside the folder that is read."""
        whole = posixpath.normpath(self._folder + path.lstrip("/"))
        if whole.startswith(self._root):
            return whole[len(self._root) :]
        return posixpath.relpath(whole, self._root)

    @property
    def holds_root(self) -> bool:
        return self._root.startswith(self._folder)

    @property
    def is_read_whole(self) -> bool:
        return self._folder.startswith(self._root)


def _prefix(folder: Path) -> str:
    return unicodedata.normalize("NFC", Path(os.path.normpath(folder)).as_posix()).rstrip("/") + "/"
