"""Read some documents closely for a query: score each of their passages, from positions alone."""

from bisect import bisect_right
from typing import TYPE_CHECKING, Any

import cython
import numpy as np
from cython.cimports.linkwise.arrays.arena import zero_f32s, zero_i32s, zero_u8s
from cython.cimports.linkwise.arrays.native import I32s, OutF32s, OutI32s, OutU8s, f32, i32, i64
from cython.cimports.linkwise.index.search.columns import Pages
from cython.cimports.linkwise.index.search.occurrences import Occurrences

from linkwise.arrays import Floats
from linkwise.index.search.snippets import Marker, Shown

if TYPE_CHECKING:
    from linkwise.index.search.match import WordMatch

_K1 = cython.declare(f32, 0.8)
_B = cython.declare(f32, 0.5)
_IN_TITLE = cython.declare(f32, 1)
_IN_HEADING = cython.declare(f32, 1)
"""Uses of a word that a page's title, and a section's heading, lend each passage under them."""
_NEARNESS = cython.declare(f32, 0.4)
_FURTHEST = cython.declare(i32, 4)  # tokens between words that are near
_WHOLE = cython.declare(f32, 1000)  # weights are kept in thousandths


@cython.final
@cython.cclass
class Reading:
    """Documents are known by their places in the `rows` that it was given."""

    best_scores = cython.declare(OutF32s, visibility="readonly")
    """By document: its best passage's score, from 0 to about 1."""
    _found: Occurrences
    _best: OutI32s
    """By document: its best passage that holds a word of the query, from its first; or -1."""
    _is_in_line: OutU8s
    _slope: f32
    _marker: Marker
    # Of the document in hand
    _pages: Pages
    _number: i32
    _first: i64
    _count: i64
    """Its first passage, and how many it has."""
    _tokens: i64
    _standing: OutU8s
    """By position: one more than the typed word that stands there."""
    # By its passages
    _scores: OutF32s
    _is_held: OutU8s
    _uses: OutF32s
    _nearness: OutF32s
    _in_heading: OutF32s
    """Of the word in hand: its uses, how near it is to the word before, and its weight there."""

    def __init__(self, match: "WordMatch", rows: I32s) -> None:
        words: list[Any] = match.words
        weights: OutF32s = zero_f32s(len(words))
        self._is_in_line = zero_u8s(len(words))
        total: f32 = match.passage_total
        holders = []
        weight: f32
        at: i64
        for at, (own, weight, is_in_line) in enumerate(words):
            weights[at], self._is_in_line[at] = weight / total, is_in_line
            holders.append(own)
        self._found = Occurrences(match.scope, rows, holders, weights)
        self._slope = _B / self._found.scope.census.passage
        passages: i64 = 0
        tokens: i64 = 0
        for at in range(len(rows)):
            self._turn_to(at)
            passages, tokens = max(passages, self._count), max(tokens, self._tokens)
        self._standing, self._is_held = zero_u8s(tokens), zero_u8s(passages)
        self._scores, self._uses = zero_f32s(passages), zero_f32s(passages)
        self._nearness, self._in_heading = zero_f32s(passages), zero_f32s(passages)
        self.best_scores, self._best = zero_f32s(len(rows)), zero_i32s(len(rows))
        for at in range(len(rows)):
            self._score(at)

    def passage_scores(self, document: i64) -> tuple[Floats, Floats]:
        """By passage: its score, and 1 if it or its heading holds a word of the query."""
        self._score(document)
        return np.array(self._scores[: self._count]), np.array(self._is_held[: self._count])

    def opening(self, document: i64) -> int:
        """Its first passage that is not all boilerplate."""
        self._turn_to(document)
        pages = self._pages
        number: i32 = self._number
        position: i64 = pages.title_lengths[number]
        at: i64 = pages.span_offsets[number]
        while at < pages.span_offsets[number + 1] and pages.spans[at] <= position:
            position, at = max(position, pages.spans[at + 1]), at + 2
        at = 0
        while at + 1 < self._count and pages.firsts[self._first + at + 1] <= position:
            at += 1
        return at

    def spelling(self, word: i32) -> str | None:
        """The form that stands best for a word of the query: of equals, the first in the first
        document. The order of a vocabulary, which hidden documents shape, decides nothing."""
        found = self._found
        weight: i32 = -1
        holder: i64 = -1
        position: i64 = 0
        document: i64
        at: i64
        for document in range(len(found.rows)):
            for at in range(found.offsets[document], found.offsets[document + 1]):
                run = found.runs + at
                is_earlier: cython.bint = holder == document and run.positions[0] < position
                if run.word == word and run.weight + is_earlier > weight:
                    weight, holder, position = run.weight, document, run.positions[0]
        if holder < 0:
            return None
        words = found.scope.index.words
        written: str = words.lexicon.forms[words.text(found.rows[holder]).forms[position]]
        return written

    def word_count(self, document: i64) -> float:
        count: f32 = self._found.pages(document).word_counts[self._found.number(document)]
        return count

    def share_held(self, document: i64) -> float:
        """Of the query's weight: that of the words that the document holds."""
        found = self._found
        share: f32 = 0
        last: i32 = -1
        at: i64
        for at in range(found.offsets[document], found.offsets[document + 1]):
            if found.runs[at].word != last:
                last = found.runs[at].word
                share += found.weights[last]
        return share

    def shown(self, document: i64, title: str, offset: i64 = -1) -> Shown:
        """From its best passage; or from the one at `offset` in its text, if that is given."""
        self._turn_to(document)
        pages = self._pages
        first: i64 = self._first
        passage: i64 = self._best[document]
        has_section: cython.bint = passage >= 0 and not self._is_all_in_title(document)
        if offset >= 0:
            passage = bisect_right(pages.starts[first : first + self._count], offset) - 1
            has_section = True
        elif passage < 0:
            passage = self.opening(document)
        section = None
        if has_section and pages.sections[first + passage] >= 0:
            heading: i64 = pages.heading_offsets[self._number] + pages.sections[first + passage]
            section = pages.headings.encoded(heading)
        if self._marker is None:
            self._marker = Marker(self._found)
        return self._marker.shown(document, first + passage, self._end_of(passage), title, section)

    @cython.cfunc
    def _turn_to(self, document: i64) -> i32:
        pages = self._pages = self._found.pages(document)
        number: i32 = self._found.number(document)
        self._number, self._first = number, pages.passage_offsets[number]
        self._count = pages.passage_offsets[number + 1] - self._first
        self._tokens = pages.token_offsets[number + 1] - pages.token_offsets[number]
        return 0

    @cython.cfunc
    @cython.inline
    def _end_of(self, passage: i64) -> i64:
        """The position after its last token."""
        if passage + 1 < self._count:
            end: i64 = self._pages.firsts[self._first + passage + 1]
            return end
        return self._tokens

    @cython.cfunc
    def _score(self, document: i64) -> i32:
        """Fill `_scores`, and note the best."""
        self._turn_to(document)
        found = self._found
        passage: i64
        for passage in range(self._count):
            self._scores[passage], self._is_held[passage] = 0, False
        at: i64 = found.offsets[document]
        end: i64 = found.offsets[document + 1]
        for_all: f32 = 0
        while at < end:
            word: i32 = found.runs[at].word
            before: i32 = word - 1 if self._is_in_line[word] else -1
            while before >= 0 and not self._is_in_line[before]:
                before -= 1
            in_title: f32 = 0
            while at < end and found.runs[at].word == word:
                if found.weights[word]:
                    in_title = max(in_title, self._count_run(at, before))
                at += 1
            if found.weights[word]:
                for_all += self._add_word(word, before, in_title)
        place: i64
        for at in range(found.offsets[document], end):
            run = found.runs + at
            for place in range(run.count):
                self._standing[run.positions[place]] = 0
        highest: f32 = 0
        best: i64 = -1
        for passage in range(self._count):
            self._scores[passage] += for_all
            highest = max(highest, self._scores[passage])
            if self._is_held[passage] and (best < 0 or self._scores[passage] > self._scores[best]):
                best = passage
        self._best[document], self.best_scores[document] = best, highest
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def _count_run(self, at: i64, before: i32) -> f32:
        """Add a run's positions to their passages. Returns its weight if it is in the title."""
        pages, run = self._pages, self._found.runs + at
        first: i64 = self._first
        weight: f32 = run.weight / _WHOLE
        mark: i32 = run.word + 1 if self._is_in_line[run.word] else 0
        opening: i64 = pages.firsts[first]
        in_title: f32 = 0
        passage: i64 = 0
        end: i64 = self._end_of(0)
        first_span: i64 = pages.span_offsets[self._number]
        spans_end: i64 = pages.span_offsets[self._number + 1]
        span: i64 = first_span
        place: i64
        gap: i32
        for place in range(run.count):
            position: i32 = run.positions[place]
            if position < opening:
                in_title = weight
                continue
            while span < spans_end and pages.spans[span] <= position:
                span += 1
            if (span - first_span) & 1:  # in boilerplate
                continue
            while end <= position and passage + 1 < self._count:
                passage += 1
                end = self._end_of(passage)
            self._uses[passage] += weight
            if position < pages.heading_ends[first + passage]:
                self._in_heading[passage] = max(self._in_heading[passage], weight)
            if mark:
                self._standing[position] = mark
            if before >= 0:
                for gap in range(1, min(_FURTHEST, position) + 1):
                    if self._standing[position - gap] == before + 1:
                        self._nearness[passage] += weight / gap
                        break
        return in_title

    @cython.cfunc
    @cython.exceptval(-1)
    def _add_word(self, word: i32, before: i32, in_title: f32) -> f32:
        """Returns what its being in the title gives every passage, and adds the rest."""
        pages, weights = self._pages, self._found.weights
        weight: f32 = weights[word]
        nearness: f32 = _NEARNESS * min(weight, weights[before]) if before >= 0 else 0
        by_title: f32 = weight * (_IN_TITLE * in_title) / (_IN_TITLE * in_title + _K1)
        in_heading: f32 = 0
        passage: i64
        for passage in range(self._count):
            frequency: f32 = self._uses[passage]
            if not (frequency or in_heading):
                continue
            at: i64 = self._first + passage
            if not passage or pages.sections[at] != pages.sections[at - 1]:
                in_heading = self._in_heading[passage]
            if frequency:
                frequency /= 1 - _B + self._slope * (self._end_of(passage) - pages.firsts[at])
                self._scores[passage] += nearness * min(self._nearness[passage], 1)
                self._uses[passage] = self._nearness[passage] = self._in_heading[passage] = 0
            frequency += _IN_HEADING * in_heading
            if frequency:
                self._is_held[passage] = True
                frequency += _IN_TITLE * in_title
                self._scores[passage] += weight * frequency / (frequency + _K1) - by_title
        return by_title

    @cython.cfunc
    def _is_all_in_title(self, document: i64) -> cython.bint:
        """Whether its title has every word of the query that its text has."""
        found = self._found
        title_length: i32 = self._pages.title_lengths[self._number]
        at: i64 = found.offsets[document]
        end: i64 = found.offsets[document + 1]
        while at < end:
            word: i32 = found.runs[at].word
            is_in_title: cython.bint = False
            while at < end and found.runs[at].word == word:
                is_in_title |= found.runs[at].positions[0] < title_length
                at += 1
            if not is_in_title:
                return False
        return True
