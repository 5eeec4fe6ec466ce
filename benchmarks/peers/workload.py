"""The same documents and queries for every engine, made from any corpus."""

import random
import re
import zlib
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import Literal, NamedTuple

from benchmarks.corpora import Document

Kind = Literal["plain", "typo", "prefix", "filtered", "facets", "question", "similar", "suggest"]

FILTERED, FACETS = "shelf", ("shelf", "initial")
"""Fields that every document is given. A shelf holds a tenth of them."""
FACET_VALUES = 100

_SHELVES = 10
_WARMING_QUERIES = 1000
_TITLE_WORDS, _QUESTION_WORDS = 4, 12
_SHORTEST_MISSPELT = 5  # Meilisearch allows no typo in a shorter word
_OPERATORS = re.compile(r'["“”]|(?<!\S)-+')


class Query(NamedTuple):
    text: str
    """Its words, or for `similar` and `suggest` a document's id."""
    shelf: str = ""


class Queries(NamedTuple):
    """Made from two halves of the corpus, so that warming up fills no cache with answers."""

    warming: list[Query]
    timed: list[Query]


def shelved(document: Document) -> Document:
    """The document, with the fields to filter and count by."""
    initial = (document.get("title") or document["text"])[0].upper()
    fields = {"shelf": _shelf(document), "initial": initial}
    return document | {"metadata": (document.get("metadata") or {}) | fields}


def plainly(document: Document) -> Document:
    """What another engine can use of the document."""
    names = ("id", "title", "text", "links", "metadata")
    return {name: document[name] for name in names if name in document}


def queries_of(
    documents: Sequence[Document], kind: Kind, count: int, questions: Sequence[str] = ()
) -> Queries:
    """`count` are timed, and a small corpus's repeat. People's `questions` are asked once each."""
    chance = random.Random(kind)  # or one kind would have sought all of the next one's words
    drawn = chance.sample(documents, min(len(documents), 4 * max(count, _WARMING_QUERIES)))
    made = [Query(text, _shelf(d)) for d in drawn if (text := _WORDING[kind](d, chance))]
    warming, timed = made[::2][:_WARMING_QUERIES], list(islice(cycle(made[1::2]), count))
    if kind == "question" and questions:
        timed = [Query(" ".join(_words(question))) for question in questions[:count]]
    return Queries(warming, timed)


def _shelf(document: Document) -> str:
    return f"shelf-{zlib.crc32(document['id'].encode()) % _SHELVES}"


def _words(text: str) -> list[str]:
    """Without what some engines would read as a phrase or an exclusion."""
    return _OPERATORS.sub(" ", text).split()


def _opening(document: Document, _: random.Random) -> str:
    return " ".join(_words(document.get("title") or document["text"][:200])[:_TITLE_WORDS])


def _misspelt(document: Document, chance: random.Random) -> str:
    """Its opening, with two letters swapped within one word."""
    words = _opening(document, chance).split()
    long = [n for n, word in enumerate(words) if len(word) >= _SHORTEST_MISSPELT and word.isalpha()]
    if not long:
        return ""
    word = words[number := chance.choice(long)]
    at = chance.randrange(1, len(word) - 1)
    words[number] = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return "" if words[number] == word else " ".join(words)


def _unfinished(document: Document, chance: random.Random) -> str:
    *finished, last = _opening(document, chance).split() or [""]
    return " ".join([*finished, last[: max(3, len(last) // 2)]])


def _running_words(document: Document, chance: random.Random) -> str:
    """As long as a question, and with as many common words."""
    words = _words((document.get("text") or document["title"])[:10_000])
    first = chance.randrange(max(len(words) - _QUESTION_WORDS, 0) + 1)
    return " ".join(words[first : first + _QUESTION_WORDS])[:200]


_WORDING: dict[Kind, Callable[[Document, random.Random], str]] = {
    "plain": _opening,
    "typo": _misspelt,
    "prefix": _unfinished,
    "filtered": _opening,
    "facets": _opening,
    "question": _running_words,
    "similar": lambda document, _: document["id"],
    "suggest": lambda document, _: document["id"],
}
