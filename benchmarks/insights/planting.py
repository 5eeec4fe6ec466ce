"""Faults to plant in a real collection. Pages are chosen by links and folders, never by words."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from posixpath import dirname
from typing import NamedTuple

from benchmarks.corpora import Document

_FEWEST_WORDS = 30
_HUB_SHARE = 0.1


class Planted(NamedTuple):
    documents: list[Document]
    joined: set[str]
    """Pages that hold the texts of two unrelated ones."""
    controls: set[str]
    """Pages that hold the texts of two linked ones."""
    wrong_links: set[tuple[str, str]]


class _Collection:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.pages = {d["id"]: d for d in documents}
        names = {name: d["id"] for d in documents for name in d.get("aliases", ())}
        names |= {id: id for id in self.pages}
        self.links = {
            id: sorted({names[name] for name in page.get("links", ()) if name in names} - {id})
            for id, page in self.pages.items()
        }
        self.pairs = [(source, target) for source, own in self.links.items() for target in own]
        self._neighbours = {id: {id, *own} for id, own in self.links.items()}
        for source, target in self.pairs:
            self._neighbours[target].add(source)
        most = _HUB_SHARE * len(documents)
        self._hubs = {id for id, own in self._neighbours.items() if len(own) > most}
        self._has_folders = len(set(map(dirname, self.pages))) > 5

    def are_linked(self, first: str, second: str) -> bool:
        return second in self._neighbours[first]

    def are_unrelated(self, first: str, second: str) -> bool:
        shared = (self._neighbours[first] & self._neighbours[second]) - self._hubs
        are_siblings = self._has_folders and dirname(first) == dirname(second) != ""
        return not (shared or are_siblings or self.are_linked(first, second))

    def words(self, id: str) -> int:
        return len(self.pages[id].get("text", "").split())


def plant(documents: Sequence[Document], seed: int) -> Planted:
    """A twentieth of the pages are joined to others, and a twentieth of the links are bent."""
    collection, draw = _Collection(documents), random.Random(seed)
    count, used = len(documents) // 20, set[str]()
    ids = sorted(collection.pages)

    def usable(pairs: Iterator[Sequence[str]]) -> Iterator[Sequence[str]]:
        for pair in pairs:
            shorter, longer = sorted(map(collection.words, pair))
            if shorter >= max(_FEWEST_WORDS, longer / 10) and used.isdisjoint(pair):
                used.update(pair)
                yield pair

    drawn = (draw.sample(ids, 2) for _ in range(1000 * count))
    unrelated = list(islice(usable(p for p in drawn if collection.are_unrelated(*p)), count))
    linked = iter(draw.sample(collection.pairs, len(collection.pairs)))
    related = list(islice(usable(linked), count))
    merged = _Collection(_joined(collection, [*unrelated, *related]))
    wrong = _bend(merged, draw)
    return Planted(
        [{**page, "links": merged.links[id]} for id, page in merged.pages.items()],
        {first for first, _ in unrelated},
        {first for first, _ in related},
        wrong,
    )


def _joined(collection: _Collection, pairs: Sequence[Sequence[str]]) -> list[Document]:
    """The second page's text and links go to the first, with no heading to mark the seam."""
    pages = dict(collection.pages)
    for first, second in pairs:
        kept, gone = pages[first], pages.pop(second)
        pages[first] = {
            **kept,
            "text": f"{kept['text']}\n{gone['text']}",
            "links": collection.links[first] + collection.links[second],
            "aliases": [*kept.get("aliases", ()), *gone.get("aliases", ()), second],
        }
    return list(pages.values())


def _bend(collection: _Collection, draw: random.Random) -> set[tuple[str, str]]:
    """Each link gets another link's target, so a popular page is as likely wrong as right."""
    wrong = set[tuple[str, str]]()
    for source, target in draw.sample(collection.pairs, len(collection.pairs) // 20):
        other = draw.choice(collection.pairs)[1]
        if not collection.are_linked(source, other) and (source, other) not in wrong:
            collection.links[source][collection.links[source].index(target)] = other
            wrong.add((source, other))
    return wrong
