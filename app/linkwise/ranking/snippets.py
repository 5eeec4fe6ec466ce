"""Cut out the part of a text that shows best why it matched."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from linkwise.arrays import Ints
from linkwise.index.words import Words

LENGTH = 200
_LEAD = 60  # characters before the match
_LONGEST_CUT_WORD = 20
_MOST_PLACES = 50
_MOST_TRIES = 1000
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai


def snippet(words: Words, row: int, text: str, terms: Ints) -> str:
    """`text` is the row's, and `terms` are the query's, the rarest first."""
    if len(text) <= LENGTH:
        return " ".join(text.split())
    return _cut(text, _best_start(text, _spellings(words, row, terms)))


def _spellings(words: Words, row: int, terms: Ints) -> list[list[str]]:
    """How the text writes each of the terms that it has. So we need not tokenise it again."""
    tokens = words.tokens(row)
    forms, found = tokens.forms[tokens.title_length :], tokens.terms[tokens.title_length :]
    written = (dict.fromkeys(forms[found == term].tolist()) for term in terms.tolist())
    return [[words.lexicon.forms[form] for form in some] for some in written if some]


def _best_start(text: str, spellings: Sequence[Sequence[str]]) -> int:
    """The window around the rarest word that holds most of the others."""
    if not spellings:
        return 0
    places = chain.from_iterable(_places(text, word) for word in spellings[0])
    best_start, most = 0, -1
    for place in islice(places, _MOST_PLACES):
        start = max(min(place - _LEAD, len(text) - LENGTH), 0)
        window = text[start : start + LENGTH]
        held = sum(any(word in window for word in written) for written in spellings[1:])
        if held > most:
            best_start, most = start, held
        if held == len(spellings) - 1:
            break
    return best_start


def _places(text: str, word: str) -> Iterator[int]:
    """Where it stands, other than inside a longer word."""
    place = -1
    for _ in range(_MOST_TRIES):
        if (place := text.find(word, place + 1)) < 0:
            return
        end = place + len(word)
        if word >= _FIRST_UNSPACED_SCRIPT or not (
            _continues_word(text[place - 1 : place]) or _continues_word(text[end : end + 1])
        ):
            yield place


def _continues_word(character: str) -> bool:
    return character.isalnum() and character < _FIRST_UNSPACED_SCRIPT


def _cut(text: str, start: int) -> str:
    end = start + LENGTH
    chunks = text[start:end].split()
    if start > 0 and _splits_word(text, start) and len(chunks[0]) < _LONGEST_CUT_WORD:
        del chunks[0]
    if chunks and _splits_word(text, end) and len(chunks[-1]) < _LONGEST_CUT_WORD:
        del chunks[-1]
    return "…" * (start > 0) + " ".join(chunks) + "…" * (end < len(text))


def _splits_word(text: str, place: int) -> bool:
    return place < len(text) and not (text[place - 1].isspace() or text[place].isspace())
