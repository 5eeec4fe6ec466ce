"""The documents that a search all but names: by their title, or by a token that few others hold.

BM25 adds words up, so some common ones can outweigh the one that the searcher typed on purpose.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from unicodedata import normalize

import numpy as np

from linkwise.arrays import Ints
from linkwise.index.catalogue import Catalogue
from linkwise.index.selection import Selection
from linkwise.index.words.bm25 import Bm25Query
from linkwise.index.words.index import Words
from linkwise.index.words.segment import Segment
from linkwise.ragged import NO_ROWS, span_positions
from linkwise.text.analyser import fold
from linkwise.text.lexicon import PUNCTUATION

RARE_UP_TO = 3
"""Documents."""
RARITY_RATIO = 5
_SHORTEST_CODE = 3
_CODE_MARK = re.compile(r"[\d_]")
_CHUNK = re.compile(r"[!-~]+")
_MOST_COMPOUNDS = 3
_MOST_PARTS = 8
_COMPOUND_CANDIDATES = 100
_MOST_POSTINGS = 100_000
_COMPARED_TITLES = 20_000
_MOST_TITLED = 100


def exact_matches(
    words: Words,
    catalogue: Catalogue,
    text: str,
    terms: Ints,
    query: Bm25Query,
    selection: Selection,
) -> Counter[int]:
    """By selected row: in how many ways it matches exactly. `terms` and `query` are the text's."""
    found = Counter[int]()
    if not len(query.terms):
        return found
    if query.known_share == 1:
        titled = _titled(words, terms[terms != PUNCTUATION], query.terms[:1], selection)
        found.update(titled)
        found.update(_spelt_alike(catalogue, titled, text))
    for term in _rare_terms(words, query):
        found.update(selection.keep(_holders(words, term)).tolist())
    for parts in islice(_compounds(words, text), _MOST_COMPOUNDS):
        holders = _compound_holders(words, parts, selection)
        if len(text.split()) == 1:
            found.update(holders)
        elif len(few := list(islice(holders, RARE_UP_TO + 1))) <= RARE_UP_TO:
            found.update(few)
    return found


def _spelt_alike(catalogue: Catalogue, rows: list[int], text: str) -> list[int]:
    """Terms drop endings and punctuation, so `C` and `C++` have the same ones. Case and accents
    decide only between titles that differ in nothing else."""
    titles = {row: "".join(catalogue.title(row).split()) for row in rows}
    typed = "".join(text.split())
    verbatim = [row for row in rows if titles[row] == typed]
    return verbatim or [row for row in rows if fold(titles[row]) == fold(typed)]


def _titled(words: Words, terms: Ints, rarest: Ints, selection: Selection) -> list[int]:
    """Selected rows whose titles have just these terms, in this order."""
    if terms.min() < 0:
        return []
    content_words = np.count_nonzero(~words.lexicon.stop.take(terms))
    rows: list[int] = []
    for number, segment in enumerate(words.segments):
        ((start,), (length,)) = segment.posting_spans(rarest)
        postings = slice(start, start + length)
        slots = segment.posting_slots[postings][segment.posting_title_counts[postings] > 0]
        slots = slots[segment.title_word_counts.take(slots) == content_words]
        if len(slots):
            held = segment.rows.take(slots)
            slots = slots[selection.mask.take(held) & (words.segment_of.take(held) == number)]
            slots = _with_title(words, segment, slots[:_COMPARED_TITLES], terms)
            rows += segment.rows.take(slots[:_MOST_TITLED]).tolist()
    return rows


def _with_title(words: Words, segment: Segment, slots: Ints, terms: Ints) -> Ints:
    lengths = segment.title_lengths.take(slots)
    forms = segment.token_forms.take(span_positions(segment.token_offsets.take(slots), lengths))
    titles = words.lexicon.form_terms.take(forms)
    owners = np.arange(len(slots)).repeat(lengths)
    is_word = titles != PUNCTUATION
    fits = np.bincount(owners[is_word], minlength=len(slots)) == len(terms)
    is_same = titles[is_word & fits.take(owners)].reshape(-1, len(terms)) == terms
    same: Ints = slots[fits][is_same.all(axis=1)]
    return same


def _rare_terms(words: Words, query: Bm25Query) -> Iterator[int]:
    """Codes, and a word that is far rarer than all the others. A sentence has some rare words
    by chance, so rarity alone is not enough."""
    counts = query.document_counts.tolist()
    stands_out = query.known_share == 1 and all(n >= RARITY_RATIO * counts[0] for n in counts[1:])
    for place, term in enumerate(query.terms.tolist()):
        if counts[place] > RARE_UP_TO:
            return
        if (stands_out and place == 0) or _is_code(words.lexicon.terms[term]):
            yield term


def _is_code(token: str) -> bool:
    return len(token) >= _SHORTEST_CODE and _CODE_MARK.search(token) is not None


def _holders(words: Words, term: int) -> Ints:
    found = [NO_ROWS]
    for number, segment in enumerate(words.segments):
        ((start,), (length,)) = segment.posting_spans(np.array([term]))
        rows = segment.rows.take(segment.posting_slots[start : start + length][:_MOST_POSTINGS])
        found.append(rows[words.segment_of.take(rows) == number])
    return np.concatenate(found)


def _compounds(words: Words, text: str) -> Iterator[Ints]:
    """The terms of each code that is written in parts, such as `OPS-12`."""
    if _CODE_MARK.search(text):
        for chunk in filter(_is_code, dict.fromkeys(_CHUNK.findall(normalize("NFKC", text)))):
            terms = words.read("", chunk).terms
            parts = terms[terms != PUNCTUATION]
            if 1 < len(parts) <= _MOST_PARTS and parts.min() >= 0:
                yield parts


def _compound_holders(words: Words, parts: Ints, selection: Selection) -> Iterator[int]:
    """Selected rows that have the parts side by side."""
    rarest, *others = sorted(set(parts.tolist()), key=words.document_counts.item)
    rows = selection.keep(_holders(words, rarest))
    for term in others:
        if words.document_counts[term] <= _MOST_POSTINGS:
            rows = rows[np.isin(rows, _holders(words, term), kind="table")]
    needle = parts.tobytes()  # bytes can be searched for a run, and arrays cannot
    for row in rows[:_COMPOUND_CANDIDATES].tolist():
        terms = words.tokens(row).terms
        if terms[terms != PUNCTUATION].tobytes().find(needle) % parts.itemsize == 0:
            yield row
