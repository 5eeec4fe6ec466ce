"""Find known boilerplate in texts, and take it out of them.

*Spans* are pairs, end to end: a first token and the one after the last, counted from the title's.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from linkwise.arrays import Array, Ints, Mask
from linkwise.arrays.loops import looked_up
from linkwise.arrays.ragged import NO_ROWS, Ragged, distinct, offsets_of, span_positions
from linkwise.text.boilerplate.titles import NO_RULES, dictated_tokens
from linkwise.text.boilerplate.windows import Windows
from linkwise.text.lexicon import PUNCTUATION, UNSEEN, Lexicon, Tokens
from linkwise.text.texts import Text, Texts
from linkwise.text.tokens import token_spans

_BLOCK_TOKENS = 200_000
_SIEVE_SHIFT = np.uint64(64 - 18)


@dataclass(frozen=True, eq=False)
class Boilerplate:
    keys: Ints = field(default_factory=lambda: np.empty(0, np.uint64))
    """Of `Windows`, ascending. They hold for one lexicon."""
    title_rules: Ints = field(default_factory=lambda: NO_RULES)

    def __bool__(self) -> bool:
        return len(self.keys) > 0

    def __or__(self, other: Self) -> Self:
        if not other:
            return self
        rules = np.concatenate([self.title_rules, other.title_rules])
        return type(self)(distinct(self.keys, other.keys), rules)

    def is_like(self, other: Self) -> bool:
        return all(map(np.array_equal, self.export().values(), other.export().values()))

    def export(self) -> dict[str, Array]:
        return {"keys": self.keys, "title_rules": self.title_rules}

    def spans(self, texts: Texts, lexicon: Lexicon) -> Ragged:
        """Of stored texts."""
        if not self or not len(texts):
            return Ragged(np.zeros(len(texts) + 1, np.int64), NO_ROWS)
        found = [
            self._spans(block, looked_up(lexicon.form_terms, block.forms.values), lexicon)
            for block in texts.blocks(_BLOCK_TOKENS)
        ]
        lengths, spans = map(np.concatenate, zip(*found, strict=True))
        return Ragged(offsets_of(lengths), spans)

    def spans_of(self, draft: Tokens, lexicon: Lexicon) -> Ints:
        return self._spans(Texts.of([Text.of(draft)]), draft.terms, lexicon)[1] if self else NO_ROWS

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """The positions of those that it has, and their positions in its own."""
        likely = self._sieve.take((keys >> _SIEVE_SHIFT).view(np.int64)).nonzero()[0]
        places = self.keys.searchsorted(keys.take(likely))
        is_known = self.keys.take(places, mode="clip") == keys.take(likely)
        return likely[is_known], places[is_known]

    def _spans(self, texts: Texts, terms: Ints, lexicon: Lexicon) -> tuple[Ints, Ints]:
        windows = Windows(texts, terms != PUNCTUATION, lexicon)
        known = self.find(windows.keys)[0]
        if not len(known):
            return np.zeros(len(texts), np.int64), NO_ROWS
        words = distinct(windows.words_of(known))
        owners = windows.word_offsets.searchsorted(words, "right") - 1
        opens = np.append(True, (np.diff(words) > 1) | (np.diff(owners) > 0))
        firsts, lasts = words[opens], words[np.roll(opens, -1)]

        # A span takes in the bullet before it and the punctuation after it, within its lines.
        tokens = np.append(windows.tokens, len(terms))
        line_starts = windows.line_starts[windows.line_of(firsts)]
        is_within = (firsts > 0) & (tokens[firsts - 1] >= line_starts)
        starts = np.where(is_within, tokens[firsts], line_starts)
        ends = np.minimum(tokens[lasts + 1], windows.line_starts[windows.line_of(lasts) + 1])
        if len(self.title_rules):
            holders = windows.word_offsets.searchsorted(windows.starts[known], "right") - 1
            titled = dictated_tokens(self.title_rules, texts, windows.keys[known], holders, lexicon)
            starts = np.sort(np.append(starts, np.setdiff1d(titled, titled + 1)))
            ends = np.sort(np.append(ends, np.setdiff1d(titled + 1, titled)))
        owners = texts.forms.offsets.searchsorted(starts, "right") - 1
        spans = np.column_stack([starts, ends]) - texts.forms.offsets[owners, None]
        return 2 * np.bincount(owners, minlength=len(texts)), spans.ravel().astype(np.int32)

    @cached_property
    def _sieve(self) -> Mask:
        """Turns most windows away at less cost than a search."""
        sieve = np.zeros(1 << 64 - int(_SIEVE_SHIFT), bool)
        sieve[self.keys >> _SIEVE_SHIFT] = True
        return sieve


def span_tokens(spans: Ints) -> Ints:
    return span_positions(spans[::2], spans[1::2] - spans[::2])


def hidden(tokens: Tokens, spans: Ints) -> Tokens:
    """The spans' terms become `UNSEEN`: they match nothing, and every token keeps its place."""
    if not len(spans):
        return tokens
    terms = tokens.terms.copy()
    terms[span_tokens(spans)] = UNSEEN
    return replace(tokens, terms=terms)


def in_text(spans: Ints, title_length: int) -> Ints:
    return spans[2 * spans[::2].searchsorted(title_length) :]


def blanked_page(title: str, text: str, lines: Ints, spans: Ints) -> tuple[str, str]:
    """A title and a text, both `blanked`."""
    if not len(spans):
        return title, text
    in_title = spans[: len(spans) - len(in_text(spans, lines.item(0)))]
    own_title = blanked(title, np.array([0, 0, lines[0], len(title)]), in_title)
    if len(in_title) and not any(map(str.isalnum, own_title)):
        own_title = ""  # not the dashes of a date
    return own_title, blanked(text, lines, spans)


def blanked(text: str, lines: Ints, spans: Ints) -> str:
    """With spaces for the spans, so that every offset holds. `lines` is as in `Tokens`."""
    if not len(spans := in_text(spans, lines.item(0))):
        return text
    numbers = lines[::2].searchsorted(spans, "right") - 1
    firsts, offsets = lines[::2][numbers], lines[1::2]
    parts, done = [], 0
    reading, taken, unread = -1, 0, token_spans("")
    for at, (line, place) in enumerate(
        zip(numbers.tolist(), (spans - firsts).tolist(), strict=True)
    ):
        cut = offsets.item(line)
        if place:
            if line != reading:
                reading, taken, unread = line, 0, token_spans(text[cut : offsets[line + 1]])
            cut += next(islice(unread, place - taken, None), (0, 0))[0]
            taken = place + 1
        parts.append(" " * len(text[done:cut]) if at % 2 else text[done:cut])
        done = max(cut, done)
    return "".join([*parts, text[done:]])
