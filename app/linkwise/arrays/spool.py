"""Arrays that are built a block at a time. In a job, large ones go to disk and are mapped back."""

import ctypes
import mmap
import resource
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from linkwise.arrays import Array

_MOST_IN_MEMORY = 16 << 20
_SMALL_JOB = 512 << 20  # bytes, at its peak so far. Until then, the disk would only slow it

_folder: Path | None = None
_mappings: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_mappings_lock = threading.Lock()
_trim_heap = getattr(ctypes.CDLL(None), "malloc_trim", None)  # glibc keeps what a stage has freed


@contextmanager
def spooling_to(folder: Path) -> Iterator[None]:
    """For the whole process. Outside it, every array stays in memory."""
    global _folder
    earlier, _folder = _folder, folder
    try:
        yield
    finally:
        _folder = earlier


def track(mapping: mmap.mmap) -> None:
    """Have `release_pages` cover a shared mapping of a file."""
    if _folder:
        with _mappings_lock:
            _mappings.add(mapping)


def release_pages() -> None:
    """Leave mapped pages to the page cache, so that a job holds only what its stage uses."""
    if not _is_large_job():
        return
    with _mappings_lock:
        for mapping in _mappings:
            mapping.madvise(mmap.MADV_DONTNEED)
    if _trim_heap:
        _trim_heap(0)


def _is_large_job() -> bool:
    unit = 1 if sys.platform == "darwin" else 1024
    return bool(_folder) and resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit > _SMALL_JOB


class Spool:
    """Takes at least one block. All have the first's type, and its shape past the first axis."""

    def __init__(self) -> None:
        self._blocks: list[Array] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None

    def append(self, block: Array) -> None:
        self._blocks.append(block)
        self._bytes += block.nbytes
        if self._bytes > _MOST_IN_MEMORY and _is_large_job():
            self._file = self._file or tempfile.TemporaryFile(dir=_folder)  # noqa: SIM115
            like = self._blocks[0][:0].copy()
            self._file.writelines(np.ascontiguousarray(b, like.dtype).data for b in self._blocks)
            self._blocks = [like]

    def finish(self) -> Array:
        first = self._blocks[0]
        if self._file is None:
            if len(self._blocks) == 1:
                return np.ascontiguousarray(first)
            return np.concatenate(self._blocks, dtype=first.dtype)
        with self._file:
            self._file.flush()
            track(mapping := mmap.mmap(self._file.fileno(), 0))
        release_pages()
        return np.frombuffer(mapping, first.dtype).reshape(-1, *first.shape[1:])


def spooled(blocks: Iterable[Array]) -> Array:
    """`np.concatenate`, without holding the blocks."""
    return spooled_each([block] for block in blocks)[0]


def spooled_each(blocks: Iterable[Sequence[Array]]) -> list[Array]:
    """Each block has a part of several arrays."""
    spools: list[Spool] = []
    for parts in blocks:
        spools = spools or [Spool() for _ in parts]
        for spool, part in zip(spools, parts, strict=True):
            spool.append(part)
    return [spool.finish() for spool in spools]
