"""Work on other cores, in copies of this process, which start at once and hold all that it does."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_FEWEST_PAGES = 200
"""Fewer would not earn back a fork."""
_MOST_AT_ONCE = 8


@contextmanager
def forked(work: Callable[[], Value], pages: int) -> Iterator[Callable[[], Value]]:
    """Gives a function that waits for the value. Work that fails there is done again here."""
    if _shares(pages) < 2:
        yield work
        return
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run() -> None:
        receiver.close()
        with suppress(Exception, KeyboardInterrupt):
            sender.send(work())

    def value() -> Value:
        try:
            return receiver.recv()  # type: ignore[no-any-return]
        except (EOFError, OSError):
            return work()

    process = context.Process(target=run)
    with receiver, ExitStack() as stack:
        with sender, suppress(OSError):  # no further process is allowed
            process.start()
            stack.callback(process.join)
            stack.callback(process.kill)
        yield value


def forked_map(
    work: Callable[[Item], Value], items: Sequence[Item], meanwhile: Callable[[], object] = tuple
) -> list[Value]:
    """`map` on several cores, for one item a page. This process calls `meanwhile`."""

    def share(first: int) -> list[Value]:
        return [*map(work, items[first::count])]

    count = _shares(len(items))
    with ExitStack() as stack:
        waits = [stack.enter_context(forked(partial(share, n), len(items))) for n in range(count)]
        meanwhile()
        shares = [wait() for wait in waits]
    return [shares[at % count][at // count] for at in range(len(items))]


def _shares(pages: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_AT_ONCE) if pages >= _FEWEST_PAGES and hasattr(os, "fork") else 1
