"""Writes run on threads of their own, so that those waiting for a lock keep no query waiting."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_THREADS = 16
_limiter: RunVar[CapacityLimiter] = RunVar("write_limiter")


async def run_write(write: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    if _limiter.get(None) is None:
        _limiter.set(CapacityLimiter(_THREADS))
    return await to_thread.run_sync(write, *arguments, limiter=_limiter.get())
