"""Tell that nobody has written to an SQLite database, in a tenth of the time that asking it takes.

Every writer changes a small file beside the database, before its transaction and again after it.
"""

import os
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

_WRITING = bytes(8)
_TRUSTED_SECONDS = 0.05  # for the changes that leave no mark: another program's, and a key's expiry


class WriteMark:
    def __init__(self, database: Path) -> None:
        self._path = os.fsencode(f"{database.resolve()}-mark")
        self._kept: tuple[bytes, float, dict[Hashable, Any]] = (_WRITING, 0, {})

    def begin(self) -> None:
        """Call it with the write lock held. If the writer dies, readers keep nothing meanwhile."""
        self._write(_WRITING)

    def end(self) -> None:
        with suppress(OSError):
            self._write(os.urandom(len(_WRITING)))

    def remembered(self, key: Hashable, read: Callable[[], T]) -> T:
        """What `read` returns, or returned a moment ago if there has been no write since."""
        mark, now = self._read(), time.monotonic()
        if mark == _WRITING:
            return read()
        kept_mark, until, kept = self._kept
        if mark != kept_mark or now > until:
            self._kept = mark, now + _TRUSTED_SECONDS, (kept := {})
        if (found := kept.get(key)) is None:
            found = kept[key] = read()
        return found

    def _read(self) -> bytes:
        try:
            descriptor = os.open(self._path, os.O_RDONLY)
        except OSError:
            return _WRITING
        try:
            return os.read(descriptor, len(_WRITING)) or _WRITING
        finally:
            os.close(descriptor)

    def _write(self, mark: bytes) -> None:
        descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o666)
        try:
            os.write(descriptor, mark)
        finally:
            os.close(descriptor)
