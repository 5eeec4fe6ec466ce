"""Work on other cores, in copies of this process, which start at once and hold all that it does."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import cycle, islice
from operator import call
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_FEWEST_PAGES = 200
"""Fewer would not earn back a fork."""
_MOST_AT_ONCE = 8


@contextmanager
def forked(work: Callable[[], Value], pages: int) -> Iterator[Callable[[], Value]]:
    """Gives a function that waits for the value."""
    if _shares(pages) < 2:
        yield work
        return
    with _in_a_fork(call, [[work]]) as values:
        yield partial(next, values)


def forked_map(
    work: Callable[[Item], Value],
    items: Sequence[Item],
    meanwhile: Callable[[], object] = tuple,
    ahead: int | None = None,
) -> Iterator[Value]:
    """`map` on several cores, for one item a page. This process calls `meanwhile`.

    Each core keeps no more than `ahead` values waiting.
    """
    count, size = _shares(len(items)), ahead or len(items)
    with ExitStack() as stack:
        shares: list[Iterator[Value]] = []
        for share in (items[first::count] for first in range(count * (count > 1))):
            batches = [share[at : at + size] for at in range(0, len(share), size)]
            shares.append(stack.enter_context(_in_a_fork(work, batches)))
        meanwhile()
        yield from map(next, islice(cycle(shares), len(items))) if shares else map(work, items)


@contextmanager
def _in_a_fork(
    work: Callable[[Item], Value], batches: Sequence[Sequence[Item]]
) -> Iterator[Iterator[Value]]:
    """What fails there is done again here, with all that follows it."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run() -> None:
        receiver.close()
        gc.freeze()  # a collection would write to every page that the two share, and so copy it
        gc.set_threshold(100_000)
        with suppress(Exception, KeyboardInterrupt):
            for batch in batches:
                sender.send([*map(work, batch)])

    def values() -> Iterator[Value]:
        for batch in batches:
            try:
                done = receiver.recv()
            except (EOFError, OSError):
                done = map(work, batch)
            yield from done

    process = context.Process(target=run, daemon=True)
    with receiver, ExitStack() as stack:
        with sender, suppress(OSError):  # no further process is allowed
            process.start()
            stack.callback(process.join)
            stack.callback(process.kill)
        yield values()


def _shares(pages: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_AT_ONCE) if pages >= _FEWEST_PAGES and hasattr(os, "fork") else 1
