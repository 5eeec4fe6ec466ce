"""A cache that is bounded by the bytes that it holds."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from sys import getsizeof
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_ENTRY_BYTES = 200  # what the cache itself spends on one


@dataclass(slots=True)
class _Entry(Generic[Value]):
    value: Value
    size: int
    was_used: bool = False


class SizedCache(Generic[Key, Value]):
    """Drops its oldest entry, but gives a second chance to one that was used. So a read takes no
    lock, and threads may share it."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self.size = capacity, 0
        self._entries: OrderedDict[Key, _Entry[Value]] = OrderedDict()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._capacity,)

    def get(self, key: Key) -> Value | None:
        if (entry := self._entries.get(key)) is None:
            return None
        entry.was_used = True
        return entry.value

    def put(self, key: Key, value: Value, size: int) -> None:
        """`size` is of the key and the value together."""
        if size > self._capacity:
            return
        with self._lock:
            if key in self._entries:
                return
            while self.size + size > self._capacity:
                oldest, entry = self._entries.popitem(last=False)
                if entry.was_used:
                    self._entries[oldest], entry.was_used = entry, False
                else:
                    self.size -= entry.size
            self._entries[key] = _Entry(value, size)
            self.size += size


def cached_by_text(capacity: int) -> Callable[[Callable[[str], Value]], Callable[[str], Value]]:
    """Remembers a function's flat results, in at most this many bytes with their texts."""

    def decorate(compute: Callable[[str], Value]) -> Callable[[str], Value]:
        kept: SizedCache[str, Value] = SizedCache(capacity)

        @wraps(compute)
        def cached(text: str) -> Value:
            if (value := kept.get(text)) is None:
                value = compute(text)
                kept.put(text, value, getsizeof(text) + getsizeof(value) + _ENTRY_BYTES)
            return value

        return cached

    return decorate
