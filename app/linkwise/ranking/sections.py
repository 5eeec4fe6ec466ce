"""Match some terms against each section of a stored document, without its text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import cython
import numpy as np
import orjson
from cython.cimports.linkwise.arrays.arena import zero_f32s, zero_i32s
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I8s,
    I32s,
    I64s,
    OutF32s,
    OutI32s,
    f64,
    i32,
    i64,
)

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import NO_ROWS
from linkwise.arrays.scratch import borrow, give_back
from linkwise.index.view import View
from linkwise.index.words import Words
from linkwise.records import longest_heading_line
from linkwise.text.lexicon import UNSEEN, Lexicon

MEASURES = ("fit", "body", "coverage", "heading", "whole", "run", "pairs", "length", "level")
"""The columns of `Parts.measures`."""
# How well a part matches in all, and by its text alone.
_FIT = cython.declare(i32, MEASURES.index("fit"))
_BODY = cython.declare(i32, MEASURES.index("body"))
# The squared weights of the terms that it has.
_COVERAGE = cython.declare(i32, MEASURES.index("coverage"))
# The rarity of its heading's words: those among the terms, all, and those together in the phrase.
_HEADING = cython.declare(i32, MEASURES.index("heading"))
_WHOLE = cython.declare(i32, MEASURES.index("whole"))
_RUN = cython.declare(i32, MEASURES.index("run"))
# The weight of the pairs of words that follow each other both in it and in the phrase.
_PAIRS = cython.declare(i32, MEASURES.index("pairs"))
# Its tokens, and its heading's level.
_LENGTH = cython.declare(i32, MEASURES.index("length"))
_LEVEL = cython.declare(i32, MEASURES.index("level"))
_MEASURES = cython.declare(i64, len(MEASURES))

_UNSEEN = cython.declare(i32, UNSEEN)
_BESIDE_TITLE = cython.declare(i64, longest_heading_line(""))
# A term in a section's text earns less than 1 however often it recurs.
_IN_HEADING = cython.declare(f64, 1.5)
# The whole page is about its title's words, so they single out no part.
_IN_TITLE = cython.declare(f64, 0.25)


class BestSection(NamedTuple):
    id: str
    title: str
    start: int
    end: int
    """Offsets in the text. It ends where the next heading of any level begins."""


class Parts(NamedTuple):
    """Part 0 of a document is its title and the text above the first heading. Sections follow."""

    sections: list[list[Any]]
    """The fields of each `Section`."""
    measures: Floats
    """(parts, `MEASURES`)"""
    headings: Ints
    """Pairs, end to end: a part, and the place among the terms of a word of its heading."""


def has_sections(view: View) -> bool:
    """False only if no document has one."""
    pages: _Pages = view.everything.kept(_Pages, view)
    return pages.has_sections


def best_sections(view: View, rows: Ints, terms: Ints, weights: Floats) -> list[BestSection | None]:
    """For each row: None if no section holds a term, or the text above the first heading matches
    better. The `terms` are distinct and at least 0, in any order."""
    if not len(terms) or not has_sections(view):
        return [None] * len(rows)
    with Matcher(view, terms, weights) as matcher:
        return [matcher.best(row) for row in rows.tolist()]


def named_section(view: View, row: int, terms: Ints) -> str | None:
    """The id of the one heading that has these distinct terms and the fewest others."""
    with Matcher(view, terms, view.words.idf.take(terms)) as matcher:
        sections, measures, _ = matcher.parts(row)
    held, whole = measures[1:, _HEADING], measures[1:, _WHOLE]
    surplus = np.where(held >= held.max(initial=0), whole - held, np.inf)
    best = (surplus == surplus.min(initial=np.inf)).nonzero()[0]
    return fragment_of(sections[best[0]]) if len(best) == 1 and held[best[0]] else None


def fragment_of(section: Sequence[Any]) -> str | None:
    """None for a heading with no id, and for one that opens its page."""
    id, _, _, start = section
    return id if id and start else None


def section_at(view: View, row: int, offset: int) -> BestSection | None:
    """The section in which an offset of the text lies."""
    sections = view.catalogue.sections(row)
    number = bisect_right([section.start for section in sections], offset) - 1
    lines = view.words.text(row).lines
    return _located(sections, number, lines.item(len(lines) - 1))


def first_tokens(
    sections: Sequence[Sequence[Any]], forms: Ints, lines: Ints, lexicon: Lexicon
) -> list[int]:
    """Of each section. `lines` is as in `Tokens`."""
    return [*np.asarray(_bounds(sections, forms, lines, lexicon))[::2].tolist()]


@cython.cfunc
def _bounds(
    sections: Sequence[Sequence[Any]], forms: I32s, lines: I32s, lexicon: Lexicon
) -> OutI32s:
    """Pairs, end to end: a section's first token, and the end of its heading, which is the same
    token again if the heading has no line of its own."""
    out: OutI32s = zero_i32s(2 * len(sections))
    line: i64 = 0
    first: i64 = 0
    number: i64
    start: i64
    for number, (_, title, _, start) in enumerate(sections):
        while line + 2 < len(lines) and lines[line + 3] <= start:
            line += 2
        following: i64 = min(line + 2, len(lines) - 2)
        token: i64 = lines[line]
        is_within: cython.bint = start > lines[line + 1] and following > line
        if is_within:
            share = (start - lines[line + 1]) / float(lines[following + 1] - lines[line + 1])
            of_line = np.asarray(forms[token : lines[following]])
            token += _place_in_line(title, share, of_line, lexicon)
        out[2 * number] = out[2 * number + 1] = first = max(first, token)
        if not is_within and lines[following + 1] - start <= len(title) + _BESIDE_TITLE:
            out[2 * number + 1] = lines[following]
    return out


@cython.final
@cython.cclass
class _Texts:
    """One segment's tokens, lines and boilerplate."""

    offsets: I64s
    forms: I32s
    title_lengths: I32s
    line_offsets: I64s
    lines: I32s
    span_offsets: I64s
    spans: I32s

    def __init__(self, words: Words, number: int) -> None:
        segment = words.segments[number]
        texts = segment.texts
        self.offsets, self.forms = texts.forms.offsets, texts.forms.values
        self.title_lengths = texts.title_lengths
        self.line_offsets, self.lines = texts.lines.offsets, texts.lines.values
        self.span_offsets, self.spans = segment.boilerplate.offsets, segment.boilerplate.values


@cython.final
@cython.cclass
class _Pages:
    """The arrays that a `Matcher` reads, typed once for a view."""

    has_sections: cython.bint
    texts: list[_Texts]
    segment_of: I8s
    number_of: I32s
    form_terms: I32s
    idf: F32s

    def __init__(self, view: View) -> None:
        words = view.words
        self.has_sections = any(len(s.sections.arrays["bytes"]) for s in view.catalogue.stored)
        self.texts = [_Texts(words, number) for number in range(len(words.segments))]
        self.segment_of, self.number_of = words.map.segment_of, words.map.number_of
        self.form_terms, self.idf = words.lexicon.form_terms, words.idf


@cython.final
@cython.cclass
class Matcher:
    """Measures the parts of one document after another, within a `with` block.

    A *place* is a term's among the terms. Its *slot* is one more, and all other terms share slot 0,
    so that counting takes no branch.
    """

    _view: View
    _pages: _Pages
    _scratch: Floats
    _slots: OutF32s
    """By term, counted from `UNSEEN`."""
    _phrase: I32s
    _pairs: OutI32s
    """By two places: 0 unless they follow each other in the phrase, else the last `_part_number`
    that had them."""
    _part_number: i32
    """Counts the parts of all documents measured so far."""
    # By place
    _terms: I32s
    _weights: F32s
    # By slot
    _counts: OutI32s
    _in_heading: OutI32s
    _in_title: OutI32s
    # Of the document in hand, and of its part
    _headings: list[int]
    _held: OutI32s
    _held_count: i64
    _whole: f64
    _before: i32
    """The slot of its latest word that is no stop word."""

    def __init__(self, view: View, terms: Ints, weights: Floats, phrase: Ints = NO_ROWS) -> None:
        """`phrase` has the words of a short text in order, without stop words: each one's place,
        or -1 for a word that is not among the `terms` and for the end of a sentence."""
        self._view, self._pages = view, view.everything.kept(_Pages, view)
        self._terms = np.ascontiguousarray(terms, np.int32)
        self._weights = np.ascontiguousarray(weights, np.float32)
        self._phrase, self._part_number = np.ascontiguousarray(phrase, np.int32), 1
        count: i64 = len(self._terms)
        self._counts, self._held = zero_i32s(count + 1), zero_i32s(count + 1)
        self._in_heading, self._in_title = zero_i32s(count + 1), zero_i32s(count + 1)
        self._pairs = zero_i32s(count * count if len(self._phrase) else 0)
        at: i64
        for at in range(1, len(self._phrase)):
            if self._phrase[at - 1] >= 0 and self._phrase[at] >= 0:
                self._pairs[self._phrase[at - 1] * count + self._phrase[at]] = 1

    def __enter__(self) -> Matcher:
        self._slots = self._scratch = borrow(len(self._view.words.lexicon.terms) - _UNSEEN)
        at: i64
        for at in range(len(self._terms)):
            self._slots[self._terms[at] - _UNSEEN] = at + 1
        return self

    def __exit__(self, *_: object) -> None:
        at: i64
        for at in range(len(self._terms)):
            self._slots[self._terms[at] - _UNSEEN] = 0
        give_back(self._scratch)

    def parts(self, row: int) -> Parts:
        sections = self._sections(row)
        measures = np.array(self._measure(row, sections)).reshape(-1, _MEASURES)
        return Parts(sections, measures, np.array(self._headings, np.int64))

    def best(self, row: i32) -> BestSection | None:
        if not (sections := self._sections(row)):
            return None
        measures: OutF32s = self._measure(row, sections)
        best: i64 = 0
        part: i64
        for part in range(len(sections) + 1):
            if measures[part * _MEASURES + _FIT] > measures[best * _MEASURES + _FIT]:
                best = part
        texts: _Texts = self._pages.texts[self._pages.segment_of[row]]
        length = texts.lines[texts.line_offsets[self._pages.number_of[row] + 1] - 1]
        return _located(sections, best - 1, length)

    @cython.cfunc
    def _sections(self, row: int) -> list[list[Any]]:
        packed = self._view.catalogue.packed_sections(row)
        return orjson.loads(packed) if packed else []

    @cython.cfunc
    def _measure(self, row: i32, sections: list[list[Any]]) -> OutF32s:
        """(parts, `MEASURES`), end to end."""
        texts: _Texts = self._pages.texts[self._pages.segment_of[row]]
        number: i32 = self._pages.number_of[row]
        forms: I32s = texts.forms[texts.offsets[number] : texts.offsets[number + 1]]
        lines: I32s = texts.lines[texts.line_offsets[number] : texts.line_offsets[number + 1]]
        spans: I32s = texts.spans[texts.span_offsets[number] : texts.span_offsets[number + 1]]
        lexicon = self._view.words.lexicon
        bounds: OutI32s = _bounds(sections, forms, lines, lexicon)
        count: i64 = len(sections)
        measures: OutF32s = zero_f32s((count + 1) * _MEASURES)
        self._headings = []
        self._in_title[:] = 0
        span: i64 = 0
        end: i64 = 0
        part: i64
        at: i64
        for part in range(count + 1):
            out: OutF32s = measures[part * _MEASURES : (part + 1) * _MEASURES]
            start: i64 = end
            end = bounds[2 * part] if part < count else len(forms)
            heading_end: i64 = bounds[2 * part - 1] if part else texts.title_lengths[number]
            self._part_number += 1
            self._whole, self._counts[0] = 0, 1
            self._before = 0
            token: i64 = start
            while token < end:  # one run of own words, or of boilerplate
                while span < len(spans) and spans[span] <= token:
                    span += 1
                stop: i64 = min(end, spans[span]) if span < len(spans) else end
                if not span & 1:
                    for at in range(token, min(stop, heading_end)):
                        self._note_heading(self._pages.form_terms[forms[at]])
                    self._count(forms[token if part else max(token, heading_end) : stop])
                    if len(self._pairs):
                        self._add_pairs(out, forms[token:stop])
                token = stop
            if part and heading_end == start:
                for term in lexicon.read(sections[part - 1][1], "").terms.tolist():
                    self._note_heading(term)
            out[_WHOLE], out[_LENGTH] = self._whole, end - start
            out[_LEVEL] = sections[part - 1][2] if part else 0
            # As in BM25.
            self._sum_up(out, part, 0.5 + 0.7 * (end - start) * max(count, 1) / max(len(forms), 1))
        return measures

    @cython.cfunc
    def _sum_up(self, out: OutF32s, part: i64, saturation: f64) -> i32:
        """Turn a part's counts into its measures, and clear them."""
        at: i64
        slot: i32
        for at in range(self._held_count):
            slot = self._held[at]
            weight: f64 = self._weights[slot - 1]
            gain: f64 = self._counts[slot] / (self._counts[slot] + saturation)
            out[_BODY] += gain * weight
            out[_COVERAGE] += weight * weight
            if self._in_heading[slot]:
                out[_HEADING] += self._pages.idf[self._terms[slot - 1]]
                if len(self._phrase):
                    self._headings += (part, slot - 1)
                if part:
                    gain += _IN_HEADING
                else:
                    self._in_title[slot] = True
            out[_FIT] += gain * weight * (_IN_TITLE if self._in_title[slot] else 1)
        run: f64 = 0
        for at in range(len(self._phrase) if out[_HEADING] else 0):
            slot = self._phrase[at] + 1
            run = run + self._pages.idf[self._terms[slot - 1]] if self._in_heading[slot] else 0
            out[_RUN] = max(out[_RUN], min(run, out[_HEADING]))
        for at in range(self._held_count):
            self._counts[self._held[at]] = self._in_heading[self._held[at]] = 0
        self._held_count = 0
        return 0

    @cython.cfunc
    def _count(self, forms: I32s) -> i32:
        terms: I32s = self._pages.form_terms
        slots: OutF32s = self._slots
        counts: OutI32s = self._counts
        held: OutI32s = self._held
        in_heading: OutI32s = self._in_heading
        count: i64 = self._held_count
        unseen: i64 = _UNSEEN
        at: i64
        for at in range(len(forms)):
            slot: i64 = cython.cast(i64, slots[terms[forms[at]] - unseen])
            held[count] = slot
            count += (counts[slot] | in_heading[slot]) == 0
            counts[slot] += 1
        self._held_count = count
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def _note_heading(self, term: i32) -> i32:
        if 0 <= term < len(self._pages.idf):
            slot: i32 = cython.cast(i32, self._slots[term - _UNSEEN])
            if not self._in_heading[slot]:
                self._whole += self._pages.idf[term]
                self._held[self._held_count] = slot
                self._held_count += not self._counts[slot]
                self._in_heading[slot] = slot > 0
        return 0

    @cython.cfunc
    def _add_pairs(self, out: OutF32s, forms: I32s) -> i32:
        """Those that the phrase has, and that this part has not had yet."""
        at: i64
        for at in range(len(forms)):
            term: i32 = self._pages.form_terms[forms[at]]
            if 0 <= term < len(self._pages.idf) and self._pages.idf[term]:
                first: i64 = self._before - 1
                self._before = cython.cast(i32, self._slots[term - _UNSEEN])
                second: i64 = self._before - 1
                cell: i64 = first * len(self._weights) + second
                if first >= 0 and second >= 0 and 0 < self._pairs[cell] < self._part_number:
                    self._pairs[cell] = self._part_number
                    out[_PAIRS] += min(self._weights[first], self._weights[second])
        return 0


def _place_in_line(title: str, share: float, forms: Ints, lexicon: Lexicon) -> int:
    """The token that lies `share` of the way along, or the nearest that opens the heading."""
    estimate = round(share * len(forms))
    opening = lexicon.read(title, "").forms[:3]
    places = np.arange(len(forms) - len(opening) + 1)
    for step, form in enumerate(opening.tolist()):
        places = places[forms[places + step] == form]
    return int(places[np.abs(places - estimate).argmin()]) if len(places) else int(estimate)


def _located(sections: Sequence[Sequence[Any]], number: i64, length: int) -> BestSection | None:
    """`length` is of the text."""
    if number < 0:
        return None
    id, title, _, start = sections[number]
    end = sections[number + 1][3] if number + 1 < len(sections) else length
    return BestSection(id, title, start, end)
