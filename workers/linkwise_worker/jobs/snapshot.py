"""Read a collection at one revision, tokenising only the texts that an earlier base lacks."""

import math
import time
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from sqlalchemy import Connection

from linkwise.arrays.shards import over_shards
from linkwise.arrays.strings import GrowingIndex
from linkwise.errors import DamagedArtefactError, TrainingError
from linkwise.index.base import empty_base, load_base
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.records import Record
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.changes import as_record, deleted_since
from linkwise.store.collections import Collection, find_collection
from linkwise.store.database import Database
from linkwise.store.documents import Document, scan_changed, scan_documents, with_texts
from linkwise.text.analyser import Analyser
from linkwise.text.languages import AUTO
from linkwise.text.texts import Texts
from linkwise.text.tokeniser import Tokeniser

_SHARD_CHARACTERS = 16_000_000
# A load is under way while this much keeps coming at its own pace.
_LOAD_TEXTS, _LOAD_TOKENS = 200, 100_000
_LEEWAY, _SHARE_OF_THE_LOAD = 1.25, 0.04
_FIRST_GAP = 0.8  # seconds, for a first write that API processes can index by themselves meanwhile
_LARGE_WRITE = 20  # times that much, which they cannot
# Seconds by which the next write is late when the corpus is made, and when the load has ended.
_HOPEFUL, _ENDED = 0.04, 0.12
_ROUND_SECONDS = 0.005
_EXTENSION, _MOST_EXTENSION = 2, 3  # times the time spent reading, and times the patience


def earlier_base(artefacts: ArtefactStore, key: str | None, analyser: Analyser) -> View:
    """It only saves us work, so we can do without it."""
    try:
        if key:
            return load_base(artefacts.fetch(key), None)
    except DamagedArtefactError:
        pass
    return empty_base(analyser)


def existing_collection(connection: Connection, collection_id: int) -> Collection:
    if collection := find_collection(connection, collection_id):
        return collection
    raise TrainingError("The collection was deleted.")


def take_snapshot(
    database: Database, collection_id: int, analyser: Analyser, earlier: View, patience: float = 0
) -> tuple[Corpus, int]:
    """The corpus and its revision. `earlier` is a base of any version or language.

    For `patience` seconds it reads along with a load. A base built in mid-load would be out of
    date at once, and the one that is needed would have to wait for it. The busier a load keeps
    it, the more that would cost, so the longer it reads, up to a few times its patience.
    """
    reader = _Reader(database, collection_id, earlier, analyser)
    deadline, snapshot = time.monotonic() + patience, None
    latest = deadline + _MOST_EXTENSION * patience
    while True:
        now = time.monotonic()  # before reading, since more may be written meanwhile
        if reader.advance(now):
            snapshot = None
            deadline = min(deadline + _EXTENSION * (time.monotonic() - now), latest)
        late = math.inf if now >= deadline else reader.pace.lateness(now)
        if snapshot is None and late >= _HOPEFUL:
            snapshot = reader.corpus(), reader.revision
            if time.monotonic() < deadline:
                continue  # the load may only have stalled
            late = math.inf
        if snapshot and late >= _ENDED:
            return snapshot
        time.sleep(_ROUND_SECONDS)


class _Pace:
    """Tells when a load's next write is due, by the gaps between its earlier ones."""

    def __init__(self) -> None:
        self._started, self._seen_at = time.monotonic(), -math.inf
        self._last: Collection | None = None
        self._longest_gap = self._expected_gap = self._unseen = 0.0

    def note(self, read: Texts, collection: Collection, now: float) -> bool:
        """Whether enough has come for a load to be under way."""
        self._unseen += len(read) / _LOAD_TEXTS + len(read.forms.values) / _LOAD_TOKENS
        if self._unseen < 1:
            return False
        if last := self._last:
            gap = (collection.written_at - last.written_at) / (collection.revision - last.revision)
            self._expected_gap = self._longest_gap = max(self._longest_gap, gap)
        elif self._unseen < _LARGE_WRITE:
            self._expected_gap = _FIRST_GAP
        self._seen_at, self._last, self._unseen = now, collection, 0
        return True

    def lateness(self, now: float) -> float:
        """A long load is given longer, as a base built too soon would cost more."""
        share = _SHARE_OF_THE_LOAD * (now - self._started)
        return now - self._seen_at - max(_LEEWAY * self._expected_gap, share)


class _Reader:
    def __init__(
        self, database: Database, collection_id: int, earlier: View, analyser: Analyser
    ) -> None:
        self._database, self._collection_id = database, collection_id
        self._analyser = analyser
        self._tokeniser = partial(Tokeniser(), recognises=analyser.language == AUTO)
        self._forms = GrowingIndex(earlier.words.lexicon.forms.frozen)
        self._texts = [earlier.words.base_texts]
        hashes = earlier.catalogue.base_text_hashes.tolist()
        self._numbers = {text_hash: number for number, text_hash in enumerate(hashes)}
        """By a text's hash: its place in `_texts`, laid end to end."""
        self._count = len(hashes)
        self._records: dict[str, Record] = {}
        self.revision = 0
        self.pace = _Pace()

    def advance(self, now: float) -> bool:
        """Move to the collection's revision. True if that shows a load to be under way."""
        id = self._collection_id
        with self._database.reading() as connection:
            collection = existing_collection(connection, id)
            if 0 < self.revision == collection.revision:
                return False
            if self.revision == 0 or self.revision < collection.pruned_revision:
                self._records.clear()
                documents = scan_documents(connection, id)
            else:
                for gone in deleted_since(connection, id, self.revision):
                    self._records.pop(gone, None)
                documents = scan_changed(connection, id, self.revision)
            read = over_shards(
                "tokenising", self._tokeniser, self._shards(connection, documents), "processes"
            )
            self._texts.append(Texts.joined(shard.numbered_by(self._forms) for shard in read))
        self.revision = collection.revision
        return self.pace.note(self._texts[-1], collection, now)

    def corpus(self) -> Corpus:
        records = [self._records[id] for id in sorted(self._records)]
        numbers = np.array([self._numbers[record.text_hash] for record in records], np.int64)
        texts = Texts.gathered(self._texts, numbers)
        return Corpus.compacted(records, texts, self._forms, self._analyser)

    def _shards(
        self, connection: Connection, documents: Iterable[Document]
    ) -> Iterator[list[tuple[str, str]]]:
        """The new titles and texts, in at least one shard."""
        shard: list[tuple[str, str]] = []
        size = 0
        for document, text in with_texts(connection, self._collection_id, self._new(documents)):
            shard.append((document.title, text))
            size += len(document.title) + len(text)
            if size >= _SHARD_CHARACTERS:
                yield shard
                shard, size = [], 0
        yield shard

    def _new(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Keeps every document's record on the way."""
        for document in documents:
            record = as_record(document)
            self._records[record.id] = record
            if document.text_hash not in self._numbers:
                self._numbers[document.text_hash] = self._count
                self._count += 1
                yield document
