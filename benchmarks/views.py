"""Index a corpus in this process, as the worker would."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.corpora import Document
from linkwise.index.base import build_base, with_encodings
from linkwise.index.corpus import Corpus
from linkwise.index.vectors import ENCODER, Encodings
from linkwise.index.view import View
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.encoder.onnx import open_encoder
from linkwise.records import Record, hash_text
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import Lexicon
from linkwise.text.texts import Text, Texts


def indexed(documents: Sequence[Document], drafts: DraftEncoder | None) -> tuple[Corpus, View]:
    """The view has no trained model."""
    documents = sorted(documents, key=lambda document: document["id"])
    texts = [(document.get("title", ""), document.get("text", "")) for document in documents]
    records = [
        Record(
            d["id"], text[0], hash_text(*text), sorted({*d["links"]} - {d["id"]}), {}, [], [], {}
        )
        for d, text in zip(documents, texts, strict=True)
    ]
    analyser = Analyser.for_language("english")
    lexicon = Lexicon.of_terms(analyser, [])
    tokens = Texts.of([Text.of(lexicon.add(*text)) for text in texts])
    corpus = Corpus.compacted(records, tokens, lexicon.forms, analyser)
    view = build_base(corpus)
    if drafts is None:
        return corpus, view
    encoder = open_encoder(drafts.name, download=True)
    vectors = np.array([encoder.encode(*text) for text in texts], np.float16)
    hashes = view.catalogue.base_text_hashes
    view = with_encodings(view, Encodings(drafts.name, encoder.fingerprint, hashes, vectors))
    space = replace(view.spaces[ENCODER], drafts=drafts)
    return corpus, replace(view, spaces={**view.spaces, ENCODER: space})
