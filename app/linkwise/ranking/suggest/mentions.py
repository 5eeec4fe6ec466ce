"""Judge how likely each occurrence of a name is to be meant as a link."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import log, log1p, sqrt
from cython.cimports.linkwise.arrays.arena import zero_i32s, zero_u8s
from cython.cimports.linkwise.arrays.native import (
    F32s,
    I8s,
    I32s,
    I64s,
    OutF32Table,
    OutF64s,
    OutF64Table,
    OutI32s,
    OutU8s,
    U8s,
    U64s,
    f32,
    f64,
    i32,
    i64,
)
from cython.cimports.linkwise.arrays.top import Top
from cython.cimports.linkwise.index.selection import Selection

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import distinct
from linkwise.index.names import NameKind, are_covered
from linkwise.index.view import View
from linkwise.ranking.suggest.occurrences import Occurrences

FEATURES = (
    *("found", "odds", "rate", "prior", "uses", "links", "exact", "covered", "spent", "own-name"),
    *("share", "length", "idf", "title", "id", "part", "synonym", "anchor", "count", "position"),
    *("in-title", "spelling", "token-before", "token-after", "links-nearby", "telling", "doubt"),
    *("derived", "prose", "plain", "line-words", "line-punctuation", "line-stop-words", "joined"),
    *("heading", "best-heading", "best-other"),
    "strength",
)
"""The rows that `Mentions.measure` writes."""

# By kind: the chance that a mention is a link, until the collection's own links say better.
_PRIORS = np.array([0.4, 0.3, 0.15, 0.15, 0.1, 0.3, 0.15], np.float32)
_PRIOR_WEIGHT = cython.declare(f64, 2)
_INEXACT = cython.declare(f64, 0.6)
_DOUBT = cython.declare(f64, 0.2)
_DERIVED = cython.declare(f64, 0.3)
_LOOSE = cython.declare(f64, 0.3)
_PROVING_LINKS = cython.declare(i64, 3)
# Links prove no name that is less telling: "configuration" has other senses, whoever links it.
_LEAST_PROVEN = cython.declare(f64, 0.5)
_SURE = cython.declare(f64, 0.35)
_MOST_PHRASES = 30
_PLURAL_LETTERS = cython.declare(i64, 1)
_TELLING_IDF = cython.declare(f64, 4)
_NEARBY_SYMBOLS = cython.declare(i64, 8)
_TITLE = cython.declare(i32, NameKind.TITLE)
_ID = cython.declare(i32, NameKind.ID)
_PART = cython.declare(i32, NameKind.PART)
_SYNONYM = cython.declare(i32, NameKind.SYNONYM)
_ANCHOR = cython.declare(i32, NameKind.ANCHOR)
_HEADING = cython.declare(i32, NameKind.HEADING)

# What is worked out of each occurrence.
_LINKS = cython.declare(i32, 0)
_USES = cython.declare(i32, 1)
_IDF = cython.declare(i32, 2)
_PRIOR = cython.declare(i32, 3)
_RATE = cython.declare(i32, 4)
_SPENT = cython.declare(i32, 5)
_OWN = cython.declare(i32, 6)
_DOUBTS = cython.declare(i32, 7)
_STRENGTH = cython.declare(i32, 8)
_IS_DERIVED = cython.declare(i32, 9)
_PLAINNESS = cython.declare(i32, 10)
_TELLING = cython.declare(i32, 11)
_SURENESS = cython.declare(i32, 12)
_MAY_ANCHOR = cython.declare(i32, 13)
# What is gathered of all the mentions of one other.
_COUNT = cython.declare(i32, 0)
_BEST_PRIOR = cython.declare(i32, 1)
_ANY_EXACT = cython.declare(i32, 2)
_ANY_TITLE = cython.declare(i32, 3)
_ANY_ANCHOR = cython.declare(i32, 4)
_BEST_HEADING = cython.declare(i32, 5)
_BEST_OTHER = cython.declare(i32, 6)
_HEADING_MAY_ANCHOR = cython.declare(i32, 7)


class Phrase(NamedTuple):
    """Tokens of a source's text on which a link could be written."""

    first: int
    end: int
    is_heading: bool = False
    """Whether one of the target's headings has these words."""
    holder: int = -1
    """A document that links to the target on these words."""


@cython.final
@cython.cclass
class Mentions:
    """The occurrences of names in some text, judged. An *other* is the document that is not the
    query: the one that a mention names, or the one that it stands in."""

    _view: View
    _seen: Occurrences
    _starts: I64s
    _ends: I64s
    _first_tokens: I64s
    _end_tokens: I64s
    _others: I32s
    _idf: F32s
    _kinds: U8s
    _linked: U8s
    _covered: U8s
    _exact: OutU8s
    _places: OutF32Table
    _table: OutF64Table
    _numbers: dict[int, int]
    """By other: its place in `_strongest` and `_most`."""
    _strongest: OutI32s
    _most: OutF64Table

    def __init__(self, view: View, seen: Occurrences) -> None:
        self._view, self._seen, self._places = view, seen, seen.places
        self._starts, self._ends, self._kinds = seen.starts, seen.ends, seen.names.kinds
        self._linked = seen.linked.view(np.uint8)
        self._covered = are_covered(seen.starts, seen.ends, len(seen.stream)).view(np.uint8)
        self._others, self._idf = np.ascontiguousarray(seen.others, np.int32), view.words.idf
        self._first_tokens, self._end_tokens = seen.token_spans()
        self._exact = zero_u8s(len(self._starts))
        self._table = np.empty((len(self._starts), 14))
        self._rate()
        self._doubt()
        self._group()

    @property
    def surely_named(self) -> Ints:
        """The rows that the text names in prose, by words that hardly mean anything else."""
        rows = []
        at: i64
        for at in range(len(self._others)):
            is_sure: cython.bint = self._is_anchor(at) and self._table[at, _SURENESS] >= _SURE
            if is_sure and self._others[at] >= 0 and not self._linked[at]:
                rows.append(self._others[at])
        return distinct(np.array(rows, np.int32))

    def strongest(self, selection: Selection, count: i64) -> Ints:
        """The others whose best mentions are the strongest."""
        top: Top = Top(min(count, len(self._numbers)))
        number: i64
        for number in range(len(self._numbers)):
            row: i32 = self._others[self._strongest[number]]
            strength: f32 = self._table[self._strongest[number], _STRENGTH]
            if strength >= top.least and selection.admits(row):
                top.offer(strength, row, row)
        return np.array([top.entries[number].item for number in range(top.count)], np.int32)

    @property
    def seen(self) -> Occurrences:
        return self._seen

    @property
    def strengths(self) -> Floats:
        """By occurrence."""
        return np.asarray(self._table)[:, _STRENGTH]

    def names_heading_of(self, row: int) -> bool:
        return row in self._numbers and self._most[self._numbers[row], _HEADING_MAY_ANCHOR] > 0

    def holder_of(self, row: int) -> int:
        """The `Phrase.holder` of its strongest mention."""
        if row not in self._numbers or self._kinds[self._strongest[self._numbers[row]]] != _ANCHOR:
            return -1
        return int(self._seen.names.holders[self._strongest[self._numbers[row]]])

    def share_named(self, rows: Ints) -> float:
        """Of `rows`, and of one more that counts as named."""
        return (len(self._numbers.keys() & rows.tolist()) + 1.0) / (len(rows) + 1)

    def phrases(self, row: i32) -> list[Phrase]:
        """The spans of the source's text that plainly name the target, the best first."""
        order = []
        at: i64
        for at in range(len(self._others)):
            if self._others[at] == row and self._is_anchor(at):
                start, length = self._starts[at], self._ends[at] - self._starts[at]
                plainness, strength = self._table[at, _PLAINNESS], self._table[at, _STRENGTH]
                order.append((self._covered[at], -plainness, -length, -strength, start, at))
        found: dict[tuple[int, int], tuple[bool, int]] = {}
        for *_, at in sorted(order)[:_MOST_PHRASES]:
            span = self._first_tokens[at], self._end_tokens[at]
            is_heading, holder = found.get(span, (False, -1))
            is_heading |= self._kinds[at] == _HEADING and not self._covered[at]
            if self._kinds[at] == _ANCHOR:
                holder = max(holder, self._seen.names.holders.item(at))
            found[span] = is_heading, holder
        return [Phrase(*span, *facts) for span, facts in found.items()]

    def measure(self, wanted: Ints, out: OutF32Table) -> None:
        """Begin a table of zeros with (`FEATURES`, rows), mostly of the strongest mentions."""
        seen, numbers = self._seen, self._numbers
        named = [(at, numbers[row]) for at, row in enumerate(wanted.tolist()) if row in numbers]
        if not named:
            return
        at: i64
        number: i64
        chosen = np.array([self._strongest[number] for at, number in named])
        cues: OutF32Table = self._view.names.cues.of(
            seen.stream, seen.starts.take(chosen), seen.ends.take(chosen)
        )
        table: OutF64Table = self._table
        most: OutF64Table = self._most
        places: OutF32Table = self._places
        size: i64 = len(seen.stream)
        rivals: OutF64s = np.zeros(size)
        links: OutI32s = zero_i32s(size)  # by symbol
        for at in range(len(self._starts)):
            rivals[self._starts[at]] = max(rivals[self._starts[at]], table[at, _STRENGTH])
            links[self._starts[at]] += self._linked[at] and table[at, _STRENGTH] > 0.05
        values = cython.declare(cython.float[38])
        place: i64
        other: i64
        for place in range(len(named)):
            at, number = named[place]
            one: i64 = self._strongest[number]
            start: i64 = self._starts[one]
            kind: i32 = self._kinds[one]
            token: i64 = self._first_tokens[one]
            strength: f64 = table[one, _STRENGTH]
            nearby: i64 = 0
            for other in range(max(start - _NEARBY_SYMBOLS, 0), min(start + _NEARBY_SYMBOLS, size)):
                nearby += links[other]
            values = [
                1,  # found
                log1p(strength * 1e4),  # odds
                table[one, _RATE],
                most[number, _BEST_PRIOR],
                log1p(table[one, _USES]),
                log1p(table[one, _LINKS]),
                most[number, _ANY_EXACT],
                self._covered[one],
                table[one, _SPENT],
                table[one, _OWN],
                strength / rivals[start],  # share
                log(self._ends[one] - start),
                table[one, _IDF],
                most[number, _ANY_TITLE],
                kind == _ID,
                kind == _PART,
                kind == _SYNONYM,
                most[number, _ANY_ANCHOR],
                log(most[number, _COUNT]),
                log1p(max(token, 0)),  # position
                token < 0,  # in-title
                cues[0, place],
                cues[1, place],
                cues[2, place],
                log1p(nearby),
                table[one, _TELLING],
                1 - table[one, _SURENESS],
                table[one, _IS_DERIVED],
                places[0, one],  # prose
                sqrt(strength * table[one, _PLAINNESS]),
                log1p(places[1, one]),  # line-words
                places[2, one],
                places[3, one],
                places[4, one],
                kind == _HEADING,
                sqrt(most[number, _BEST_HEADING]),
                sqrt(most[number, _BEST_OTHER]),
                strength,
            ]
            for other in range(38):
                out[other, at] = values[other]

    @cython.cfunc
    def _rate(self) -> i32:
        """How often such a mention is a link."""
        seen, words = self._seen, self._view.words
        links: I32s = seen.names.links
        uses: I32s = seen.names.mentions
        first_terms: I32s = seen.names.first_terms
        sources: I64s = np.ascontiguousarray(seen.sources, np.int64)
        segment_of: I8s = words.map.segment_of
        written: U64s = seen.stream.spellings(seen.starts, seen.ends)
        spellings: U64s = seen.names.spellings
        idf: F32s = self._idf
        priors: F32s = _PRIORS
        table: OutF64Table = self._table
        at: i64
        for at in range(len(self._starts)):
            self._exact[at] = written[at] == spellings[at]
            # The base's counts include the source itself, unless it is a draft or was rewritten.
            is_counted: cython.bint = sources[at] >= 0 and not segment_of[sources[at]]
            is_counted = is_counted and not self._covered[at]
            table[at, _LINKS] = max(links[at] - (self._linked[at] if is_counted else 0), 0)
            table[at, _USES] = max(uses[at] - is_counted, table[at, _LINKS])
            table[at, _IDF] = idf[min(max(first_terms[at], 0), len(idf) - 1)]
            length: i64 = self._ends[at] - self._starts[at]
            rarity: f64 = min((table[at, _IDF] + 0.1) * length / _TELLING_IDF, 1)
            table[at, _PRIOR] = (
                priors[self._kinds[at]] * rarity * (1 if self._exact[at] else _INEXACT)
            )
            table[at, _RATE] = table[at, _LINKS] + _PRIOR_WEIGHT * table[at, _PRIOR]
            table[at, _RATE] /= table[at, _USES] + _PRIOR_WEIGHT
        return 0

    @cython.cfunc
    def _doubt(self) -> i32:
        """What speaks against this very mention."""
        seen, words = self._seen, self._view.words
        size: i64 = len(seen.stream)
        is_own: U8s = (seen.sources == seen.targets).view(np.uint8)
        gaps: I64s = seen.stream.sizes(seen.starts, seen.ends, words.lexicon) - seen.names.sizes
        first_terms: I32s = seen.names.first_terms
        last_terms: I32s = seen.names.last_terms
        terms: I32s = seen.stream.terms
        idf: F32s = self._idf
        rarest: f64 = 1 + log1p(words.count / 2)
        table: OutF64Table = self._table
        # The words may be spoken for: by a link that is there, or as the source's own name.
        by_links: OutI32s = zero_i32s(size + 1)
        by_own: OutI32s = zero_i32s(size + 1)
        at: i64
        symbol: i64
        for at in range(len(self._starts)):
            if self._linked[at] and table[at, _RATE] > 0.02:
                by_links[self._starts[at]] = max(by_links[self._starts[at]], self._ends[at])
            if is_own[at]:
                by_own[self._starts[at]] = max(by_own[self._starts[at]], self._ends[at])
        for symbol in range(size):
            by_links[symbol + 1] = max(by_links[symbol], by_links[symbol + 1])
            by_own[symbol + 1] = max(by_own[symbol], by_own[symbol + 1])
        for at in range(len(self._starts)):
            is_spent: cython.bint = (
                by_links[self._starts[at]] >= self._ends[at] and not self._linked[at]
            )
            table[at, _SPENT], table[at, _OWN] = (
                is_spent,
                by_own[self._starts[at]] >= self._ends[at],
            )
            doubts: f64 = (_DOUBT if self._covered[at] else 1) * (_DOUBT if is_spent else 1)
            doubts *= _DOUBT if table[at, _OWN] else 1
            rate: f64 = table[at, _RATE]
            table[at, _DOUBTS], table[at, _STRENGTH] = doubts, rate * doubts

            # The same stems may be other words: "perform tests" is no "Performance Testing".
            gap: i64 = max(gaps[at], -gaps[at])
            is_derived: cython.bint = gap > _PLURAL_LETTERS and not self._exact[at]
            plainness: f64 = self._places[0, at] * (_DERIVED if is_derived else 1)
            table[at, _IS_DERIVED], table[at, _PLAINNESS] = is_derived, plainness

            # One rare word, or two commoner ones, hardly stand in a text by chance.
            telling: f64 = 0
            for symbol in range(self._starts[at], self._ends[at]):
                telling += idf[min(terms[symbol], len(idf) - 1)] if terms[symbol] >= 0 else 0
            table[at, _TELLING] = telling = min(telling / rarest, 2)

            is_proven: cython.bint = table[at, _LINKS] >= _PROVING_LINKS and rate >= 0.5
            squared: f64 = min(telling * telling, 1)
            sureness: f64 = 1 if is_proven and telling >= _LEAST_PROVEN else squared * squared
            # A lone word that heads a section, or that a link was once on, is seldom a name.
            is_loose: cython.bint = self._kinds[at] >= _ANCHOR and first_terms[at] == last_terms[at]
            table[at, _SURENESS] = sureness * plainness * doubts * (_LOOSE if is_loose else 1)
            is_plain: cython.bint = self._kinds[at] <= _ID or (rate >= 0.05 and not is_spent)
            is_idle: cython.bint = is_loose and telling < _LEAST_PROVEN and rate < 0.5
            table[at, _MAY_ANCHOR] = is_plain and table[at, _IDF] > 0 and not is_idle
        return 0

    @cython.cfunc
    def _group(self) -> i32:
        """Find each other's strongest plain mention; of equals, the first."""
        others: I32s = self._others
        table: OutF64Table = self._table
        numbers: dict[int, int] = {}
        self._numbers = numbers
        self._strongest = zero_i32s(len(others))
        self._most = np.zeros((len(others), 8))
        at: i64
        for at in range(len(others)):
            if others[at] < 0:
                continue
            number: i64 = numbers.setdefault(others[at], len(numbers))
            best: i64 = self._strongest[number] if self._most[number, _COUNT] else at
            lead: f64 = table[at, _STRENGTH] * table[at, _PLAINNESS]
            lead -= table[best, _STRENGTH] * table[best, _PLAINNESS]
            is_better: cython.bint = lead > 0 or (
                not lead and self._starts[at] < self._starts[best]
            )
            self._strongest[number] = at if is_better else best
            self._most[number, _COUNT] += 1
            self._most[number, _BEST_PRIOR] = max(
                self._most[number, _BEST_PRIOR], table[at, _PRIOR] * table[at, _DOUBTS]
            )
            column: i64 = _BEST_HEADING if self._kinds[at] == _HEADING else _BEST_OTHER
            self._most[number, column] = max(self._most[number, column], table[at, _STRENGTH])
            if not self._covered[at]:
                if column == _BEST_HEADING and table[at, _MAY_ANCHOR]:
                    self._most[number, _HEADING_MAY_ANCHOR] = 1
                self._most[number, _ANY_EXACT] = max(
                    self._most[number, _ANY_EXACT], self._exact[at]
                )
                if self._kinds[at] == _TITLE:
                    self._most[number, _ANY_TITLE] = 1
                if self._kinds[at] == _ANCHOR:
                    self._most[number, _ANY_ANCHOR] = 1
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def _is_anchor(self, at: i64) -> cython.bint:
        is_anchor: cython.bint = self._table[at, _MAY_ANCHOR] > 0 and self._first_tokens[at] >= 0
        return is_anchor
