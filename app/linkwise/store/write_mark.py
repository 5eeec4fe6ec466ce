"""Tell that nobody has written to an SQLite database. To ask it takes a tenth of a search's time.

Every writer changes a small file beside the database, before its transaction and again after it.
"""

import os
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

_WRITING = bytes(8)
_TRUSTED_SECONDS = 0.05  # for the changes that leave no mark: another program's, and a key's expiry


class WriteMark:
    def __init__(self, database: Path) -> None:
        self._database, self._path = database, Path(f"{database.resolve()}-mark")
        self._kept: tuple[mmap | bytes, bytes, float, dict[Hashable, Any]] = b"", b"", 0, {}
        """The file, what it held, until when that is trusted, and what was read meanwhile."""

    def begin(self) -> None:
        """Call it with the write lock held. If the writer dies, readers keep nothing meanwhile."""
        self._write(_WRITING)

    def end(self) -> None:
        with suppress(OSError):
            self._write(os.urandom(len(_WRITING)))

    def remembered(self, key: Hashable, read: Callable[[], T]) -> T:
        """What `read` returns, or returned a moment ago if there has been no write since."""
        mapped, mark, until, kept = self._kept
        if mapped[:] != mark or time.monotonic() > until:
            mapped, kept = self._map(), {}
            self._kept = mapped, (mark := mapped[:]), time.monotonic() + _TRUSTED_SECONDS, kept
        if mark == _WRITING:
            return read()
        if (found := kept.get(key)) is None:
            found = kept[key] = read()
        return found

    def _map(self) -> mmap | bytes:
        try:
            with self._path.open("rb", buffering=0) as file:
                return mmap(file.fileno(), len(_WRITING), access=ACCESS_READ)
        except (OSError, ValueError):  # nobody has written one yet
            return _WRITING

    def _write(self, mark: bytes) -> None:
        descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o666)
        try:
            if not os.fstat(descriptor).st_size:
                # As SQLite does with its own files, or one `sudo` would lock the service out.
                with suppress(OSError):
                    like = self._database.stat()
                    os.fchmod(descriptor, like.st_mode & 0o777)
                    os.fchown(descriptor, -1 if os.geteuid() else like.st_uid, like.st_gid)
            os.write(descriptor, mark)
        finally:
            os.close(descriptor)
