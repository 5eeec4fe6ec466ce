"""A set of rows with a value for each, in blocks of 64 rows. `rowsets.pxd` declares its layout.

A block knows its highest value, so a query can pass over the blocks that cannot reach its best
results, and still count their matches from the bits.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdlib import calloc, free, malloc
from cython.cimports.linkwise.arrays.memory import prefetch
from cython.cimports.linkwise.arrays.native import OutI32s, U64s, f32, i32, i64, u64
from cython.cimports.linkwise.index.search.rowsets import bit_count, lowest_bit

from linkwise.arrays import Ints


class RowSet:
    """Fill it by `open`ing each block that has members, and then `add`ing those in their order.

    `places` gives each block's place in `blocks`, where place 0 is empty. `span` is the number of
    blocks that the rows lie in. Whoever reads `places` keeps within that.
    """

    def __init__(self, span: i64, blocks: i64, members: i64) -> None:
        self.span, self.block_count, self.count = span, 1, 0
        self.size = 4 * span + 24 * blocks + 8 * members
        self.places = cython.cast("i32 *", calloc(span + 1, cython.sizeof("i32")))
        self.blocks = cython.cast("Block *", calloc(blocks + 1, cython.sizeof("Block")))
        self.members = cython.cast("Member *", malloc((members + 1) * cython.sizeof("Member")))
        if not (self.places and self.blocks and self.members):
            raise MemoryError

    def __dealloc__(self) -> None:
        free(self.places)
        free(self.blocks)
        free(self.members)

    def rows(self) -> Ints:
        """In no order."""
        found = np.empty(self.count, np.int32)
        out: OutI32s = found
        at: i64
        for at in range(1, self.block_count):
            place: i64 = self.blocks[at].first
            bits: u64 = self.blocks[at].bits
            while bits:
                out[place] = self.blocks[at].number << 6 | lowest_bit(bits)
                place += 1
                bits &= bits - 1
        return found

    def open(self, number: i64, bits: u64) -> i32:
        if not 0 <= number < self.span:
            raise IndexError("A row lies outside the collection")
        self.places[number] = self.block_count
        block = self.blocks + self.block_count
        block.bits, block.number, block.first = bits, number, self.count
        self.block_count += 1
        return 0

    def add(self, value: f32, tag: i32) -> None:
        block = self.blocks + self.block_count - 1
        block.most = max(block.most, value)
        self.members[self.count].value, self.members[self.count].tag = value, tag
        self.count += 1

    def find(self, row: i64) -> Any:  # a pointer, which is null if the row is no member
        if not 0 <= row >> 6 < self.span:
            return cython.NULL
        block = self.blocks + self.places[row >> 6]
        bit: u64 = cython.cast(u64, 1) << (row & 63)
        if not block.bits & bit:
            return cython.NULL
        return self.members + block.first + bit_count(block.bits & (bit - 1))


def first_from(ascending: U64s, value: u64) -> i64:
    """The place of the first that is no lower."""
    low: i64 = 0
    left: i64 = len(ascending) + 1
    while left > 1:  # with no branch to mispredict, and both of the next probes on their way
        prefetch(cython.address(ascending[low + (left >> 2)]))
        prefetch(cython.address(ascending[low + (left >> 1) + (left >> 2) - 1]))
        low += (left >> 1) * (ascending[low + (left >> 1) - 1] < value)
        left -= left >> 1
    return low
