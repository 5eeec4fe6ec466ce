"""The `encode` job: give each text that lacks one a vector from the pretrained encoder."""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import xxhash

from linkwise.arrays import Floats
from linkwise.errors import DamagedArtefactError
from linkwise.index.vectors import Encodings
from linkwise.models.encoder.onnx import Encoder, open_encoder
from linkwise.records import hash_text
from linkwise.store.bulk import batches
from linkwise.store.changes import changed_since, read_texts
from linkwise.store.collections import find_collection
from linkwise.store.damage import report_damage
from linkwise_worker.jobs.task import Products, Task

# A long encode publishes in instalments, so search improves as it goes and a crash loses little.
INSTALMENT_SECONDS = 600
_BATCH = 64
_MOST_THREADS = 8


def encode(task: Task) -> Products:
    name = task.settings.encoder
    if name is None:  # queued before the setting was removed
        return Products()
    task.report("loading", 0)
    encoder = open_encoder(name, download=True)
    with task.database.reading() as connection:
        documents = sorted(changed_since(connection, task.collection_id, 0))
    hashes = np.array([document.text_hash for document in documents], np.int64)
    # The ids count too: a renamed document needs no encoding, but it does need a fold.
    contents = xxhash.xxh3_128_hexdigest(
        "\n".join(document.id for document in documents).encode() + hashes.tobytes()
    )
    cached = current_encodings(task)
    if cached is None or cached.fingerprint != encoder.fingerprint:
        vectors = np.empty((0, encoder.dimensions), np.float16)
        cached = Encodings(name, encoder.fingerprint, hashes[:0], vectors)
    elif (cached.name, cached.contents) == (name, contents):
        return Products()

    missing = {
        documents[at].text_hash: documents[at].id for at in (~cached.holds(hashes)).nonzero()[0]
    }
    kept = np.isin(cached.text_hashes, hashes)
    parts = [(cached.text_hashes[kept], cached.vectors[kept])]
    deadline = time.monotonic() + INSTALMENT_SECONDS
    has_more = False
    for text_hashes, vectors in _encoded(task, encoder, list(missing.values())):
        parts.append((np.array(text_hashes, np.int64), vectors))
        if has_more := time.monotonic() > deadline:
            break
    all_hashes, all_vectors = map(np.concatenate, zip(*parts, strict=True))
    if np.isin(hashes, all_hashes).all():
        has_more = False
    else:
        contents = ""
    folder = task.scratch / "encodings"
    Encodings(name, encoder.fingerprint, all_hashes, all_vectors, contents).save(folder)
    return Products(encodings=folder, has_more=has_more)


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
    report_damage(task.database, task.collection_id, collection.encodings_key)
    return None


def _encoded(
    task: Task, encoder: Encoder, ids: Sequence[str]
) -> Iterator[tuple[list[int], Floats]]:
    """Each batch is read apart, since a long transaction would keep the database's log growing."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        for number, batch in enumerate(batches(ids, _BATCH)):
            task.report("encoding", number * _BATCH / len(ids))
            with task.database.reading() as connection:
                texts = [found[1:] for found in read_texts(connection, task.collection_id, batch)]
            vectors = np.array(
                list(pool.map(lambda text: encoder.encode(*text), texts)), np.float16
            )
            yield [hash_text(*text) for text in texts], vectors.reshape(-1, encoder.dimensions)
