"""Index a corpus in this process, as the worker would."""

from collections.abc import Sequence

from benchmarks.corpora import Document
from linkwise.index.base import searchable_base
from linkwise.index.corpus import Corpus
from linkwise.index.view import View
from linkwise.records import Record
from linkwise.text.analyser import Analyser
from linkwise.text.languages import DEFAULT_LANGUAGE


def indexed(documents: Sequence[Document]) -> tuple[Corpus, View]:
    """The view has no trained model."""
    documents = sorted(documents, key=lambda document: document["id"])
    records = ((Record.of(document), document.get("text", "")) for document in documents)
    corpus = Corpus.read(records, Analyser.for_language(DEFAULT_LANGUAGE))
    return corpus, searchable_base(corpus)
