"""Why a link was suggested, and where in the text it could go."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from linkwise.arrays import Ints
from linkwise.text.tokens import token_spans

ReadText = Callable[[int | None], str]
"""The original `text` of the document at a row; of the draft, for None."""

_CONTEXT = 60


@dataclass(frozen=True)
class Anchor:
    text: str
    start: int
    end: int
    """Code points into the source's `text`."""
    context: str


@dataclass(frozen=True)
class Reason:
    words: list[str]
    """Words that both documents use, the most telling first."""
    neighbours: Ints
    """Visible documents that are linked with both."""
    signals: list[tuple[str, float]]
    """The signals that raised the score most, each with its share of the rise."""
    anchor: Anchor | None


def anchor_at(text: str, first_token: int, length: int) -> Anchor | None:
    spans = list(islice(token_spans(text), first_token, first_token + length))
    if len(spans) < length:
        return None
    start, end = spans[0][0], spans[-1][1]
    return Anchor(text[start:end], start, end, text[max(start - _CONTEXT, 0) : end + _CONTEXT])
