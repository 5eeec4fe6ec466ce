"""Run a heavy stage as a function over shards, on this machine or on a cluster.

A stage cuts its shards by the data alone, so every pool gives the same result. Its function must
be picklable with all that it holds, and must write to none of it.
"""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Protocol, TypeVar

log = logging.getLogger(__name__)

Shard = TypeVar("Shard")
Result = TypeVar("Result")

_MOST_THREADS = 4  # each holds a shard's working arrays


class Pool(Protocol):
    def map(
        self, work: Callable[[Shard], Result], shards: Iterable[Shard], threads: bool
    ) -> Iterator[Result]:
        """In order, holding only a few shards and results at a time."""


class LocalPool:
    """Threads, since they share a stage's arrays without a copy."""

    def map(
        self, work: Callable[[Shard], Result], shards: Iterable[Shard], threads: bool
    ) -> Iterator[Result]:
        rest = iter(shards)
        first = list(islice(rest, 2 if threads else 0))
        if len(first) < 2:
            yield from map(work, chain(first, rest))
            return
        count = min(_MOST_THREADS, os.cpu_count() or 1)
        running: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(count) as pool:
            for shard in chain(first, rest):
                running.append(pool.submit(work, shard))
                if len(running) > count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


_pool: Pool = LocalPool()


@contextmanager
def using(pool: Pool) -> Iterator[None]:
    """For the whole process, which runs one job."""
    global _pool
    earlier, _pool = _pool, pool
    try:
        yield
    finally:
        _pool = earlier


def over_shards(
    stage: str, work: Callable[[Shard], Result], shards: Iterable[Shard], *, threads: bool = True
) -> Iterator[Result]:
    """`threads=False` is for work that holds the GIL, or that uses every core by itself."""
    started = time.monotonic()
    yield from _pool.map(work, shards, threads)
    log.debug("A stage ended.", extra={"stage": stage, "seconds": time.monotonic() - started})


def slices(length: int, size: int) -> list[slice]:
    """At least one, so that even an empty input gives a result of the right shape."""
    return [slice(start, min(start + size, length)) for start in range(0, max(length, 1), size)]
