"""Cut out the part of a text that shows best why it matched, and mark the words that did."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import TypeAlias

from linkwise.index.words import Spelling, Written

LENGTH = 200
_LEAD = 60  # characters before the match
_LONGEST_CUT_WORD = 20
_MOST_PLACES = 50
_MOST_TRIES = 1000
_MOST_SPELLINGS = 50
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai

Span: TypeAlias = tuple[int, int]


def snippet(text: str, written: Sequence[Written], start: int, end: int) -> str:
    """From between these offsets: around the best match, or else the opening."""
    if end - start > LENGTH:
        for first in range(len(written)):
            if window := _best_window(text, written[first:], start, end):
                return _cut(text, *window)
        start = end - len(text[start:end].lstrip())  # boilerplate is blanked out
    return _cut(text, start, min(start + LENGTH, end))


def highlights(text: str, written: Sequence[Written]) -> list[Span]:
    """In order, and none overlaps another."""
    found: list[Span] = []
    for word in written:
        for spelling in word.spellings[:_MOST_SPELLINGS]:
            if spelling[0] in text:
                found += _places(text, spelling, 0, len(text), _MOST_TRIES)
    if len(found) < 2:
        return found
    found.sort()
    merged = found[:1]
    for start, end in found[1:]:
        if start >= merged[-1][1]:
            merged.append((start, end))
        elif end > merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
    return merged


def _best_window(
    text: str, written: Sequence[Written], part_start: int, part_end: int
) -> Span | None:
    """Around the weightiest word, where most of the others stand near it."""
    first, *others = written
    best, most = None, -1
    places = chain.from_iterable(
        _places(text, spelling, part_start, part_end, _MOST_PLACES if others else 1)
        for spelling in first.spellings[:_MOST_SPELLINGS]
    )
    for place, _ in islice(places, _MOST_PLACES):
        start = max(min(place - _LEAD, part_end - LENGTH), part_start)
        end = min(start + LENGTH, part_end)
        window, held = text[start:end], 0
        for word in others:
            for spelling in word.spellings:
                if spelling[0] in window:
                    held += 1
                    break
        if held > most:
            best, most = (start, end), held
        if held == len(others):
            break
    return best


def _places(text: str, spelling: Spelling, start: int, stop: int, most: int) -> list[Span]:
    """Where it stands, other than inside a longer word."""
    word, found, tries = spelling[0], [], _MOST_TRIES
    place = text.find(word, start, stop)
    while place >= 0 and (tries := tries - 1):
        end = place + len(word)
        if len(spelling) > 1:
            end = _end_of(text, spelling[1:], end)
        before, after = text[place - 1 : place], text[end : end + 1]
        is_inside = (before.isalnum() and before < _FIRST_UNSPACED_SCRIPT) or (
            after.isalnum() and after < _FIRST_UNSPACED_SCRIPT
        )
        if end and (not is_inside or word >= _FIRST_UNSPACED_SCRIPT):
            found.append((place, end))
            if len(found) == most:
                break
        place = text.find(word, place + 1, stop)
    return found


def _end_of(text: str, tokens: Spelling, place: int) -> int:
    """0 if they do not follow there."""
    for token in tokens:
        while text[place : place + 1].isspace():
            place += 1
        if not text.startswith(token, place):
            return 0
        place += len(token)
    return place


def _cut(text: str, start: int, end: int) -> str:
    chunks = text[start:end].split()
    if chunks and start > 0 and _splits_word(text, start) and len(chunks[0]) < _LONGEST_CUT_WORD:
        del chunks[0]
    if chunks and _splits_word(text, end) and len(chunks[-1]) < _LONGEST_CUT_WORD:
        del chunks[-1]
    return "…" * (start > 0) + " ".join(chunks) + "…" * (end < len(text))


def _splits_word(text: str, place: int) -> bool:
    return place < len(text) and not (text[place - 1].isspace() or text[place].isspace())
