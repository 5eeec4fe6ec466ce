"""Tokenised texts as they are kept: by their forms, which no setting changes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Ints, Mask, prefixed, section
from linkwise.arrays.ragged import Ragged, offsets_of
from linkwise.arrays.spool import spooled_each
from linkwise.text.lexicon import Tokens

UNREAD = 255
NO_BYTES: Ints = np.empty(0, np.uint8)


class Text(NamedTuple):
    """`Tokens` less the terms, with the text that they were read from."""

    forms: Ints
    title_length: int
    lines: Ints
    body: Ints = NO_BYTES
    """The text in UTF-8. Empty where only its tokens are needed."""

    @classmethod
    def of(cls, tokens: Tokens, text: str = "") -> Self:
        body = np.frombuffer(text.encode(), np.uint8) if text else NO_BYTES
        return cls(tokens.forms, tokens.title_length, tokens.lines, body)

    def only(self, kept: Mask) -> Self:
        """Without some of its tokens. A line that loses them all stays, empty."""
        places, lines = offsets_of(kept), self.lines.copy()
        lines[::2] = places[lines[::2]]
        return type(self)(self.forms[kept], int(places[self.title_length]), lines)


@dataclass(frozen=True)
class Texts:
    """Many a `Text`, as columns."""

    forms: Ragged
    title_lengths: Ints
    lines: Ragged
    bodies: Ragged = field(default_factory=lambda: Ragged.of([], np.uint8))
    languages: Ints = field(default_factory=lambda: NO_BYTES)
    """Those that `recognise` has given already, or else `UNREAD`."""

    @classmethod
    def of(cls, texts: Sequence[Text]) -> Self:
        return cls(
            Ragged.of([text.forms for text in texts]),
            np.array([text.title_length for text in texts], np.int32),
            Ragged.of([text.lines for text in texts]),
            Ragged.of([text.body for text in texts], np.uint8),
            np.full(len(texts), UNREAD, np.uint8),
        )

    @classmethod
    def joined(cls, blocks: Iterable[Self]) -> Self:
        """Of at least one block."""
        title_lengths, languages, *columns = spooled_each(
            [block.title_lengths, block.languages]
            + [part for lists in block._lists for part in (np.diff(lists.offsets), lists.values)]
            for block in blocks
        )
        forms, lines, bodies = map(Ragged, map(offsets_of, columns[::2]), columns[1::2])
        return cls(forms, title_lengths, lines, bodies, languages)

    @classmethod
    def gathered(cls, pieces: Sequence[Self], numbers: Ints) -> Self:
        """As `Ragged.gathered`."""
        columns = zip(*(piece._lists for piece in pieces), strict=True)
        forms, lines, bodies = (Ragged.gathered(lists, numbers) for lists in columns)
        title_lengths = np.concatenate([piece.title_lengths for piece in pieces])
        languages = np.concatenate([piece.languages for piece in pieces])
        return cls(forms, title_lengths[numbers], lines, bodies, languages[numbers])

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        forms, lines, bodies = (Ragged.restore(section(name, arrays)) for name in _LISTS)
        return cls(forms, arrays["title_lengths"], lines, bodies, arrays["languages"])

    def export(self) -> dict[str, Array]:
        arrays = {"title_lengths": self.title_lengths, "languages": self.languages}
        for name, lists in zip(_LISTS, self._lists, strict=True):
            arrays |= prefixed(name, lists.export())
        return arrays

    def __len__(self) -> int:
        return len(self.title_lengths)

    def __getitem__(self, number: int) -> Text:
        title_length = self.title_lengths.item(number)
        return Text(self.forms[number], title_length, self.lines[number], self.bodies[number])

    def blocks(self, tokens: int) -> Iterator[Self]:
        """In order and without bodies, each of about that many tokens. There is at least one."""
        for run in self.forms.runs(tokens):
            forms, lines = (lists.part(run.start, run.stop) for lists in (self.forms, self.lines))
            yield type(self)(forms, self.title_lengths[run], lines)

    @property
    def _lists(self) -> tuple[Ragged, Ragged, Ragged]:
        return self.forms, self.lines, self.bodies


_LISTS = ("forms", "lines", "bodies")
