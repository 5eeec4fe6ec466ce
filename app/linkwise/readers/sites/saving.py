"""Replace a file's bytes, and keep all else about it."""

import os
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from linkwise.errors import InvalidInputError

CHANGED = "the file has changed since it was read"
_INTERRUPTIONS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")


def save(path: Path, before: bytes, after: bytes) -> None:
    """The file keeps its mode, owner, group and extended attributes. No other file is left."""
    if not os.access(path, os.W_OK):
        raise InvalidInputError("the file is read-only")
    with _uninterrupted(), ExitStack() as stack:
        draft = None
        with suppress(OSError, AttributeError):
            draft = _nameless_twin(path, stack)
        if draft is not None:
            _write(draft, after, 0)
        if path.read_bytes() != before:
            raise InvalidInputError(CHANGED)
        if draft is None:
            _overwrite(path, before, after)
        else:
            _swap(draft, path, stack)


def _nameless_twin(path: Path, stack: ExitStack) -> int:
    """An empty file that vanishes with this process. Needs Linux, and the right to that owner."""
    draft, facts = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600), path.stat()
    stack.callback(os.close, draft)
    os.stat(f"/proc/self/fd/{draft}")  # noqa: PTH116
    os.fchown(draft, facts.st_uid, facts.st_gid)
    names = os.listxattr(path)
    for name in set(os.listxattr(draft)).difference(names):  # such as the folder's default ACL
        os.removexattr(draft, name)
    for name in names:
        os.setxattr(draft, name, os.getxattr(path, name))
    os.fchmod(draft, stat.S_IMODE(facts.st_mode))
    return draft


def _swap(draft: int, path: Path, stack: ExitStack) -> None:
    folder, name = os.open(path.parent, os.O_RDONLY), f".linkwise-{token_hex(8)}"
    stack.callback(os.close, folder)
    stack.callback(path.with_name(name).unlink, missing_ok=True)
    os.link(f"/proc/self/fd/{draft}", name, dst_dir_fd=folder)
    path.with_name(name).replace(path)


def _overwrite(path: Path, before: bytes, after: bytes) -> None:
    """In place. It grows first, so that a full disk is met while the old text is still whole."""
    with path.open("r+b", buffering=0) as file:
        try:
            _write(file.fileno(), after[len(before) :], len(before))
        except OSError:
            file.truncate(len(before))
            raise
        _write(file.fileno(), after, 0)
        file.truncate(len(after))


def _write(descriptor: int, content: bytes, offset: int) -> None:
    with open(descriptor, "wb", closefd=False) as file:
        file.seek(offset)
        file.write(content)
    os.fsync(descriptor)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A signal to stop takes effect when the block has ended."""
    held: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [
        getattr(signal, name) for name in _INTERRUPTIONS if is_main and hasattr(signal, name)
    ]
    handlers = [signal.signal(number, lambda came, _: held.append(came)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
        for number in held:
            signal.raise_signal(number)
