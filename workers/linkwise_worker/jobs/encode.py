"""The `encode` job: give each text, and each passage of a long one, the vector that it lacks."""

import os
import time
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np
import xxhash

from linkwise.arrays import Floats
from linkwise.arrays.shards import slices
from linkwise.errors import DamagedArtefactError
from linkwise.index.vectors import Encodings, Passages
from linkwise.models.encoder.interface import EncoderError, TextEncoder, Usage
from linkwise.models.encoder.opening import encoder_checksum, open_encoder
from linkwise.models.encoder.passages import WHOLE_UP_TO, later_passages
from linkwise.records import hash_text
from linkwise.store.changes import changed_since
from linkwise.store.collections import find_collection
from linkwise.store.damage import report_damage, require_shared_store
from linkwise_worker.jobs.own_texts import OwnText, OwnTexts
from linkwise_worker.jobs.task import Products, Task

# A long encode publishes in instalments, so search improves as it goes and a crash loses little.
INSTALMENT_SECONDS = 600
# Search and training wait for the pages' own vectors, so passages must not hold those back.
_SECONDS_WHILE_AWAITED = 20
_AWAITED_SHARE = 0.1
_BATCH, _LONG_BATCH = 64, 4
_MOST_THREADS = 8
_PATIENCE = 300  # seconds, for each request to a server
_WIDEST_CHARACTER = 4  # bytes


def encode(task: Task) -> Products:
    name = task.settings.encoder
    if name is None:  # queued before the setting was removed
        return Products()
    task.report("loading", 0)
    usage = Usage.of(task.settings)
    encoder = open_encoder(name, usage, download=True)
    checksum = encoder_checksum(name, usage)
    contents, cached = _contents(task), current_encodings(task)
    if cached and cached.fingerprint != encoder.fingerprint:
        cached = None
    if cached and (cached.name, cached.contents) == (name, contents):
        return Products(encoder_checksum=checksum)
    if cached is None or cached.vectors.shape[1] != encoder.dimensions:
        vectors = np.empty((0, encoder.dimensions), np.float16)
        cached = Encodings.of_openings(name, encoder.fingerprint, np.empty(0, np.int64), vectors)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        instalment = _Instalment(task, encoder, pool, cached)
        try:
            has_more = instalment.run()
        except EncoderError:
            if not instalment.has_begun:
                raise
            has_more = True  # what a server has done is kept, and the next job gives the cause
    is_complete = instalment.is_complete and _contents(task) == contents
    folder = task.scratch / "encodings"
    replace(instalment.encodings(), name=name, contents=contents if is_complete else "").save(
        folder
    )
    return Products(encodings=folder, encoder_checksum=checksum, has_more=has_more)


def current_encodings(task: Task) -> Encodings | None:
    """The newest, which may be newer than the job. Nothing else should fail for want of them."""
    if task.settings.encoder is None:
        return None
    with task.database.reading() as connection:
        collection = find_collection(connection, task.collection_id)
    if collection is None or collection.encodings_key is None:
        return None
    with suppress(DamagedArtefactError):
        return Encodings.load(task.artefacts.fetch(collection.encodings_key))
    require_shared_store(task.database, task.artefacts)
    report_damage(task.database, task.collection_id, collection.encodings_key)
    return None


def _contents(task: Task) -> str:
    """The ids count too: a renamed document needs no encoding, but it does need a merge."""
    with task.database.reading() as connection:
        documents = sorted(changed_since(connection, task.collection_id, 0))
    listed = "\n".join(f"{document.id}\0{document.text_hash}" for document in documents)
    return xxhash.xxh3_128_hexdigest(listed.encode())


class _Instalment:
    """Its arrays are by the numbers of `OwnTexts`."""

    def __init__(self, task: Task, encoder: TextEncoder, pool: Executor, cached: Encodings) -> None:
        self._task, self._encoder, self._pool, self._cached = task, encoder, pool, cached
        self._texts = texts = OwnTexts(task)
        _, numbers, places = np.intersect1d(texts.hashes, cached.text_hashes, return_indices=True)
        is_current = texts.omissions[numbers] == cached.omissions[places]
        numbers, places = numbers[is_current], places[is_current]
        self._vectors = np.zeros((len(texts.hashes), encoder.dimensions), np.float16)
        self._is_encoded, self._is_divided = np.zeros((2, len(texts.hashes)), bool)
        self._vectors[numbers], self._is_encoded[numbers] = cached.vectors[places], True
        self._is_divided[numbers] = cached.is_divided[places]
        kept = np.isin(cached.passages.text_hashes, texts.hashes[self._is_divided])
        self._passages = [cached.passages[kept]]
        self._is_divided |= _WIDEST_CHARACTER * texts.lengths <= WHOLE_UP_TO
        self.has_begun = False
        keys = cached.passages.keys.tolist()
        self._spare = {keys[place]: place for place in (~kept).nonzero()[0].tolist()}

    @property
    def is_complete(self) -> bool:
        return bool(self._is_encoded.all() and self._is_divided.all())

    def run(self) -> bool:
        """Whether time ran out. Each instalment does at least one batch."""
        started, missing = time.monotonic(), (~self._is_encoded).nonzero()[0]
        for batch in self._texts.read(missing, _BATCH):
            self._encode_openings(batch)
            if self._report() > started + INSTALMENT_SECONDS:
                return not self.is_complete
        is_awaited = len(missing) > _AWAITED_SHARE * len(self._is_encoded)
        seconds = _SECONDS_WHILE_AWAITED if is_awaited else INSTALMENT_SECONDS
        undivided = (self._is_encoded & ~self._is_divided).nonzero()[0]
        for batch in self._texts.read(undivided, _LONG_BATCH):
            for text in batch:
                self._encode_passages(text)
                self._is_divided[text.number] = self.has_begun = True
            if self._report() > started + seconds:
                return not self.is_complete
        return False

    def encodings(self) -> Encodings:
        kept = self._is_encoded
        return replace(
            self._cached,
            text_hashes=self._texts.hashes[kept],
            vectors=self._vectors[kept],
            omissions=self._texts.omissions[kept],
            is_divided=self._is_divided[kept],
            passages=Passages.joined(self._passages),
        )

    def _report(self) -> float:
        """Returns the time."""
        self._task.report("encoding", float(self._is_encoded.mean() + self._is_divided.mean()) / 2)
        return time.monotonic()

    def _encode_openings(self, batch: list[OwnText]) -> None:
        numbers = [text.number for text in batch]
        self._vectors[numbers] = self._encode((text.title, text.text) for text in batch)
        self._is_encoded[numbers] = self.has_begun = True
        self._is_divided[numbers] = [len(text.text.encode()) <= WHOLE_UP_TO for text in batch]

    def _encode_passages(self, text: OwnText) -> None:
        if not (passages := later_passages(text.text)):
            return
        keys = [hash_text(text.title, passage.text) for passage in passages]
        places = np.array([self._spare.get(key, -1) for key in keys])
        vectors = np.zeros((len(keys), self._encoder.dimensions), np.float16)
        vectors[places >= 0] = self._cached.passages.vectors[places[places >= 0]]
        new = (places < 0).nonzero()[0]
        vectors[new] = self._encode((text.title, passages[at].text) for at in new.tolist())
        starts = np.array([passage.start for passage in passages], np.int32)
        hashes = np.full(len(keys), self._texts.hashes[text.number])
        self._passages.append(Passages(hashes, starts, np.array(keys, np.int64), vectors))

    def _encode(self, texts: Iterable[tuple[str, str]]) -> Floats:
        every, prefix = [*texts], self._task.settings.encoder_text_prefix
        batches = (every[part] for part in slices(len(every), self._encoder.batch) if every)
        found = self._pool.map(
            lambda own: self._encoder.encode_all(own, prefix, _PATIENCE), batches
        )
        vectors = [vector for batch in found for vector in batch]
        return np.array(vectors, np.float16).reshape(len(every), self._encoder.dimensions)
