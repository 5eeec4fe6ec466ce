"""The names of every live document: the phrases by which a text may mention it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Ints, prefixed, section
from linkwise.arrays.ragged import offsets_of, span_positions
from linkwise.arrays.shards import over_shards, slices
from linkwise.index.catalogue import Catalogue
from linkwise.index.graph import Graph
from linkwise.index.names.sources import (
    OPENING_TOKENS,
    Names,
    names_in_openings,
    names_in_strings,
    written_names,
)
from linkwise.index.names.stream import Stream, laid_out, marks_of
from linkwise.index.names.table import NameTable
from linkwise.index.names.usage import Cues, count_usage, without_idle
from linkwise.index.segments import SegmentMap
from linkwise.index.words import Words
from linkwise.records import Record
from linkwise.text.boilerplate import hidden, in_text
from linkwise.text.lexicon import Lexicon, Tokens

_BLOCK_TOKENS = 250_000
_BLOCK_RECORDS = 25_000
_MOST_TARGETS = 32


class Matches(NamedTuple):
    """Each place where a name stands, once for each document that it may mean."""

    starts: Ints
    ends: Ints
    names: Names


@dataclass(frozen=True)
class NameIndex:
    """A table for each segment. An entry counts while its holder has not been written since."""

    map: SegmentMap
    tables: tuple[NameTable, ...]
    cues: Cues
    marks: Ints

    @classmethod
    def build(
        cls, records: Sequence[Record], rows: Mapping[str, int], words: Words, graph: Graph
    ) -> Self:
        marks, everything = marks_of(words.lexicon), np.arange(len(records))
        blocks = slices(len(records), _BLOCK_RECORDS)
        shards = (_with_rows(records[block], rows.get) for block in blocks)
        written = over_shards("names", partial(_written, words.lexicon, marks), shards, "processes")
        parts: list[Names] = []
        for block, own in zip(blocks, written, strict=True):
            opening = _base_stream(words, everything[block], marks, OPENING_TOKENS)
            parts += (names_in_openings(opening, everything[block], words.lexicon), own)
        table = NameTable.of(Names.joined(parts).without_repeats().without_common_headings())
        counted, cues = count_usage(table, _base_blocks(words, marks), graph)
        table = NameTable.of(without_idle(counted, words.lexicon.stop), graph.resolved)
        return cls(SegmentMap.of_base(len(records), len(rows)), (table,), cues, marks)

    @classmethod
    def restore(cls, arrays: Arrays, catalogue: Catalogue) -> Self:
        table = NameTable.restore(section("table", arrays))
        return cls(catalogue.map, (table,), Cues(**section("cues", arrays)), arrays["marks"])

    def export(self) -> dict[str, Array]:
        (table,) = self.tables
        cues = prefixed("cues", vars(self.cues))
        return {**prefixed("table", table.export()), **cues, "marks": self.marks}

    def updated(
        self,
        written: Collection[int],
        deleted: Sequence[int],
        catalogue: Catalogue,
        words: Words,
        graph: Graph,
    ) -> Self:
        """`catalogue`, `words` and `graph` already hold the change."""
        marks = marks_of(words.lexicon)

        def build(rows: Ints) -> NameTable:
            records = [*map(catalogue.record, rows.tolist())]
            texts = [_opening(_titled(words, row)) for row in rows.tolist()]
            parts = (
                names_in_openings(Stream(*laid_out(texts), marks), rows, words.lexicon),
                _written(words.lexicon, marks, _with_rows(records, catalogue.name_row)),
            )
            names = self._counted(Names.joined(parts).without_repeats().without_common_headings())
            return NameTable.of(names, graph.resolved)

        weight = sum(1 + len(r.anchors) + len(r.sections) for r in map(catalogue.record, written))
        segments = self.map.updated(written, deleted, catalogue.size, weight)
        return replace(self, map=segments, tables=segments.pieces(self.tables, build), marks=marks)

    @cached_property
    def without_stated(self) -> Self:
        """Less the names that only a document's metadata gives."""
        return replace(self, tables=tuple(table.without_stated for table in self.tables))

    def names_of(self, row: int) -> Names:
        rows, segment_of = np.array([row]), self.map.segment_of
        return Names.joined(
            [
                table.names[table.entries_of(rows, segment_of, segment, True)[1]]
                for segment, table in enumerate(self.tables)
            ]
        )

    def words_of(self, rows: Ints) -> tuple[Ints, Ints]:
        """The first and last term of every name of distinct `rows`, each after its position.
        Headings do not count, and a mark is negative."""
        all_owners: list[Ints] = []
        terms: list[Ints] = []
        for segment, table in enumerate(self.tables):
            owners, entries = table.entries_of(rows, self.map.segment_of, segment, False)
            all_owners += owners, owners
            terms += table.names.first_terms.take(entries), table.names.last_terms.take(entries)
        return np.concatenate(all_owners), np.concatenate(terms)

    def names_of_draft(self, tokens: Tokens, row: int, words: Words) -> Names:
        """`row` stands for the draft among the targets."""
        opening = Stream(*laid_out([_opening(tokens)]), self.marks)
        return self._counted(names_in_openings(opening, np.array([row]), words.lexicon))

    def match(self, stream: Stream, *others: NameTable) -> Matches:
        parts = []
        for segment, table in enumerate((*self.tables, *others)):
            segment_of = self.map.segment_of if segment < len(self.tables) else None
            starts, ends, entries = table.match(stream, segment_of, segment)
            parts.append(Matches(starts, ends, table.names[entries]))
        if len(parts) == 1:
            return parts[0]
        all_starts, all_ends, names = zip(*parts, strict=True)
        return Matches(np.concatenate(all_starts), np.concatenate(all_ends), Names.joined(names))

    def _counted(self, names: Names) -> Names:
        """Give new entries the base's counts, so that an edit does not forget a page's past."""
        known = self.tables[0].names
        mentions, links = np.zeros((2, len(names)), np.int32)
        firsts = known.keys.searchsorted(names.keys)
        counts = np.minimum(known.keys.searchsorted(names.keys, "right") - firsts, _MOST_TARGETS)
        which, entries = np.arange(len(names)).repeat(counts), span_positions(firsts, counts)
        same = known.targets[entries] == names.targets[which]
        mentions[which[same]] = known.mentions[entries[same]]
        links[which[same]] = known.links[entries[same]]
        return replace(names, mentions=mentions, links=links)


def _titled(words: Words, row: int) -> Tokens:
    """A title names its page whole, whatever a template dictates of it."""
    tokens = words.tokens(row)
    return hidden(tokens, in_text(words.boilerplate_of(row), tokens.title_length))


def _opening(tokens: Tokens) -> Tokens:
    end = tokens.title_length + OPENING_TOKENS
    return Tokens(tokens.forms[:end], tokens.terms[:end], tokens.title_length)


def _with_rows(
    records: Sequence[Record], row_of: Callable[[str], int | None]
) -> tuple[Sequence[Record], dict[str, int]]:
    named = {name for record in records for name in (record.id, *record.anchors)}
    return records, {name: row for name in named if (row := row_of(name)) is not None}


def _written(
    lexicon: Lexicon, marks: Ints, shard: tuple[Sequence[Record], Mapping[str, int]]
) -> Names:
    records, rows = shard
    strings: list[str] = []
    numbers: list[int] = []
    for record in records:
        holder = rows[record.id]
        for string, kind, target in written_names(record):
            if (row := rows.get(target)) is not None:
                strings.append(string)
                numbers += kind, row, holder
    kinds, targets, holders = np.fromiter(numbers, np.int32).reshape(-1, 3).T
    return names_in_strings(strings, kinds, targets, holders, lexicon, marks)


def _base_blocks(words: Words, marks: Ints) -> Iterator[tuple[Ints, Stream]]:
    for run in words.base_texts.forms.runs(_BLOCK_TOKENS):
        rows = np.arange(run.start, run.stop)
        yield rows, _base_stream(words, rows, marks, np.iinfo(np.int32).max)


def _base_stream(words: Words, rows: Ints, marks: Ints, text_tokens: int) -> Stream:
    """The `rows` are consecutive."""
    tokens, title_lengths = words.base_texts.forms, words.base_texts.title_lengths
    starts, titles = tokens.offsets[rows], title_lengths[rows]
    texts = np.minimum(tokens.offsets[rows + 1] - starts - titles, text_tokens)
    places = span_positions(starts, titles + texts)
    first, end = (rows[0], rows[-1] + 1) if len(rows) else (0, 0)
    terms = words.base_terms(slice(first, end)).take(places - tokens.offsets[first])
    bounds = offsets_of(np.column_stack([titles, texts]).ravel())
    forms, in_title = tokens.values.take(places), span_positions(bounds[:-1:2], titles)
    terms[in_title] = words.lexicon.form_terms.take(forms.take(in_title))
    return Stream(forms, terms, bounds, marks)
