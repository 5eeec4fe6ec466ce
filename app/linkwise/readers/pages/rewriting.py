"""A page's source as a site's preprocessors change it, with the way back to what was written."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from linkwise.readers.pages.page import Reference

Span = tuple[int, int]

# Noncharacters, which Unicode keeps for a program's own use.
OPENER, CLOSER = "\ufdd0", "\ufdd1"
STAND_IN = re.compile(f"{OPENER}([0-9]+){CLOSER}")
_LINE_END = re.compile(r"\r\n?")
_UNREADABLE = re.compile(f"[\0{OPENER}{CLOSER}\ud800-\udfff]")


class Construct(NamedTuple):
    """Syntax that the Markdown parser does not know, and that passes through it as one word."""

    written: str
    text: str = ""
    reference: Reference | None = None
    id: str = ""
    tag: str = ""
    """The HTML that it amounts to."""
    label: str | None = None
    """For the list item that it opens, which stands for some other block."""
    starts_list_table: bool = False
    is_extra: bool = False
    """Whether the reference is one of `Page.extras`."""


class _Edit(NamedTuple):
    start: int
    end: int
    old_start: int
    old_end: int


class Rewritten:
    def __init__(self, source: str) -> None:
        self.text = source
        self.constructs: list[Construct] = []
        self._rounds: list[list[_Edit]] = []
        if source.startswith("\ufeff"):
            self.edit([(0, 1, "")])
        if "\r" in source:
            self.replace(_LINE_END, lambda _: "\n")
        self.text = _UNREADABLE.sub(" ", self.text)

    def edit(self, changes: Iterable[tuple[int, int, str]]) -> None:
        """Replaces spans, which come in order and do not overlap."""
        parts, edits, done, length = list[str](), [], 0, 0
        for start, end, new in changes:
            parts += (self.text[done:start], new)
            length += start - done
            edits.append(_Edit(length, length + len(new), start, end))
            length, done = length + len(new), end
        if edits:
            self.text = "".join(parts) + self.text[done:]
            self._rounds.append(edits)

    def replace(
        self,
        pattern: re.Pattern[str],
        replacement: Callable[[re.Match[str]], str | Construct | None],
        spared: Callable[[str], Sequence[Span]] | None = None,
    ) -> None:
        """A match stays if `replacement` gives None, or if it starts in a span that is spared."""
        match = pattern.search(self.text)
        spans = spared(self.text) if match and spared else ()
        changes = []
        while match:
            start, end = match.span()
            index = bisect_right(spans, (start, len(self.text)))
            if index and start < spans[index - 1][1]:
                end = spans[index - 1][1]
            elif (new := replacement(match)) is not None:
                changes.append((start, end, new if isinstance(new, str) else self.stand_in(new)))
            match = pattern.search(self.text, max(end, start + 1)) if end < len(self.text) else None
        self.edit(changes)

    def stand_in(self, construct: Construct) -> str:
        self.constructs.append(construct._replace(written=self.as_written(construct.written)))
        return f"{OPENER}{len(self.constructs) - 1}{CLOSER}"

    def construct(self, number: str) -> Construct:
        """An entity or an included file can spell a stand-in that was never made."""
        known = len(number) < 10 and int(number) < len(self.constructs)
        return self.constructs[int(number)] if known else Construct("")

    def as_written(self, text: str) -> str:
        if OPENER not in text:
            return text
        return STAND_IN.sub(lambda match: self.construct(match[1]).written, text)

    def source_span(self, start: int, end: int) -> Span:
        """An end within a replacement moves out to the edge of what was replaced."""
        for edits in reversed(self._rounds):
            start, end = _before(edits, start)[0], _before(edits, end - 1)[1]
        return start, end


def _before(edits: list[_Edit], position: int) -> Span:
    """What the character at a position was made from."""
    if index := bisect_left(edits, (position + 1,)):
        edit = edits[index - 1]
        if position < edit.end:
            return edit.old_start, edit.old_end
        position += edit.old_end - edit.end
    return position, position + 1
