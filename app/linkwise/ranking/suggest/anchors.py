"""Where in its source's text a link could go: on some words, or else beside a sentence."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.ranking.query import Query
from linkwise.ranking.suggest.places import PROSE, places_of
from linkwise.records import is_linkable, longest_heading_line
from linkwise.text.tokens import token_spans

_CONTEXT = 60
_MOST_TRIED = 20
_LONGEST_SENTENCE = 400
_SENTENCE = re.compile(
    rf"\S.{{0,{_LONGEST_SENTENCE}}}?(?:[.!?](?=\s)|[。！？]|$)|\S.{{0,{_LONGEST_SENTENCE}}}"
)
# The rest of an address, a path, an option or a qualified name.
_CODE_BEFORE = re.compile(r"(?:\w[./\\]|::|[=$@#]|(?<!\w)--?|://\S*)$")
_CODE_AFTER = re.compile(r"[./\\]\w|::|=")
# The name `.crate` has the tokens of "the end. Crates".
_STARTS_WITH_STOP = re.compile(r"[.,;:!?]\s|[。、，；：！？]")


@dataclass(frozen=True)
class Span:
    """A stretch of a text, with the characters around it."""

    text: str
    start: int
    end: int
    """Code points into the source's `text`."""
    context: str

    @classmethod
    def within(cls, text: str, start: int, end: int) -> Self:
        return cls(text[start:end], start, end, text[max(start - _CONTEXT, 0) : end + _CONTEXT])


Place = Callable[[Span], Span | None]
"""Where an anchor stands in its source's markup. None if no link can go there."""


class Anchors:
    def __init__(self, source: Query, text: str, place: Place | None = None) -> None:
        self._source, self._text, self._place = source, text, place
        self._tokens = source.tokens

    def anchor(self, first: int, end: int) -> Span | None:
        """Of these tokens of the text, unless no link may go there."""
        if not self._text:
            return None
        start, stop = self._token(first)[0], self._token(end - 1)[1]
        is_code = _CODE_BEFORE.search(self._text[max(start - _CONTEXT, 0) : start])
        is_code = is_code or _CODE_AFTER.match(self._text, stop)
        if is_code or _STARTS_WITH_STOP.match(self._text, start) or self._is_heading(start):
            return None
        if self._unlinkable and not is_linkable(self._text, self._unlinkable, start, stop):
            return None
        span = Span.within(self._text, start, stop)
        return self._place(span) if self._place else span

    def sentence(self, target: Query) -> Span | None:
        """The one that has most of the target's telling words, if any has one."""
        if not self._text or len(self._tokens.line_tokens) < 2:
            return None
        weights = np.append(target.bag.weights, 0)
        known = np.append(target.bag.terms, np.iinfo(np.int32).max)

        def gains(terms: Ints, bounds: Ints) -> Floats:
            """Of each run of terms. A term counts once, and a long run is marked down."""
            places = known.searchsorted(terms)
            found = (known.take(places) == terms).nonzero()[0]
            cells = np.unique(bounds.searchsorted(found, "right") * len(known) + places[found])
            runs, places = np.divmod(cells, len(known))
            sums = np.bincount(runs, weights.take(places), len(bounds))[1:]
            return np.asarray(sums / (np.diff(bounds) + 20) ** 0.3)

        offsets, lexicon = self._tokens.line_offsets.tolist(), target.view.words.lexicon
        by_line = gains(self._tokens.terms, self._tokens.line_tokens) * self._prose
        for line in (-by_line).argsort(kind="stable")[:_MOST_TRIED].tolist():
            if by_line[line] > 0 and not self._is_heading(offsets[line]):
                written = self._text[offsets[line] : offsets[line + 1]].rstrip()
                sentences = list(_SENTENCE.finditer(written))
                terms = [lexicon.read("", sentence[0]).terms for sentence in sentences]
                bounds = np.cumsum([0, *map(len, terms)])
                start, end = sentences[gains(np.concatenate(terms), bounds).argmax()].span()
                return Span.within(self._text, offsets[line] + start, offsets[line] + end)
        return None

    def _token(self, number: int) -> tuple[int, int]:
        """The offsets of one of the text's tokens. Only its line is read."""
        number += self._tokens.title_length
        line = int(self._tokens.line_tokens.searchsorted(number, "right")) - 1
        offset, following = self._tokens.line_offsets[line : line + 2].tolist()
        spans = token_spans(self._text[offset:following])
        start, end = next(islice(spans, number - self._tokens.line_tokens[line], None))
        return offset + start, offset + end

    def _is_heading(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self._headings)

    @cached_property
    def _unlinkable(self) -> Sequence[int]:
        row = self._source.row
        return () if row is None else self._source.view.catalogue.unlinkable(row)

    @cached_property
    def _headings(self) -> list[tuple[int, int]]:
        row = self._source.row
        sections = () if row is None else self._source.view.catalogue.sections(row)
        found = (
            (s, self._text.find(s.title, s.start, s.start + longest_heading_line(s.title)))
            for s in sections
        )
        return [(section.start, at + len(section.title)) for section, at in found if at >= 0]

    @cached_property
    def _prose(self) -> Floats:
        tokens = self._tokens
        lines, lexicon = tokens.line_tokens, self._source.view.words.lexicon
        spans = lines[:-1], lines[:-1]
        prose: Floats = places_of(tokens.forms, tokens.terms, lines, spans, lexicon, None)[PROSE]
        return prose
