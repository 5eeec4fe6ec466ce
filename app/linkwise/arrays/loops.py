"""Loops over integers, which NumPy would take several calls and copies for."""

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import (
    I32s,
    I64s,
    OutI32s,
    OutI64s,
    OutU8s,
    OutU64s,
    U8s,
    U64s,
    i64,
    u64,
)

from linkwise.arrays import Array, Ints

_MIXER = cython.declare(u64, 0x9E3779B97F4A7C15)


def span_positions(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start:start + length`, joined."""
    firsts: I64s = np.ascontiguousarray(starts, np.int64)
    counts: I64s = np.ascontiguousarray(lengths, np.int64)
    total: i64 = 0
    span: i64
    for span in range(len(counts)):
        total += counts[span]
    positions = np.empty(total, np.int64)
    out: OutI64s = positions
    done: i64 = 0
    position: i64
    for span in range(len(counts)):
        for position in range(firsts[span], firsts[span] + counts[span]):
            out[done] = position
            done += 1
    return positions


def list_lengths(all_offsets: Ints, wanted: Ints) -> Ints:
    """Of the wanted lists; 0 for one that is not there."""
    offsets: I64s = all_offsets
    rows: I64s = np.ascontiguousarray(wanted, np.int64)
    lengths = np.zeros(len(rows), np.int64)
    out: OutI64s = lengths
    at: i64
    for at in range(len(rows)):
        if 0 <= rows[at] < len(offsets) - 1:
            out[at] = offsets[rows[at] + 1] - offsets[rows[at]]
    return lengths


def gather_lists(all_offsets: Ints, all_values: Ints, wanted: Ints, cap: i64) -> tuple[Ints, Ints]:
    """See `Ragged.gather`."""
    offsets: I64s = all_offsets
    values: I32s = all_values
    rows: I64s = np.ascontiguousarray(wanted, np.int64)
    total: i64 = 0
    at: i64
    for at in range(len(rows)):
        if 0 <= rows[at] < len(offsets) - 1:
            total += min(offsets[rows[at] + 1] - offsets[rows[at]], cap)
    owners, found = np.empty(total, np.int64), np.empty(total, np.int32)
    out_owners: OutI64s = owners
    out: OutI32s = found
    done: i64 = 0
    place: i64
    for at in range(len(rows)):
        if 0 <= rows[at] < len(offsets) - 1:
            start: i64 = offsets[rows[at]]
            for place in range(start, start + min(offsets[rows[at] + 1] - start, cap)):
                out_owners[done], out[done] = at, values[place]
                done += 1
    return owners, found


def copy_spans(source: Array, starts: Ints, lengths: Ints, target: Array, places: Ints) -> None:
    """Both arrays have one type."""
    given: U8s = source.view(np.uint8)
    out: OutU8s = target.view(np.uint8)
    firsts: I64s = starts * source.itemsize
    sizes: I64s = lengths * source.itemsize
    at: I64s = places * source.itemsize
    span: i64
    for span in range(len(sizes)):
        out[at[span] : at[span] + sizes[span]] = given[firsts[span] : firsts[span] + sizes[span]]


def looked_up(table: Ints, places: Ints, in_place: bool = False) -> Ints:
    """`table[places]`, of 32-bit integers. NumPy would first copy the places to 64 bits."""
    values: I32s = table
    wanted: I32s = places
    found = places if in_place else np.empty(len(wanted), np.int32)
    out: OutI32s = found
    at: i64
    for at in range(len(wanted)):
        out[at] = values[wanted[at]]
    return found


def occurrences(numbers: Ints, size: int) -> Ints:
    """`np.bincount`, likewise."""
    values: I32s = numbers
    counts = np.zeros(size, np.int64)
    out: OutI64s = counts
    at: i64
    for at in range(len(values)):
        out[values[at]] += 1
    return counts


def numbered(all_keys: Ints) -> tuple[Ints, Ints]:
    """The distinct 64-bit keys, ascending, and each key's place among them. Where most recur, a
    hash table is several times as quick as the sort in `np.unique`."""
    keys: U64s = all_keys.view(np.uint64)
    distinct, numbers = np.empty(len(keys), np.uint64), np.empty(len(keys), np.int32)
    known: OutU64s = distinct
    out: OutI32s = numbers
    bits: i64 = 10
    cells: OutI32s = np.zeros(1 << bits, np.int32)  # a key's number, counted from 1
    count: i64 = 0
    at: i64
    number: i64
    for at in range(len(keys)):
        if 2 * count >= len(cells):
            bits += 2
            cells = np.zeros(4 * len(cells), np.int32)
            for number in range(count):
                cells[_cell(cells, bits, known, known[number])] = number + 1
        cell: i64 = _cell(cells, bits, known, keys[at])
        if not cells[cell]:
            known[count] = keys[at]
            cells[cell] = count = count + 1
        out[at] = cells[cell] - 1
    found = distinct[:count].view(all_keys.dtype)
    order, places = found.argsort(), np.empty(count, np.int32)
    places[order] = np.arange(count)
    return found[order], looked_up(places, numbers, True)


@cython.cfunc
@cython.inline
def _cell(cells: OutI32s, bits: i64, known: OutU64s, key: u64) -> i64:
    """Where the key is, or else where it would go."""
    cell: i64 = (key ^ key >> 32) * _MIXER >> 64 - bits
    while cells[cell] and known[cells[cell] - 1] != key:
        cell = (cell + 1) & (len(cells) - 1)
    return cell


def run_starts(ordered: Array) -> Ints:
    """Where each run of equal integers begins."""
    values: I64s = np.ascontiguousarray(ordered, np.int64)
    starts = np.empty(len(values), np.int64)
    out: OutI64s = starts
    count: i64 = 0
    at: i64
    for at in range(len(values)):
        if at == 0 or values[at] != values[at - 1]:
            out[count] = at
            count += 1
    return starts[:count]
