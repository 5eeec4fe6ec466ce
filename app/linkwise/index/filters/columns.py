"""One field across the base and its layers: what facets count and sorting compares."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Array, Floats, Ints, Mask
from linkwise.arrays.ragged import padded, run_starts, span_positions
from linkwise.index.filters.language import Scalar, value_of
from linkwise.index.filters.values import FieldValues
from linkwise.index.selection import best

_NONE = 0  # the code of a row that has no value
_KEPT_VALUES, _LONGEST_KEPT = 4096, 200


class Layer(NamedTuple):
    rows: Ints
    values: FieldValues


class Tally(NamedTuple):
    codes: Ints
    counts: Ints
    """None is zero."""


class _Lists(NamedTuple):
    """A row's codes ascend by value from `codes[start]`. A row with none starts at `_NONE`."""

    starts: Ints
    lengths: Ints
    codes: Ints


class Column:
    """Each value has a code: the base's from 1 in ascending order, then those that only layers
    hold. Arrays by row are made on first use, so a field that nobody asks for costs nothing."""

    def __init__(self, base: FieldValues, layers: Sequence[Layer], size: int) -> None:
        self._base, self._layers, self._size = base, layers, size
        placed = [layer.values.placed_among(base) for layer in layers]
        self._places = {text: place for each in placed for text, place in each.new.items()}
        self._new = sorted(self._places)
        self._first_new = len(base) + 1
        self._end = self._first_new + len(self._new)
        codes = dict(zip(self._new, range(self._first_new, self._end), strict=True))
        self._layer_codes = [each.numbers + 1 for each in placed]
        for own, each in zip(self._layer_codes, placed, strict=True):
            own[own == _NONE] = [*map(codes.__getitem__, each.new)]
        self._decoded: dict[int, Scalar] = {}

    def tally_rows(self, rows: Ints) -> Tally:
        """Its cost follows the number of rows, which are distinct."""
        if self._end == 1:
            return Tally(rows[:0], rows[:0])
        if self._only_codes is not None:
            codes = self._only_codes.take(rows)
        else:
            starts, lengths, codes = self._lists
            codes = codes.take(span_positions(starts.take(rows), lengths.take(rows)))
        if self._end < 4 * len(codes):
            return _nonzero(np.bincount(codes, minlength=1))
        codes.sort()
        codes = codes[codes.searchsorted(_NONE, "right") :]
        firsts = run_starts(codes)
        return Tally(codes[firsts], codes.searchsorted(codes[firsts], "right") - firsts)

    def tally_mask(self, mask: Mask) -> Tally:
        """Its cost follows the size of the field, but it needs no array by row."""
        counts = np.zeros(self._end, np.int64)
        left = mask.copy()
        for layer, codes in zip(self._layers[::-1], self._layer_codes[::-1], strict=True):
            counts[codes] += layer.values.count(left[layer.rows])
            left[layer.rows] = False
        counts[1 : self._first_new] += self._base.count(left)
        return _nonzero(counts)

    def commonest(self, tally: Tally, limit: int) -> list[tuple[Scalar, int]]:
        """Values with their counts, ties in ascending order."""
        codes, counts = tally
        if self._new and len(codes) and codes[-1] >= self._first_new:
            order = self._ranks(codes).argsort(kind="stable")
            codes, counts = codes[order], counts[order]
        codes, kept = best(codes, counts, limit)
        order = (-kept).argsort(kind="stable")
        values = map(self.value, codes[order].tolist())
        return list(zip(values, kept[order].tolist(), strict=True))

    def kinds(self, tally: Tally) -> set[type]:
        """Of `bool`, `float` and `str`, those that were counted."""
        ranks, found = np.sort(self._ranks(tally.codes)), set[type]()
        bounds = ranks.searchsorted([0, self._rank_of("n"), self._rank_of("s"), np.inf])
        for kind, count in zip((bool, float, str), np.diff(bounds), strict=True):
            if count:
                found.add(kind)
        return found

    def sort_keys(self, rows: Ints, *, descending: bool) -> Array:
        """Numbers that ascend in the order asked for. Rows with no value come last."""
        found = self.foremost(rows, descending=descending)
        ranks = self._ranks(found)
        return -ranks if descending else np.where(found == _NONE, self._end, ranks)

    def foremost(self, rows: Ints, *, descending: bool = False) -> Ints:
        """The code of each row's least value, or greatest; 0 if it has none."""
        if self._end == 1:
            return np.zeros(len(rows), np.int32)
        if self._only_codes is not None:
            return self._only_codes.take(rows)
        starts, lengths, codes = self._lists
        last = np.maximum(lengths.take(rows) - 1, 0) if descending else 0
        return codes.take(starts.take(rows) + last)

    def all_values(self, rows: Ints) -> tuple[Ints, Ints]:
        """For each value of each row: the row's place, and the value's code."""
        starts, lengths, codes = self._lists
        lengths = lengths.take(rows)
        places = span_positions(starts.take(rows), lengths)
        return np.arange(len(rows)).repeat(lengths), codes.take(places)

    def times(self) -> Floats:
        """By row: its latest date, in seconds since the epoch, or NaN."""
        times = padded(self._base.times, self._size, np.nan)
        for rows, values in self._layers:
            times[rows] = padded(values.times, len(rows), np.nan)
        return times

    def text(self, code: int) -> str:
        """Its value, as `sortable` writes it."""
        new = code - self._first_new
        return self._new[new] if new >= 0 else self._base[code - 1]

    def value(self, code: int) -> Scalar:
        if (value := self._decoded.get(code)) is None:
            value = value_of(self.text(code))
            if len(self._decoded) < _KEPT_VALUES and len(str(value)) <= _LONGEST_KEPT:
                self._decoded[code] = value
        return value

    def _ranks(self, codes: Ints) -> Array:
        """Numbers that sort as the values do."""
        return self._rank_table.take(codes) if self._new else codes

    def _rank_of(self, text: str) -> float:
        """Above the ranks of the values before `text`, and below the others."""
        among_new = (bisect_left(self._new, text) + 0.5) / (len(self._new) + 1)
        return bisect_left(self._base, text) + among_new

    @cached_property
    def _rank_table(self) -> Floats:
        places = np.array([*map(self._places.__getitem__, self._new)], np.float64)
        between = np.arange(1, len(places) + 1) / (len(places) + 1)
        return np.concatenate([np.arange(self._first_new), places + between])

    @cached_property
    def _only_codes(self) -> Ints | None:
        """By row, if no document has two values."""
        lists = self._join_lists()
        return lists.codes.take(lists.starts) if lists.lengths.max(initial=0) <= 1 else None

    @cached_property
    def _lists(self) -> _Lists:
        return self._join_lists()

    def _join_lists(self) -> _Lists:
        base = self._base.by_document
        starts = padded(base.offsets[:-1] + 1, self._size)
        lengths = padded(np.diff(base.offsets), self._size)
        parts = [np.array([_NONE]), base.values + 1]
        for layer, codes in zip(self._layers, self._layer_codes, strict=True):
            lists, count = layer.values.by_document, len(layer.rows)
            starts[layer.rows] = padded(lists.offsets[:-1], count) + sum(map(len, parts))
            lengths[layer.rows] = padded(np.diff(lists.offsets), count)
            parts.append(codes[lists.values])
        starts *= lengths > 0
        return _Lists(starts, lengths, np.concatenate(parts, dtype=np.int32))


def shared_codes(
    columns: Sequence[Column], codes: Sequence[Ints]
) -> tuple[list[Ints], Callable[[int], Scalar]]:
    """Codes of several collections' columns as one numbering, and what each number stands for.

    0 stays. Where there are several columns, the numbers ascend as the values do."""
    if len(columns) == 1:
        return [*codes], columns[0].value
    uniques = [np.unique(own, return_inverse=True) for own in codes]
    texts = [
        [column.text(code) if code else "" for code in used.tolist()]
        for column, (used, _) in zip(columns, uniques, strict=True)
    ]
    ordered = sorted({"", *chain(*texts)})
    numbers = {text: number for number, text in enumerate(ordered)}
    shared: list[Ints] = [
        np.array([*map(numbers.__getitem__, own)], np.int64).take(places)
        for own, (_, places) in zip(texts, uniques, strict=True)
    ]
    return shared, lambda number: value_of(ordered[number])


def _nonzero(counts: Ints) -> Tally:
    counts[_NONE] = 0
    codes = counts.nonzero()[0]
    return Tally(codes, counts[codes])
