"""Cut out the part of a text that shows best why it matched."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from linkwise.arrays import Ints
from linkwise.index.words import Words
from linkwise.ragged import NO_ROWS
from linkwise.text.lexicon import PUNCTUATION

LENGTH = 200
_LEAD = 60  # characters before the match
_LONGEST_CUT_WORD = 20
_MOST_PLACES = 50
_MOST_TRIES = 1000
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai


def snippets(words: Words, texts: Mapping[int, str], terms: Ints) -> dict[int, str]:
    """`texts` and the result are by row. `terms` are the query's, the rarest first."""
    spellings = _spellings(words, [row for row in texts if len(texts[row]) > LENGTH], terms)
    return {
        row: _cut(text, _best_start(text, spellings.get(row, ()))) for row, text in texts.items()
    }


def _spellings(words: Words, rows: list[int], terms: Ints) -> dict[int, list[list[str]]]:
    """How each text writes each of the terms that it has. So we need not tokenise it again."""
    texts = [words.text_forms(row) for row in rows]
    forms = np.concatenate([NO_ROWS, *texts])
    ranks = np.zeros(terms.max(initial=0) - PUNCTUATION + 2, np.int8)  # later terms clip to a 0
    ranks[terms - PUNCTUATION] = np.arange(1, len(terms) + 1)
    ranks = ranks.take(words.lexicon.form_terms.take(forms) - PUNCTUATION, mode="clip")
    places = ranks.nonzero()[0]
    owners = np.array(rows).repeat([len(text) for text in texts])
    matches = zip(*(column.take(places).tolist() for column in (ranks, owners, forms)), strict=True)
    found: dict[int, dict[int, list[str]]] = {}
    for rank, row, form in sorted(dict.fromkeys(matches), key=itemgetter(0)):
        found.setdefault(row, {}).setdefault(rank, []).append(words.lexicon.forms[form])
    return {row: list(by_term.values()) for row, by_term in found.items()}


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
