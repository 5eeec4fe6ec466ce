"""The words of a segment: found by their keys, by how they start, or by a near spelling.

A *choice* is a word that may stand for a query's, as one number: the word, and in the low 16 bits
its weight in thousandths. Thousands of identifiers may share a part, so choices come in arrays.
"""

import time
from bisect import bisect_left
from collections.abc import Iterable

import cython
import numpy as np
from cython.cimports.linkwise.arrays.arena import zero_i64s
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I32s,
    I64s,
    OutI64s,
    OutU32s,
    OutU64s,
    U32s,
    U64s,
    f32,
    i32,
    i64,
    u32,
    u64,
)
from cython.cimports.linkwise.index.search.rowsets import bit_count, first_from
from rapidfuzz.distance import OSA

from linkwise.arrays import Array, Arrays, Ints, prefixed, section
from linkwise.arrays.ragged import offsets_of
from linkwise.arrays.strings import Strings, alphabetical
from linkwise.text.search_terms import Filed, starts_of

LONGEST_CORRECTED = 30
_WHOLE = cython.declare(i64, 1000)
_UNSPACED_SCRIPTS = "\u2e80"  # there, one character more or less makes another word
_WORDS_AT_ONCE = 20_000


@cython.ccall
@cython.inline
@cython.exceptval(check=False)
def choice_of(word: i64, weight: f32) -> i64:
    return word << 16 | cython.cast(i64, weight * _WHOLE + 0.5) & 0xFFFF


def can_be_misspelt(word: str) -> bool:
    """A digit, a sign or an underscore makes a code, in which every character is meant."""
    if not word or len(word) > LONGEST_CORRECTED or word >= _UNSPACED_SCRIPTS:
        return False
    return word.isalpha() or not any(c.isdigit() or c in "_+#" for c in word)


def pack_vocabulary(words: Iterable[tuple[Filed, float]]) -> dict[str, Array]:
    """Each word comes with the weight of its root."""
    written: list[str] = []
    constants, roots, keys, owners, weights = [], [], [], [], []
    for number, ((word, root, others, _, is_constant), weight) in enumerate(words):
        _let_others_run(number)
        written.append(word)
        roots.append(root)
        constants.append(is_constant)
        for key, share in ((root, weight), *others):
            keys.append(key)
            owners.append(number)
            weights.append(share)
    all_keys = np.fromiter(keys, np.uint64, len(keys))
    by_key = all_keys.argsort(kind="stable")
    spelt = np.array([n for n, word in enumerate(written) if can_be_misspelt(word)], np.int32)
    lengths = np.fromiter(map(len, written), np.int64, len(written))[spelt]
    spelt = spelt[lengths.argsort(kind="stable")]
    letters, pairs = np.empty(len(spelt), np.uint32), np.empty(len(spelt), np.uint64)
    out_letters: OutU32s = letters
    out_pairs: OutU64s = pairs
    place: i64
    for place, number in enumerate(spelt.tolist()):
        _let_others_run(place)
        out_letters[place], out_pairs[place] = _letters(written[number]), _pairs(written[number])
    return {
        **prefixed("words", Strings.pack(map(str.encode, written))),
        "roots": np.array(roots, np.uint64),
        "is_constant": np.array(constants, bool),
        "keys": all_keys[by_key],
        "owners": np.array(owners, np.int32)[by_key],
        "weights": np.array(weights, np.float32)[by_key],
        "in_order": alphabetical(written),
        "spelt": spelt,
        "letters": letters,
        "pairs": pairs,
        "length_offsets": offsets_of(np.bincount(lengths, minlength=LONGEST_CORRECTED + 3)),
    }


@cython.cfunc
def _let_others_run(done: i64) -> i32:
    """A compiled loop keeps the interpreter to itself unless it gives way."""
    if done and not done % _WORDS_AT_ONCE:
        time.sleep(0)
    return 0


@cython.final
@cython.cclass
class Vocabulary:
    arrays = cython.declare(object, visibility="readonly")
    words = cython.declare(object, visibility="readonly")
    _keys: U64s
    _owners: I32s
    _weights: F32s
    _in_order: I32s
    # Of the words that can be misspelt, the shortest first
    _spelt: I32s
    _letters: U32s
    _pairs: U64s
    _length_offsets: I64s

    def __init__(self, arrays: Arrays) -> None:
        self.arrays, self.words = arrays, Strings(section("words", arrays))
        self._keys, self._owners = arrays["keys"], arrays["owners"]
        self._weights, self._spelt = arrays["weights"], arrays["spelt"]
        self._letters, self._pairs = arrays["letters"], arrays["pairs"]
        self._length_offsets, self._in_order = arrays["length_offsets"], arrays["in_order"]

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.arrays,)

    def find(
        self, keys: list[tuple[int, float]], least: f32 = 0, start: str = "", completed: f32 = 0
    ) -> Ints | None:
        """The *choices* of words that have one of the keys with a weight of at least `least`, each
        with that weight times the key's; and of those that `start` so. None if there is none."""
        places = []
        room: i64 = 0
        wanted: u64
        low: i64
        high: i64
        share: f32
        for wanted, share in keys:
            low = high = first_from(self._keys, wanted)
            while high < len(self._keys) and self._keys[high] == wanted:
                high += 1
            if high > low:
                places.append((low, high, share))
                room += high - low
        ranges = [self._starting(each) for each in starts_of(start)] if start else []
        for low, high in ranges:
            room += high - low
        if not room:
            return None
        out: OutI64s = zero_i64s(room)
        count: i64 = 0
        at: i64
        for low, high, share in places:
            for at in range(low, high):
                out[count] = choice_of(self._owners[at], share * self._weights[at])
                count += self._weights[at] >= least
        for low, high in ranges:
            for at in range(low, high):
                out[count] = choice_of(self._in_order[at], completed)
                count += 1
        for at in range(1, count):
            if out[at] < out[at - 1]:
                np.asarray(out[:count]).sort()
                break
        kept: i64 = 0
        for at in range(count):  # each word once, with its highest weight
            out[kept] = out[at]
            kept += at + 1 == count or out[at + 1] >> 16 != out[at] >> 16
        if not kept:
            return None
        return out[:kept]

    def knows(self, key: u64) -> bool:
        place: i64 = first_from(self._keys, key)
        return bool(place < len(self._keys) and self._keys[place] == key)

    @cython.cfunc
    def _starting(self, start: str) -> tuple[int, int]:
        """The range of `in_order` that does."""
        in_order, word = self.arrays["in_order"].data, self.words.__getitem__
        first = bisect_left(in_order, start, key=word)
        return first, bisect_left(in_order, start + "\U0010ffff", first, key=word)

    def near(self, typed: str, edits: i32) -> list[tuple[int, str, int]]:
        """The other words within so many edits: number, letters and distance. A swap is one."""
        letters: u32 = _letters(typed)
        pairs: u64 = _pairs(typed)
        found = []
        place: i64
        for place in range(
            self._length_offsets[max(len(typed) - edits, 1)],
            self._length_offsets[len(typed) + edits + 1],
        ):
            # An edit takes away at most one letter and two pairs of neighbours, and brings as many.
            if bit_count(self._letters[place] ^ letters) > 2 * edits:
                continue
            if bit_count(self._pairs[place] & ~pairs) > 2 * edits:
                continue
            if bit_count(pairs & ~self._pairs[place]) > 2 * edits:
                continue
            other = self.words[self._spelt[place]]
            if 0 < (distance := OSA.distance(typed, other)) <= edits:
                found.append((self._spelt[place], other, distance))
        return found


@cython.cfunc
def _letters(word: str) -> u32:
    """A bit for each letter."""
    bits: u32 = 0
    one: u32 = 1
    character: cython.Py_UCS4
    for character in word:
        bits |= one << (ord(character) & 31)
    return bits


@cython.cfunc
def _pairs(word: str) -> u64:
    """A bit for each pair of neighbours or end. A pair has the same in either order."""
    bits: u64 = 0
    one: u64 = 1
    before: u64 = 7
    character: cython.Py_UCS4
    for character in word + "\0":
        code: u64 = ord(character) + 7
        bits |= one << (before * code * 40503 >> 7 & 63)
        before = code
    return bits
