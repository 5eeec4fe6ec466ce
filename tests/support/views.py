"""Index documents in the test's own process, with no database."""

from linkwise.index.base import build_base
from linkwise.index.corpus import Corpus
from linkwise.records import Record, hash_text
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import Lexicon
from linkwise.text.texts import Text, Texts

ENGLISH = Analyser.for_language("english")


def record_of(document):
    title, sections = document["title"], document.get("sections", ())
    text_hash = hash_text(title, document["text"])
    return Record(document["id"], title, text_hash, [], {}, [], [], {}, sections)


def base_of(documents):
    documents = sorted(documents, key=lambda document: document["id"])
    lexicon = Lexicon.of_terms(ENGLISH, [])
    texts = Texts.of([Text.of(lexicon.add(d["title"], d["text"])) for d in documents])
    records = [record_of(document) for document in documents]
    return build_base(Corpus.compacted(records, texts, lexicon.forms, ENGLISH))
