"""Find words that stand side by side, from their positions."""

from dataclasses import replace

import cython
import numpy as np
from cython.cimports.linkwise.arrays.native import I32s, I64s, OutI64s, i32, i64

from linkwise.arrays import Ints
from linkwise.arrays.ragged import Ragged, run_starts
from linkwise.index.search.postings import Postings
from linkwise.text.texts import Texts

_WIDEST_GAP = cython.declare(i64, 16)  # tokens


def find_phrase(
    pattern: Ragged, postings: Postings, texts: Texts, form_terms: Ints
) -> Postings | None:
    """Its occurrences in one segment, as the postings of a word 0. None if there is none.

    `pattern` has, for each word of the phrase, the words that may stand there. A few marks of
    punctuation may come between them. No phrase runs from a title into the text.
    """
    places = _Finder(pattern, postings, texts, form_terms).find()
    if not len(places):
        return None
    places.sort()
    documents, positions = (places >> 32).astype(np.int32), places.astype(np.int32)
    firsts = run_starts(documents)
    offsets = np.append(firsts, len(places))
    in_title = np.add.reduceat(positions < texts.title_lengths.take(documents), firsts, dtype=int)
    return replace(
        postings,
        offsets=np.array([0, len(firsts)]),
        spans=np.array([min(len(pattern.offsets) - 1, 127)], np.int8),
        documents=documents.take(firsts),
        position_offsets=offsets,
        title_counts=np.minimum(in_title, 255).astype(np.uint8),
        passage_counts=np.minimum(np.diff(offsets) - in_title, 255).astype(np.uint8),
        positions=positions,
    )


@cython.final
@cython.cclass
class _Finder:
    _step_offsets: I64s
    _words: I32s
    _offsets: I64s
    _documents: I32s
    _position_offsets: I64s
    _positions: I32s
    _token_offsets: I64s
    _tokens: I32s
    _title_lengths: I32s
    _form_terms: I32s
    _other_steps: I64s
    """All but the rarest, from which the search starts. The rarer rule out more, so come first."""
    _cursors: OutI64s
    """For each of `_words`: its first posting that is not of an earlier document."""

    def __init__(self, steps: Ragged, postings: Postings, texts: Texts, form_terms: Ints) -> None:
        self._step_offsets, self._words = steps.offsets, steps.values
        self._offsets, self._documents = postings.offsets, postings.documents
        self._position_offsets, self._positions = postings.position_offsets, postings.positions
        self._token_offsets, self._tokens = texts.forms.offsets, texts.forms.values
        self._title_lengths, self._form_terms = texts.title_lengths, form_terms
        self._cursors = np.empty(len(steps.values), np.int64)

    def find(self) -> Ints:
        """Each occurrence as its document and first position in one number."""
        uses = [self._uses(step) for step in range(len(self._step_offsets) - 1)]
        order = np.argsort(uses, kind="stable")
        rarest: i64 = order[0]
        self._other_steps = order[1:]
        found = np.empty(uses[rarest], np.int64)
        out: OutI64s = found
        count: i64 = 0
        at: i64
        other: i64
        posting: i64
        place: i64
        with cython.nogil:
            for at in range(self._step_offsets[rarest], self._step_offsets[rarest + 1]):
                for other in range(len(self._words)):
                    self._cursors[other] = self._offsets[self._words[other]]
                word: i32 = self._words[at]
                for posting in range(self._offsets[word], self._offsets[word + 1]):
                    document: i64 = self._documents[posting]
                    if not self._holds_all(document):
                        continue
                    end: i64 = self._position_offsets[posting + 1]
                    for place in range(self._position_offsets[posting], end):
                        first: i64 = self._walk(document, self._positions[place], rarest, -1)
                        if (
                            first >= 0
                            and self._walk(document, self._positions[place], rarest, 1) >= 0
                        ):
                            out[count] = document << 32 | first
                            count += 1
        return found[:count]

    @cython.cfunc
    def _uses(self, step: i64) -> i64:
        total: i64 = 0
        at: i64
        for at in range(self._step_offsets[step], self._step_offsets[step + 1]):
            total += self._position_offsets[self._offsets[self._words[at] + 1]]
            total -= self._position_offsets[self._offsets[self._words[at]]]
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _holds_all(self, document: i64) -> i32:
        """Moves the other steps' cursors to the document."""
        place: i64
        at: i64
        for place in range(len(self._other_steps)):
            step: i64 = self._other_steps[place]
            is_held: cython.bint = False
            for at in range(self._step_offsets[step], self._step_offsets[step + 1]):
                end: i64 = self._offsets[self._words[at] + 1]
                cursor: i64 = self._cursors[at]
                if cursor < end and self._documents[cursor] < document:
                    reach: i64 = 1
                    while cursor + reach < end and self._documents[cursor + reach] < document:
                        reach *= 4  # it is most often near
                    cursor = _first_from(
                        self._documents, cursor, min(cursor + reach, end), document
                    )
                    self._cursors[at] = cursor
                is_held |= cursor < end and self._documents[cursor] == document
            if not is_held:
                return 0
        return 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2)
    def _walk(self, document: i64, position: i64, step: i64, direction: i64) -> i64:
        """From one word of the phrase to its end in that direction: the position there, or -1."""
        title_length: i64 = self._title_lengths[document]
        while 0 <= step + direction < len(self._step_offsets) - 1:
            step += direction
            gap: i64 = self._distance(step, document, position, direction)
            if gap > _WIDEST_GAP:
                return -1
            if (position < title_length) != (position + gap * direction < title_length):
                return -1
            while gap:
                position, gap = position + direction, gap - 1
                token: i64 = self._token_offsets[document] + position
                if gap and self._form_terms[self._tokens[token]] >= 0:
                    return -1
        return position

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _distance(self, step: i64, document: i64, position: i64, direction: i64) -> i64:
        """To the step's next position in that direction, if that is within the widest gap."""
        nearest: i64 = _WIDEST_GAP + 1
        at: i64
        for at in range(self._step_offsets[step], self._step_offsets[step + 1]):
            posting: i64 = self._cursors[at]
            if (
                posting < self._offsets[self._words[at] + 1]
                and self._documents[posting] == document
            ):
                first: i64 = self._position_offsets[posting]
                end: i64 = self._position_offsets[posting + 1]
                place: i64 = _first_from(self._positions, first, end, position + (direction > 0))
                place -= direction < 0
                if first <= place < end:
                    nearest = min(nearest, max((self._positions[place] - position) * direction, 1))
        return nearest


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def _first_from(ascending: I32s, low: i64, high: i64, value: i64) -> i64:
    left: i64 = high - low + 1
    while left > 1:  # with no branch to mispredict
        low += (left >> 1) * (ascending[low + (left >> 1) - 1] < value)
        left -= left >> 1
    return low
