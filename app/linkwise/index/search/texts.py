"""What search keeps of one segment's texts: their languages, passages and postings."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import orjson

from linkwise.arrays import Array, Arrays, Ints, prefixed, section
from linkwise.arrays.ragged import Ragged, offsets_of
from linkwise.arrays.strings import Strings
from linkwise.index.search.cutter import Cutter
from linkwise.index.search.names import unnumbered
from linkwise.index.search.postings import Postings, Source, invert
from linkwise.records import Record
from linkwise.text.languages import recognise
from linkwise.text.lexicon import Lexicon
from linkwise.text.search_terms import SearchAnalyser
from linkwise.text.texts import UNREAD, Texts

_COLUMNS = (
    "languages",
    "passage_offsets",
    "heading_offsets",
    "firsts",
    "heading_ends",
    "sections",
    "starts",
)


@dataclass(frozen=True, eq=False)
class TextSegment:
    postings: Postings
    passages: Strings
    """Their texts, which share the bytes of the documents'."""
    headings: Strings
    """Each section's id and title, as JSON."""
    # By document
    languages: Ints
    passage_offsets: Ints
    heading_offsets: Ints
    # By passage
    firsts: Ints
    heading_ends: Ints
    """Positions: its first token, and the one after any heading that opens it."""
    sections: Ints
    """Its place among the document's, or -1 above the first."""
    starts: Ints
    """Its offset in the document's text."""

    @classmethod
    def build(
        cls, records: Sequence[Record], texts: Texts, lexicon: Lexicon, analyser: SearchAnalyser
    ) -> Self:
        cutter, bodies = Cutter(texts.forms, lexicon.form_lengths), _strings(texts, None)
        counts, table = array("q"), array("i")
        languages = texts.languages * np.uint8(analyser.recognises)
        title_lengths, is_unread = texts.title_lengths.data, (languages == UNREAD).data
        for number, record in enumerate(records):
            text = bodies[number]
            if is_unread[number]:
                languages[number] = recognise(record.title, text)
            found = cutter.cut(number, record.title, title_lengths[number], text, record.sections)
            counts.append(len(found) // 5)
            table.fromlist(found)
        firsts, heading_ends, sections, starts, byte_starts = (
            np.array(table).reshape(-1, 5).T.copy()
        )
        offsets = offsets_of(np.array(counts))
        earlier = offsets_of(np.array([len(record.sections) for record in records], np.int64))
        byte_offsets = texts.bodies.offsets[:-1].repeat(counts) + byte_starts
        headings = (
            orjson.dumps({"id": heading.id, "title": heading.title})
            for record in records
            for heading in record.sections
        )
        source = Source(
            texts.forms,
            lexicon.forms,
            texts.title_lengths,
            cutter.is_joined,
            languages,
            Ragged(offsets, firsts),
        )
        postings = invert(source, analyser)
        for number, record in enumerate(records):  # `Chapter 4.` is no part of a page's name
            if skipped := len(record.title) - len(unnumbered(record.title)):
                postings.title_lengths[number] -= len(record.title[:skipped].split())
        np.maximum(postings.title_lengths, 0, out=postings.title_lengths)
        return cls(
            postings,
            _strings(texts, np.append(byte_offsets, len(texts.bodies.values))),
            Strings(Strings.pack(headings)),
            *(source.languages, offsets, earlier, firsts, heading_ends, sections, starts),
        )

    @classmethod
    def restore(cls, arrays: Arrays, texts: Texts) -> Self:
        return cls(
            Postings.restore(section("postings", arrays)),
            _strings(texts, arrays["byte_offsets"]),
            Strings(section("headings", arrays)),
            *(arrays[name] for name in _COLUMNS),
        )

    def export(self) -> dict[str, Array]:
        return {
            **prefixed("postings", self.postings.export()),
            "byte_offsets": self.passages.arrays["offsets"],
            **prefixed("headings", self.headings.arrays),
            **{name: getattr(self, name) for name in _COLUMNS},
        }


def _strings(texts: Texts, offsets: Ints | None) -> Strings:
    """The bodies, cut at these offsets or else whole."""
    bodies = texts.bodies
    return Strings(
        {"bytes": bodies.values, "offsets": bodies.offsets if offsets is None else offsets}
    )
