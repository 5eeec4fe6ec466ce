"""The names that one segment's documents hold: found by their keys, or by what they name."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cython
import numpy as np
from cython.cimports.linkwise.arrays.arena import zero_i32s
from cython.cimports.linkwise.arrays.memory import prefetch
from cython.cimports.linkwise.arrays.native import (
    I8s,
    I32s,
    I64s,
    OutI32s,
    OutI64s,
    OutU8s,
    U8s,
    U64s,
    i32,
    i64,
)

from linkwise.arrays import Array, Arrays, Ints, Mask, prefixed, section
from linkwise.index.names.sources import NameKind, Names
from linkwise.index.names.stream import Stream, sieve_of

_MOST_MATCHES = cython.declare(i64, 20_000)
_MOST_TARGETS = cython.declare(i64, 32)
_COLUMNS = ("sieve", "named", "by_named")


@dataclass(frozen=True)
class NameTable:
    names: Names
    """Sorted by key; the entries of one key by how likely they are meant."""
    sieve: Ints
    """As `Stream.find` takes it."""
    named: Ints
    by_named: Ints
    """The documents that the entries named when the table was built, ascending; and the entries,
    a document's headings last."""

    @classmethod
    def of(cls, names: Names, resolved: Ints | None = None) -> Self:
        names = names[np.lexsort((names.targets, names.kinds, -names.links, names.keys))]
        named = names.targets if resolved is None else resolved[names.targets]
        order = np.lexsort((names.kinds == NameKind.HEADING, named)).astype(np.int32)
        return cls(names, sieve_of(names.keys, names.heads), named[order], order)

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(Names(**section("names", arrays)), *[arrays[name] for name in _COLUMNS])

    def export(self) -> dict[str, Array]:
        columns = {name: getattr(self, name) for name in _COLUMNS}
        return columns | prefixed("names", self.names.export())

    @cached_property
    def without_stated(self) -> "NameTable":
        if np.array_equal(self.names.kinds, self.names.unstated_kinds):
            return self
        resolved = np.zeros(self.names.targets.max() + 1, np.int32)
        resolved[self.names.targets[self.by_named]] = self.named
        return self.of(self.names.without_stated(), resolved)

    def find(self, stream: Stream) -> tuple[Ints, Ints, Ints]:
        """Each place where a name stands: its start and end, and the first entry with its key."""
        return stream.find(self.names.keys, self.sieve)

    def match(
        self, stream: Stream, segment_of: Ints | None, segment: i32
    ) -> tuple[Ints, Ints, Ints]:
        """The same, once for each current entry with that key. Too many are cut short."""
        all_starts, all_ends, all_firsts = self.find(stream)
        firsts: I64s = all_firsts
        keys: U64s = self.names.keys
        holders: I32s = self.names.holders
        segments: I8s = segment_of  # type: ignore[assignment]
        most: i64 = _MOST_TARGETS
        total: i64 = 0
        at: i64
        entry: i64
        for at in range(len(firsts)):
            entry = firsts[at]
            while entry < min(firsts[at] + most, len(keys)) and keys[entry] == keys[firsts[at]]:
                entry += 1
            total += entry - firsts[at]
        if total > _MOST_MATCHES:
            most = min(most, _MOST_MATCHES // len(firsts) + 1)
        which, entries = np.empty(total, np.int64), np.empty(total, np.int64)
        out_which: OutI64s = which
        out: OutI64s = entries
        count: i64 = 0
        for at in range(len(firsts)):
            for entry in range(firsts[at], min(firsts[at] + most, len(keys))):
                if keys[entry] != keys[firsts[at]]:
                    break
                out_which[count], out[count] = at, entry
                count += segment_of is None or segments[holders[entry]] == segment
        return all_starts.take(which[:count]), all_ends.take(which[:count]), entries[:count]

    def entries_of(
        self, wanted: Ints, segment_of: Ints, segment: i32, with_headings: cython.bint
    ) -> tuple[Ints, Ints]:
        """The first current entries that name these rows, each after its row's position."""
        rows: I32s = np.ascontiguousarray(wanted, np.int32)
        named: I32s = self.named
        by_named: I32s = self.by_named
        holders: I32s = self.names.holders
        kinds: U8s = self.names.kinds
        unwanted: i32 = -1 if with_headings else NameKind.HEADING
        segments: I8s = segment_of
        # Each step is taken for all rows before the next, so that they wait for memory together.
        firsts: OutI32s = zero_i32s(len(rows))
        size: i64 = len(named)
        at: i64
        while size:
            half: i64 = (size + 1) >> 1
            for at in range(len(rows)):
                firsts[at] += half * (named[firsts[at] + half - 1] < rows[at])
            size -= half
        owners = np.empty(len(rows) * _MOST_TARGETS, np.int64)
        entries = np.empty(len(rows) * _MOST_TARGETS, np.int64)
        out_owners: OutI64s = owners
        out: OutI64s = entries
        total: i64 = 0
        place: i64
        for at in range(len(rows)):
            for place in range(firsts[at], min(firsts[at] + _MOST_TARGETS, len(named))):
                if named[place] != rows[at]:
                    break
                out_owners[total], out[total] = at, by_named[place]
                prefetch(cython.address(kinds[by_named[place]]))
                total += 1
        count: i64 = 0
        for at in range(total):
            out_owners[count], out[count] = out_owners[at], out[at]
            count += kinds[out[at]] != unwanted and segments[holders[out[at]]] == segment
        return owners[:count], entries[:count]


def are_covered(all_starts: Ints, all_ends: Ints, size: i64) -> Mask:
    """Whether each span lies inside a longer one."""
    starts: I64s = all_starts
    ends: I64s = all_ends
    furthest: OutI32s = zero_i32s(size + 1)
    earlier: OutI32s = zero_i32s(size + 1)
    at: i64
    for at in range(len(starts)):
        furthest[starts[at]] = max(furthest[starts[at]], ends[at])
    for at in range(size):
        earlier[at + 1] = max(earlier[at], furthest[at])
    covered = np.empty(len(starts), np.uint8)
    out: OutU8s = covered
    for at in range(len(starts)):
        out[at] = earlier[starts[at]] >= ends[at] or furthest[starts[at]] > ends[at]
    return covered.view(bool)
