"""Match some terms against each section of a stored document, without its text."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import cython
import numpy as np
import orjson
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I32s,
    I64s,
    OutF32s,
    OutF32Table,
    OutI32s,
    OutI64s,
    f64,
    i32,
    i64,
)

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import NO_ROWS
from linkwise.arrays.scratch import borrow, give_back
from linkwise.index.view import View
from linkwise.records import longest_heading_line
from linkwise.text.lexicon import Lexicon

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


def best_sections(view: View, rows: Ints, terms: Ints, weights: Floats) -> list[BestSection | None]:
    """For each row: None if no section holds a term, or the text above the first heading matches
    better. The `terms` are distinct and at least 0, in any order."""
    found: list[BestSection | None] = [None] * len(rows)
    packed = [view.catalogue.packed_sections(row) for row in rows.tolist()]
    if len(terms) and any(packed):
        with matching(view, terms, weights) as matcher:
            for at, row in enumerate(rows.tolist()):
                if packed[at]:
                    sections, measures, _ = matcher.parts(row)
                    number = int(measures[:, _FIT].argmax()) - 1
                    found[at] = _located(sections, number, view.words.text(row).lines)
    return found


def named_section(view: View, row: int, terms: Ints) -> str | None:
    """The id of the one heading that has these distinct terms and the fewest others."""
    with matching(view, terms, view.words.idf.take(terms)) as matcher:
        sections, measures, _ = matcher.parts(row)
    held, whole = measures[1:, _HEADING], measures[1:, _WHOLE]
    surplus = np.where(held >= held.max(initial=0), whole - held, np.inf)
    best = (surplus == surplus.min(initial=np.inf)).nonzero()[0]
    return fragment_of(sections[best[0]]) if len(best) == 1 and held[best[0]] else None


def fragment_of(section: Sequence[Any]) -> str | None:
    """None for a heading with no id, and for one that opens its page."""
    id, _, _, start = section
    return id if id and start else None


@contextmanager
def matching(
    view: View, terms: Ints, weights: Floats, phrase: Ints = NO_ROWS
) -> Iterator["Matcher"]:
    """`phrase` has the words of a short text in order, without stop words: each one's place among
    the `terms`, or -1 for a word that is not among them and for the end of a sentence."""
    scratch = borrow(len(view.words.lexicon.terms))
    scratch[terms] = np.arange(1, len(terms) + 1)
    yield Matcher(view, scratch, terms, weights, phrase)
    scratch[terms] = 0
    give_back(scratch)


def section_at(view: View, row: int, offset: int) -> BestSection | None:
    """The section in which an offset of the text lies."""
    sections = view.catalogue.sections(row)
    number = bisect_right([section.start for section in sections], offset) - 1
    return _located(sections, number, view.words.text(row).lines)


def section_tokens(
    sections: Sequence[Sequence[Any]], forms: Ints, all_lines: Ints, lexicon: Lexicon
) -> tuple[Ints, Ints]:
    """Each section's first token, and the end of its heading: the same token again if the heading
    has no line of its own. `all_lines` is as in `Tokens`."""
    lines: I32s = all_lines
    firsts, ends = np.empty((2, len(sections)), np.int64)
    out_firsts: OutI64s = firsts
    out_ends: OutI64s = ends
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
            token += _place_in_line(title, share, forms[token : lines[following]], lexicon)
        out_firsts[number] = out_ends[number] = first = max(first, token)
        if not is_within and lines[following + 1] - start <= longest_heading_line(title):
            out_ends[number] = lines[following]
    return firsts, ends


@cython.final
@cython.cclass
class Matcher:
    """Measures the parts of one document after another. A *place* is a term's among the terms."""

    _view: View
    _form_terms: I32s
    _idf: F32s
    _numbers: OutF32s
    """By term: one more than its place, or 0."""
    _phrase: I32s
    _pairs: OutI32s
    """By two places: 0 unless they follow each other in the phrase, else the last `_part_number`
    that had them."""
    _part_number: i32
    """Counts the parts of all documents measured so far."""
    # By place
    _weights: F32s
    _rarities: F32s
    _counts: OutI32s
    _in_heading: OutI32s
    _in_title: OutI32s
    # Of the part in hand
    _held: OutI32s
    _held_count: i64
    _whole: f64

    def __init__(
        self, view: View, numbers: Floats, terms: Ints, weights: Floats, phrase: Ints
    ) -> None:
        self._view, self._form_terms = view, view.words.lexicon.form_terms
        self._idf, self._rarities = view.words.idf, view.words.idf.take(terms)
        self._numbers, self._weights = numbers, np.ascontiguousarray(weights, np.float32)
        table = np.zeros((4, len(terms)), np.int32)
        self._counts, self._in_heading, self._in_title, self._held = table
        self._phrase, self._part_number = np.ascontiguousarray(phrase, np.int32), 1
        self._pairs = np.zeros(len(terms) ** 2 if len(phrase) else 0, np.int32)
        at: i64
        for at in range(1, len(phrase)):
            if self._phrase[at - 1] >= 0 and self._phrase[at] >= 0:
                self._pairs[self._phrase[at - 1] * len(self._weights) + self._phrase[at]] = 1

    def parts(self, row: int) -> Parts:
        words, packed = self._view.words, self._view.catalogue.packed_sections(row)
        sections, text = orjson.loads(packed) if packed else [], words.text(row)
        forms: I32s = text.forms
        spans: I32s = words.boilerplate_of(row)
        firsts: I64s
        heading_ends: I64s
        firsts, heading_ends = section_tokens(sections, text.forms, text.lines, words.lexicon)
        count: i64 = len(sections)
        measures = np.zeros((count + 1, len(MEASURES)), np.float32)
        out: OutF32Table = measures
        headings: list[int] = []
        self._in_title[:] = 0
        span: i64 = 0
        end: i64 = 0
        part: i64
        token: i64
        at: i64
        for part in range(count + 1):
            start: i64 = end
            end = firsts[part] if part < count else len(forms)
            heading_end: i64 = heading_ends[part - 1] if part else text.title_length
            self._part_number += 1
            self._whole = 0
            before: i32 = -1
            for token in range(start, end):
                while span < len(spans) and spans[span] <= token:
                    span += 1
                term: i32 = self._form_terms[forms[token]]
                if span & 1 or not 0 <= term < len(self._idf):
                    continue
                place: i32 = self._count(
                    term, part > 0 or token >= heading_end, token < heading_end
                )
                if len(self._pairs) and self._idf[term]:
                    if before >= 0 and place >= 0:
                        out[part, _PAIRS] += self._pair(before, place)
                    before = place
            if part and heading_end == start:
                for term in words.lexicon.read(sections[part - 1][1], "").terms.tolist():
                    if 0 <= term < len(self._idf):
                        self._count(term, 0, True)
            out[part, _WHOLE], out[part, _LENGTH] = self._whole, end - start
            out[part, _LEVEL] = sections[part - 1][2] if part else 0
            # As in BM25.
            saturation: f64 = 0.5 + 0.7 * (end - start) * max(count, 1) / max(len(forms), 1)
            self._sum_up(out, part, saturation)
            for at in range(self._held_count):
                place = self._held[at]
                if self._in_heading[place] and len(self._phrase):
                    headings += (part, place)
                self._counts[place] = self._in_heading[place] = 0
            self._held_count = 0
        return Parts(sections, measures, np.array(headings, np.int64))

    @cython.cfunc
    def _sum_up(self, out: OutF32Table, part: i64, saturation: f64) -> i32:
        at: i64
        place: i32
        for at in range(self._held_count):
            place = self._held[at]
            weight: f64 = self._weights[place]
            gain: f64 = self._counts[place] / (self._counts[place] + saturation)
            out[part, _BODY] += gain * weight
            out[part, _COVERAGE] += weight * weight
            out[part, _HEADING] += self._rarities[place] * self._in_heading[place]
            if part:
                gain += _IN_HEADING * self._in_heading[place]
            else:
                self._in_title[place] = self._in_heading[place]
            out[part, _FIT] += gain * weight * (_IN_TITLE if self._in_title[place] else 1)
        run: f64 = 0
        for at in range(len(self._phrase) if out[part, _HEADING] else 0):
            place = self._phrase[at]
            run = run + self._rarities[place] if place >= 0 and self._in_heading[place] else 0
            out[part, _RUN] = max(out[part, _RUN], min(run, out[part, _HEADING]))
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-2)
    def _count(self, term: i32, times: i32, is_in_heading: cython.bint) -> i32:
        """Returns its place, or -1."""
        place: i32 = cython.cast(i32, self._numbers[term]) - 1
        if is_in_heading and (place < 0 or not self._in_heading[place]):
            self._whole += self._idf[term]
        if place >= 0:
            if not self._counts[place] and not self._in_heading[place]:
                self._held[self._held_count] = place
                self._held_count += 1
            self._counts[place] += times
            self._in_heading[place] |= is_in_heading
        return place

    @cython.cfunc
    @cython.inline
    def _pair(self, first: i32, second: i32) -> f64:
        """Its weight, if the phrase has it and this part has not had it yet."""
        cell: i64 = first * len(self._weights) + second
        if not 0 < self._pairs[cell] < self._part_number:
            return 0
        self._pairs[cell] = self._part_number
        weight: f64 = min(self._weights[first], self._weights[second])
        return weight


def _place_in_line(title: str, share: float, forms: Ints, lexicon: Lexicon) -> int:
    """The token that lies `share` of the way along, or the nearest that opens the heading."""
    estimate = round(share * len(forms))
    opening = lexicon.read(title, "").forms[:3]
    places = np.arange(len(forms) - len(opening) + 1)
    for step, form in enumerate(opening.tolist()):
        places = places[forms[places + step] == form]
    return int(places[np.abs(places - estimate).argmin()]) if len(places) else int(estimate)


def _located(sections: Sequence[Sequence[Any]], number: i64, lines: Ints) -> BestSection | None:
    if number < 0:
        return None
    id, title, _, start = sections[number]
    end = sections[number + 1][3] if number + 1 < len(sections) else lines.item(len(lines) - 1)
    return BestSection(id, title, start, end)
