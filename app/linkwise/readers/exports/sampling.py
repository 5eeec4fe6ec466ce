"""An export has no config file, so it is known by its first few pages."""

import os
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

_DEEPEST = 4
_FOLDERS = 10
_ENTRIES = 200
_FILES = 10


def topmost(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Some files of those kinds from the first level that has any."""
    level = [folder]
    for _ in range(_DEEPEST):
        entries: list[os.DirEntry[str]] = []
        for each in level[:_FOLDERS]:
            with suppress(OSError), os.scandir(each) as listed:
                entries += (
                    e for e in islice(listed, _ENTRIES) if not e.name.startswith((".", "__"))
                )
        entries.sort(key=lambda entry: entry.path)
        files = [Path(entry) for entry in entries if entry.is_file(follow_symlinks=False)]
        if found := [file for file in files if file.suffix.lower() in suffixes]:
            return found[:_FILES]
        level = [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
    return []
