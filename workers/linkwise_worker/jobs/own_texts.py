"""A collection's distinct texts as the encoder is to read them: without their boilerplate."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import xxhash

from linkwise.arrays import Ints
from linkwise.records import hash_text
from linkwise.store.bulk import batches
from linkwise.store.changes import read_texts
from linkwise.text.analyser import Analyser
from linkwise.text.boilerplate import blanked_page, learn_boilerplate
from linkwise_worker.jobs.snapshot import earlier_base, take_snapshot
from linkwise_worker.jobs.task import Task


class OwnText(NamedTuple):
    number: int
    title: str
    text: str


class OwnTexts:
    """The distinct texts, numbered in the order of their hashes."""

    def __init__(self, task: Task) -> None:
        self._task = task
        analyser = Analyser.for_language(task.training.language)
        earlier = earlier_base(task.artefacts, task.base_key, analyser)
        corpus = take_snapshot(task.database, task.collection_id, analyser, earlier)[0]
        texts, lexicon = corpus.texts, corpus.lexicon
        self._ids = [record.id for record in corpus.records]
        self._lines = texts.lines
        self._spans = learn_boilerplate(texts, lexicon, len(texts)).spans(texts, lexicon)
        hashes = np.array([record.text_hash for record in corpus.records], np.int64)
        self.hashes, self._rows = np.unique(hashes, return_index=True)
        self.omissions = np.array([self._omission(row) for row in self._rows.tolist()], np.int64)
        """Fingerprints of what is left out of each; 0 for nothing."""
        self.lengths: Ints = texts.lines.values[texts.lines.offsets[self._rows + 1] - 1]

    def read(self, numbers: Ints, at_once: int) -> Iterator[list[OwnText]]:
        """Less those that have changed since. Each batch is read apart, since a long transaction
        would keep the database's log growing."""
        task = self._task
        for batch in batches(numbers.tolist(), at_once):
            wanted = {self._ids[self._rows[number]]: number for number in batch}
            with task.database.reading() as connection:
                found = list(read_texts(connection, task.collection_id, list(wanted)))
            yield [
                self._own(wanted[id], title, text)
                for id, title, text in found
                if hash_text(title, text) == self.hashes[wanted[id]]
            ]

    def _own(self, number: int, title: str, text: str) -> OwnText:
        row = self._rows.item(number)
        return OwnText(number, *blanked_page(title, text, self._lines[row], self._spans[row]))

    def _omission(self, row: int) -> int:
        spans = self._spans[row]
        return xxhash.xxh3_64_intdigest(spans.tobytes()) >> 1 if len(spans) else 0
