"""Read a collection at one revision, tokenising only the texts that an earlier base lacks."""

import time
from collections.abc import Iterable

from sqlalchemy import Connection

from linkwise.errors import DamagedArtefactError, TrainingError
from linkwise.index.base import empty_base, load_base
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.records import Record
from linkwise.store.bulk import batches
from linkwise.store.changes import as_record, deleted_since, scan_changed
from linkwise.store.collections import find_collection
from linkwise.store.database import Database
from linkwise.store.documents import Document, scan_documents, with_texts
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import Lexicon
from linkwise.text.texts import Text, Texts
from linkwise_worker.jobs.task import Task

_CACHED_CHUNKS = 3_000_000
# A load is under way for as long as each round brings this many new texts.
_LOAD_TEXTS = 200
_ROUND_SECONDS = 0.4


def earlier_base(task: Task, analyser: Analyser) -> View:
    """It only saves us tokenising, so we can do without it."""
    try:
        if task.base_key:
            return load_base(task.artefacts.fetch(task.base_key), None)
    except DamagedArtefactError:
        pass
    return empty_base(analyser)


def take_snapshot(
    database: Database, collection_id: int, analyser: Analyser, earlier: View, patience: float = 0
) -> tuple[Corpus, int]:
    """The corpus and its revision. `earlier` is a base of any version or language.

    For up to `patience` seconds it reads along with a load. A base built in mid-load would be out
    of date at once, and the one that is needed would have to wait for it.
    """
    reader = _Reader(database, collection_id, earlier)
    started = time.monotonic()
    deadline = started + patience
    while reader.advance() >= _LOAD_TEXTS and (now := time.monotonic()) < deadline:
        time.sleep(max(started + _ROUND_SECONDS - now, 0))
        started = time.monotonic()
    return reader.corpus(analyser), reader.revision


class _Reader:
    def __init__(self, database: Database, collection_id: int, earlier: View) -> None:
        self._database, self._collection_id, self._earlier = database, collection_id, earlier.words
        self._lexicon = Lexicon(
            earlier.words.lexicon.analyser, earlier.words.lexicon.arrays, _CACHED_CHUNKS
        )
        hashes = earlier.catalogue.base_text_hashes.tolist()
        self._known_rows = {text_hash: row for row, text_hash in enumerate(hashes)}
        self._texts: dict[int, Text] = {}
        self._records: dict[str, Record] = {}
        self.revision = 0

    def advance(self) -> int:
        """Move to the collection's revision. Returns how many texts were new."""
        before, id = len(self._texts), self._collection_id
        with self._database.reading() as connection:
            collection = find_collection(connection, id)
            if collection is None:
                raise TrainingError("The collection was deleted.")
            if self.revision == 0 or self.revision < collection.pruned_revision:
                self._records.clear()
                self._read(connection, scan_documents(connection, id))
            else:
                for gone in deleted_since(connection, id, self.revision):
                    self._records.pop(gone, None)
                self._read(connection, scan_changed(connection, id, self.revision))
        self.revision = collection.revision
        return len(self._texts) - before

    def corpus(self, analyser: Analyser) -> Corpus:
        records = [self._records[id] for id in sorted(self._records)]
        texts = Texts.of([self._text(record.text_hash) for record in records])
        self._texts.clear()
        return Corpus.compacted(records, texts, self._lexicon.forms, analyser)

    def _read(self, connection: Connection, documents: Iterable[Document]) -> None:
        for batch in batches(documents):
            self._records.update((document.id, as_record(document)) for document in batch)
            unread = [
                document
                for document in batch
                if document.text_hash not in self._known_rows
                and document.text_hash not in self._texts
            ]
            for document, text in with_texts(connection, self._collection_id, unread):
                self._texts[document.text_hash] = Text.of(self._lexicon.add(document.title, text))

    def _text(self, text_hash: int) -> Text:
        return self._texts.get(text_hash) or self._earlier.text(self._known_rows[text_hash])
