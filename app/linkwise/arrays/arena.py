"""Small arrays of zeros for the length of one query, cut from a shared block.

NumPy takes about a microsecond to make an array and hand it to a kernel, and a query needs dozens.
A block is freed with the last of its arrays, so nothing that is kept for long may come from here.
"""

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import OutF32s, OutI32s, OutI64s, OutU8s, OutU64s, i64

_BLOCK_WORDS = cython.declare(i64, 1 << 14)  # of eight bytes
_MOST_WORDS = cython.declare(i64, 1 << 12)


@cython.final
@cython.cclass
class _Block:
    """The same memory, as each type."""

    u8s: OutU8s
    i32s: OutI32s
    i64s: OutI64s
    u64s: OutU64s
    f32s: OutF32s
    start: i64
    end: i64
    """Of the latest array, in words."""

    def __init__(self) -> None:
        self.i64s = memory = np.zeros(_BLOCK_WORDS, np.int64)
        self.u8s, self.i32s = memory.view(np.uint8), memory.view(np.int32)
        self.u64s, self.f32s = memory.view(np.uint64), memory.view(np.float32)


_current = cython.declare(_Block, _Block())


@cython.cfunc
def _reserve(words: i64) -> _Block | None:
    """None if NumPy should make the array. No other thread runs before the caller has cut it."""
    global _current
    if not 0 <= words <= _MOST_WORDS:
        return None
    if _current.end + words > _BLOCK_WORDS:
        _current = _Block()
    block: _Block = _current
    block.start, block.end = block.end, block.end + words
    return block


def zero_u8s(count: i64) -> OutU8s:
    if (block := _reserve((count + 7) >> 3)) is None:
        return np.zeros(count, np.uint8)
    return block.u8s[8 * block.start : 8 * block.start + count]


def zero_i32s(count: i64) -> OutI32s:
    if (block := _reserve((count + 1) >> 1)) is None:
        return np.zeros(count, np.int32)
    return block.i32s[2 * block.start : 2 * block.start + count]


def zero_i64s(count: i64) -> OutI64s:
    if (block := _reserve(count)) is None:
        return np.zeros(count, np.int64)
    return block.i64s[block.start : block.end]


def zero_u64s(count: i64) -> OutU64s:
    if (block := _reserve(count)) is None:
        return np.zeros(count, np.uint64)
    return block.u64s[block.start : block.end]


def zero_f32s(count: i64) -> OutF32s:
    if (block := _reserve((count + 1) >> 1)) is None:
        return np.zeros(count, np.float32)
    return block.f32s[2 * block.start : 2 * block.start + count]
