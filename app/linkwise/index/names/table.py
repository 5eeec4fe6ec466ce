"""Find a fixed set of names in a stream."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Ints, Mask, prefixed, section
from linkwise.index.names.sources import HEAD, LONGEST, Names
from linkwise.index.names.stream import Stream

_SLOTS_PER_NAME = 12
_SHORT = np.arange(1, HEAD + 1)
_LONG = np.arange(HEAD + 1, LONGEST + 1)


class Occurrences(NamedTuple):
    starts: Ints
    ends: Ints
    """In symbols."""
    entries: Ints
    """The first of the table's entries with that key."""


@dataclass(frozen=True)
class NameTable:
    names: Names
    """Sorted by key; the entries of one key by how likely they are meant."""
    sieve: Mask
    """By the top bits of a key: whether it can be a name or the head of one."""

    @classmethod
    def of(cls, names: Names) -> Self:
        names = names[np.lexsort((names.targets, names.kinds, -names.links, names.keys))]
        sieve = np.zeros(1 << (_SLOTS_PER_NAME * len(names) + 4096).bit_length(), bool)
        table = cls(names, sieve)
        sieve[table._slots(names.keys)] = sieve[table._slots(names.heads)] = True
        return table

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(Names(**section("names", arrays)), arrays["sieve"])

    def export(self) -> dict[str, Array]:
        return {"sieve": self.sieve, **prefixed("names", self.names.export())}

    def find(self, stream: Stream) -> Occurrences:
        short = self._sift(stream, np.arange(len(stream)), _SHORT)
        long = self._sift(stream, short[0][short[1] - short[0] == HEAD], _LONG)
        starts, ends, keys = map(np.concatenate, zip(short, long, strict=True))
        entries = self.names.keys.searchsorted(keys)
        found = ends <= stream.bounds.take(stream.sections.take(starts) + 1)
        if len(self.names):
            found &= self.names.keys.take(entries, mode="clip") == keys
        return Occurrences(starts[found], ends[found], entries[found])

    def _sift(self, stream: Stream, starts: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints]:
        keys = stream.keys(starts, starts + lengths[:, None]).ravel()
        passed = self.sieve.take(self._slots(keys)).nonzero()[0]
        which, places = np.divmod(passed, max(len(starts), 1))
        starts = starts.take(places)
        return starts, starts + lengths.take(which), keys.take(passed)

    def _slots(self, keys: Ints) -> Ints:
        slots: Ints = (keys >> np.uint64(65 - len(self.sieve).bit_length())).view(np.int64)
        return slots


def are_covered(starts: Ints, ends: Ints, size: int) -> Mask:
    """Whether each span lies inside a longer one."""
    furthest = np.zeros(size + 1, np.int64)
    np.maximum.at(furthest, starts + 1, ends)
    earlier = np.maximum.accumulate(furthest)
    return (earlier.take(starts) >= ends) | (furthest.take(starts + 1) > ends)
