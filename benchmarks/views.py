"""Index a corpus in this process, as the worker would."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.corpora import Document
from linkwise.index.base import searchable_base, with_encodings
from linkwise.index.corpus import Corpus
from linkwise.index.vectors import Encodings, Passages
from linkwise.index.view import View
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.encoder.onnx import open_local
from linkwise.models.encoder.passages import later_passages
from linkwise.records import Record
from linkwise.text.analyser import Analyser
from linkwise.text.languages import DEFAULT_LANGUAGE


def indexed(documents: Sequence[Document], drafts: DraftEncoder | None) -> tuple[Corpus, View]:
    """The view has no trained model."""
    documents = sorted(documents, key=lambda document: document["id"])
    texts = [(document.get("title", ""), document.get("text", "")) for document in documents]
    records = ((Record.of(d), text) for d, (_, text) in zip(documents, texts, strict=True))
    corpus = Corpus.read(records, Analyser.for_language(DEFAULT_LANGUAGE))
    view = searchable_base(corpus)
    if drafts is None:
        return corpus, view
    return corpus, with_encodings(view, _encodings(view, texts, drafts.name), drafts)


def _encodings(view: View, texts: Sequence[tuple[str, str]], name: str) -> Encodings:
    encoder, hashes = open_local(name, download=True), view.catalogue.base_text_hashes
    own = [view.words.read_own(*text)[1] for text in texts]
    vectors = np.array([encoder.encode(*text) for text in own], np.float16)
    encodings = Encodings.of_openings(name, encoder.fingerprint, hashes, vectors)
    parts = [encodings.passages]
    for text_hash, (title, text) in dict(zip(hashes.tolist(), own, strict=True)).items():
        if found := later_passages(text):
            vectors = np.array([encoder.encode(title, passage.text) for passage in found])
            starts, owners = np.array([p.start for p in found]), np.full(len(found), text_hash)
            parts.append(Passages(owners, starts, owners, vectors.astype(np.float16)))
    return replace(encodings, passages=Passages.joined(parts))
