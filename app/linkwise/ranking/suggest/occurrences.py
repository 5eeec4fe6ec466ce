"""Find the names in the texts that a link would start from."""

from dataclasses import dataclass

import numpy as np

from linkwise.arrays import Floats, Ints, Mask
from linkwise.arrays.ragged import offsets_of, span_positions
from linkwise.index.names import LONGEST, Names, NameTable, Stream
from linkwise.index.words import find_excerpts
from linkwise.ranking.query import Query
from linkwise.ranking.suggest.places import places_of

READ_TOKENS = 30_000
"""Names further into a text are not looked for."""
DRAFT = -2
"""Stands for the row of a draft."""
_USES_PER_SECTION = 6
_REACH = (6, LONGEST)
_LINKS_PER_SOURCE = 1000


@dataclass(frozen=True)
class Occurrences:
    """The places in some text where a document's name stands."""

    stream: Stream
    section_starts: Ints
    """By section: its first token's place in the source's text; negative within the title."""
    # By occurrence
    starts: Ints
    ends: Ints
    names: Names
    sources: Ints
    targets: Ints
    linked: Mask
    """Whether the source links to the target already."""
    others: Ints
    """The source or target that is not the query; negative if the query is neither."""
    places: Floats
    """As `places_of` gives them."""

    def token_spans(self) -> tuple[Ints, Ints]:
        """The first token of each in its source's text, and the one after its last."""
        return self.stream.token_spans(self.starts, self.ends, self.section_starts)


def names_in_query(query: Query) -> Occurrences:
    view, tokens = query.view, query.tokens
    forms, terms = tokens.forms[:READ_TOKENS], tokens.terms[:READ_TOKENS]
    title_length = min(tokens.title_length, READ_TOKENS)
    bounds = np.array([0, title_length, len(forms)])
    stream = Stream(forms, terms, bounds, view.names.marks)
    starts, ends, names = view.names.match(stream)
    targets = view.graph.resolved.take(names.targets)
    sources = np.array([_row_of(query)]).repeat(len(targets))
    linked = are_among(targets, query.outgoing)
    section_starts = np.array([-title_length, 0])
    lines = np.concatenate([bounds[:2], np.minimum(tokens.line_tokens, len(forms)), bounds[2:]])
    spans = stream.token_spans(starts, ends)
    places = places_of(forms, terms, lines, spans, view.words.lexicon, view.names.marks)
    return Occurrences(
        stream, section_starts, starts, ends, names, sources, targets, linked, targets, places
    )


def names_of_query(query: Query) -> Names:
    index = query.view.names
    if query.row is None:
        return index.names_of_draft(query.tokens, DRAFT, query.view.words)
    return index.names_of(query.row)


def query_named_in(rows: Ints, query: Query, own_names: Names) -> Occurrences:
    """The query's names in these documents, and rivals. Only the stretches around them are read."""
    view = query.view
    forms, terms, bounds, lines, sections, firsts, lengths = find_excerpts(
        view.words, rows, own_names.first_terms, _REACH, _USES_PER_SECTION, READ_TOKENS
    )
    read = span_positions(firsts, lengths)
    stream = Stream(forms[read], terms[read], offsets_of(lengths), view.names.marks)
    drafted = [NameTable.of(own_names)] if query.row is None else []
    starts, ends, names = view.names.match(stream, *drafted)

    stored = view.graph.resolved.take(names.targets, mode="clip")
    targets = np.where(names.targets == DRAFT, DRAFT, stored)
    positions = sections[stream.sections[starts]] // 2
    owners, reached = view.graph.outgoing.gather(rows, _LINKS_PER_SOURCE)
    linked = are_among(positions << 32 | targets, owners << 32 | reached)
    sources = rows[positions]
    others = np.where(targets == _row_of(query), sources, -1)
    section_starts = firsts - bounds[sections | 1]
    first_tokens, end_tokens = stream.token_spans(starts, ends)
    spans = read.take(first_tokens), read.take(end_tokens - 1) + 1
    places = places_of(forms, terms, lines, spans, view.words.lexicon, view.names.marks)
    return Occurrences(
        stream, section_starts, starts, ends, names, sources, targets, linked, others, places
    )


def _row_of(query: Query) -> int:
    return DRAFT if query.row is None else query.row


def are_among(values: Ints, ascending: Ints) -> Mask:
    return ascending.searchsorted(values, "right") > ascending.searchsorted(values)
