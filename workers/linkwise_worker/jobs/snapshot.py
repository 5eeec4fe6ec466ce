"""Read a collection at one revision, tokenising only the texts that an earlier base lacks."""

from operator import attrgetter

from linkwise.errors import TrainingError
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.store.changes import read_records, read_texts
from linkwise.store.collections import find_collection
from linkwise.store.database import Database
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import Lexicon
from linkwise.text.texts import Text, Texts

_CACHED_CHUNKS = 3_000_000


def take_snapshot(
    database: Database, collection_id: int, analyser: Analyser, earlier: View
) -> tuple[Corpus, int]:
    """The corpus and its revision. `earlier` is a base of any version or language."""
    lexicon = Lexicon(earlier.words.lexicon.analyser, earlier.words.lexicon.arrays, _CACHED_CHUNKS)
    known_rows = {
        text_hash: row for row, text_hash in enumerate(earlier.catalogue.base_text_hashes.tolist())
    }
    with database.reading() as connection:
        collection = find_collection(connection, collection_id)
        if collection is None:
            raise TrainingError("The collection was deleted.")
        records = sorted(read_records(connection, collection_id), key=attrgetter("id"))
        unread = [record.id for record in records if record.text_hash not in known_rows]
        read = {
            id: Text.of(lexicon.add(title, text))
            for id, title, text in read_texts(connection, collection_id, unread)
        }
    texts = Texts.of(
        [
            read.get(record.id) or earlier.words.text(known_rows[record.text_hash])
            for record in records
        ]
    )
    del read
    return Corpus.compacted(records, texts, lexicon.forms, analyser), collection.revision
