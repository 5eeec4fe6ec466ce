"""Read a collection at one revision, tokenising only the texts that an earlier base lacks."""

from operator import attrgetter

import numpy as np

from linkwise.errors import TrainingError
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.ragged import NO_ROWS, Ragged
from linkwise.store.changes import read_records, read_texts
from linkwise.store.collections import find_collection
from linkwise.store.database import Database
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import Lexicon

_CACHED_CHUNKS = 3_000_000


def take_snapshot(
    database: Database, collection_id: int, analyser: Analyser, earlier: View
) -> tuple[Corpus, int]:
    """The corpus and its revision. `earlier` is a base of any version or language."""
    known, known_titles = earlier.words.base_texts
    lexicon = Lexicon(earlier.words.lexicon.analyser, earlier.words.lexicon.arrays, _CACHED_CHUNKS)
    known_slots = {
        text_hash: slot
        for slot, text_hash in enumerate(earlier.catalogue.base_text_hashes.tolist())
    }
    with database.reading() as connection:
        collection = find_collection(connection, collection_id)
        if collection is None:
            raise TrainingError("The collection was deleted.")
        records = sorted(read_records(connection, collection_id), key=attrgetter("id"))
        forms = [NO_ROWS] * len(records)
        title_lengths = np.zeros(len(records), np.int32)
        unread = {}
        for row, record in enumerate(records):
            slot = known_slots.get(record.text_hash)
            if slot is None:
                unread[record.id] = row
            else:
                forms[row], title_lengths[row] = known[slot], known_titles[slot]
        for document_id, title, text in read_texts(connection, collection_id, list(unread)):
            tokens, row = lexicon.add(title, text), unread[document_id]
            forms[row], title_lengths[row] = tokens.forms.copy(), tokens.title_length
    corpus = Corpus.compacted(records, Ragged.of(forms), title_lengths, lexicon.forms, analyser)
    return corpus, collection.revision
