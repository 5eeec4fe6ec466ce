"""The files around a site's pages, and how far its config and includes may reach among them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from linkwise.errors import InvalidInputError
from linkwise.readers.sites.bounds import SEAL, bounded, is_top
from linkwise.readers.sites.config import read_text, table
from linkwise.readers.sites.scripts import is_computed, read_script

_PROJECT_FILES = (".git", SEAL, "pyproject.toml", "setup.py", "Cargo.toml")


class Project:
    """Reads the files that a site draws on, and remembers which those were."""

    def __init__(self, home: Path, root: Path) -> None:
        self._home, self._root = home, root
        self.names_in = cache(self._names_in)
        self.scripts: set[Path] = set()
        """The files that the config has drawn on."""
        self.inclusions: set[Path] = set()
        """The files that the pages read so far include."""

    def script(self, file: Path) -> dict[str, Any]:
        """The settings of a config in JavaScript or TypeScript."""
        settings = read_script(file, self.may_read)
        return {"...": settings} if is_computed(settings) else table(settings)

    def included(self, file: Path) -> str:
        """The text of a visible file of this project, and of no other: a page would publish it."""
        with suppress(InvalidInputError, OSError):
            if (parts := self._within(file)) and not any(part[0] == "." for part in parts):
                self.inclusions.add(file.resolve())
                return read_text(file)
        return ""

    def is_included(self, id: str) -> bool:
        """Whether a file is shown within other pages, from where its links then start."""
        return bool(self.inclusions) and (self._root / id).resolve() in self.inclusions

    def may_read(self, file: Path) -> bool:
        """Whether a config may draw on a file."""
        self.scripts.add(file)
        return bool(self._within(file))

    def _within(self, file: Path) -> Sequence[str]:
        home = self._home
        tops = (top for top in home.parents[:2] if any((top / n).exists() for n in _PROJECT_FILES))
        with suppress(OSError, ValueError, RuntimeError):
            project = home if is_top(home) else next(tops, home)
            return bounded(file, self._root).resolve().relative_to(project).parts
        return ()

    def _names_in(self, folder: str) -> list[str]:
        """What a folder holds. It is named as a page is, from the folder that is read."""
        with suppress(OSError, ValueError):
            return os.listdir(bounded(self._root / os.path.normpath(folder), self._root))  # noqa: PTH208
        return []
