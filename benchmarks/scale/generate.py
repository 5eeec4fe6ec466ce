"""Generated collections: a Zipf vocabulary, planted topics, and links with hubs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Any

import numpy as np

from linkwise.arrays import Ints

VOCABULARY = 200_000
TOPIC_WORDS = 300
TOPIC_SHARE = 0.3
DOCUMENTS_PER_TOPIC = 500
LINKS = 5
HUB_SHARE = 0.2
TEAMS = 100
BATCH = 1000


def _zipf(random: np.random.Generator, size: int, shape: tuple[int, ...]) -> Ints:
    """Ranks from 0, each about as likely as one over the rank."""
    return np.asarray((size + 1) ** random.random(shape), np.int64) - 1


@dataclass(frozen=True)
class Generated:
    size: int
    words: int

    @cached_property
    def _spellings(self) -> list[str]:
        syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
        spelt = (parts for length in (2, 3, 4) for parts in product(syllables, repeat=length))
        return ["".join(parts) for parts in islice(spelt, VOCABULARY)]

    @cached_property
    def _topics(self) -> Ints:
        shape = max(self.size // DOCUMENTS_PER_TOPIC, 1), TOPIC_WORDS
        return np.random.default_rng(0).integers(1000, 50_000, shape)

    def id(self, number: int) -> str:
        return f"page-{number}"

    def batches(self) -> Iterator[list[dict[str, Any]]]:
        for first in range(0, self.size, BATCH):
            yield self.documents(np.arange(first, min(first + BATCH, self.size)), seed=first)

    def documents(self, numbers: Ints, seed: int) -> list[dict[str, Any]]:
        """A document's topic is its number modulo the topics. Its team is independent of that."""
        random = np.random.default_rng([1, seed])
        topic_count = len(self._topics)
        topics = (numbers % topic_count)[:, None]
        shape = len(numbers), self.words
        topical = self._topics[topics, _zipf(random, TOPIC_WORDS, shape)]
        words = np.where(
            random.random(shape) < TOPIC_SHARE, topical, _zipf(random, VOCABULARY, shape)
        )
        titles = self._topics[topics, random.integers(TOPIC_WORDS, size=(len(numbers), 3))]

        shape = len(numbers), LINKS
        nearby = topics + topic_count * _zipf(random, self.size // topic_count, shape)
        links = np.where(random.random(shape) < HUB_SHARE, _zipf(random, self.size, shape), nearby)
        spell = self._spellings.__getitem__
        columns = numbers, titles, words, links, random.integers(TEAMS, size=len(numbers))
        return [
            {
                "id": self.id(number),
                "title": " ".join(map(spell, title)),
                "text": " ".join(map(spell, text)),
                "links": [self.id(target) for target in targets],
                "metadata": {"team": team},
            }
            for number, title, text, targets, team in zip(
                *(c.tolist() for c in columns), strict=True
            )
        ]
