"""One field of one index of metadata, read as values rather than as keys."""

from bisect import bisect_left
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.arrays.ragged import Ragged, offsets_of
from linkwise.arrays.strings import StringIndex
from linkwise.index.filters.language import Scalar, field_key, past, sortable, value_of

_MILLISECONDS_FROM = 1e11  # as seconds, that would be in the year 5138


class Placed(NamedTuple):
    """A layer's values among those of the base."""

    numbers: Ints
    """The base's number for each, or -1."""
    new: dict[str, int]
    """Those that the base lacks, ascending, each with how many of the base's come before it."""


class FieldValues:
    """Its distinct values but null, numbered in ascending order: booleans, numbers, strings."""

    def __init__(self, keys: StringIndex, rows: Ragged, field: str) -> None:
        self._all_keys, self._rows = keys, rows
        self._prefix = prefix = field_key(field, "")
        booleans = (keys.find(prefix + sortable(value)) for value in (False, True))
        numbers, end = (bisect_left(keys, prefix + bound) for bound in ("n", past("s")))
        self._keys = np.concatenate(
            [np.array([key for key in booleans if key >= 0], np.int32), np.arange(numbers, end)],
            dtype=np.int32,
        )
        self._placed: Placed | None = None

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, number: int) -> str:
        """As `sortable` writes it."""
        return self._all_keys[self._keys.item(number)][len(self._prefix) :]

    def count(self, mask: Mask) -> Ints:
        """For each value, how many of the index's documents in `mask` hold it."""
        if not len(self):
            return np.zeros(0, np.int64)
        first, rows = self._keys[0], self._rows
        offsets = rows.offsets[first : self._keys[-1] + 2]
        admitted = mask.take(rows.values[offsets[0] : offsets[-1]])
        counts: Ints = np.add.reduceat(admitted, offsets[:-1] - offsets[0], dtype=np.int64)
        return counts.take(self._keys - self._keys.item(0))

    @cached_property
    def by_document(self) -> Ragged:
        """The numbers of each document's values, ascending."""
        from scipy import sparse

        numbers, rows = self._rows.gather(self._keys)
        offsets = offsets_of(np.bincount(numbers, minlength=len(self)))
        shape = int(rows.max(initial=-1)) + 1, len(self)
        turned = sparse.csc_array((np.ones(len(rows), bool), rows, offsets), shape).tocsr()
        return Ragged(turned.indptr.astype(np.int32), turned.indices.astype(np.int32))

    @cached_property
    def times(self) -> Floats:
        """By document, up to the last that has a value: its latest as a time, or else NaN."""
        by_value = np.array([_time_of(value_of(self[n])) for n in range(len(self))], np.float64)
        numbers, rows = self._rows.gather(self._keys)
        times = np.full(int(rows.max(initial=-1)) + 1, np.nan)
        np.fmax.at(times, rows, by_value.take(numbers))
        return times

    def placed_among(self, base: Self) -> Placed:
        """A layer has one base for life, so this is worked out once."""
        if self._placed is None:
            texts = [self[number] for number in range(len(self))]
            keys = np.array([base._all_keys.find(self._prefix + text) for text in texts], int)
            new, place = {}, 0
            for number in (keys < 0).nonzero()[0].tolist():
                place = new[texts[number]] = bisect_left(base, texts[number], place)
            self._placed = Placed(np.where(keys < 0, -1, base._keys.searchsorted(keys)), new)
        return self._placed


def _time_of(value: Scalar) -> float:
    """Seconds since the epoch: of an ISO 8601 date or month, a year, or a Unix time."""
    if isinstance(value, bool):
        return np.nan
    if not isinstance(value, str) and not (isinstance(value, int) and 1000 <= value <= 9999):
        return value / 1000 if abs(value) >= _MILLISECONDS_FROM else value
    text = str(value).strip()
    try:
        time = datetime.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
    except ValueError:
        return np.nan
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
