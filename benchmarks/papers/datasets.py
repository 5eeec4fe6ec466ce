"""Corpora as networks, with the vocabulary that each paper used."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.corpora import read_corpus
from linkwise.arrays import Ints, Sparse
from linkwise_worker.fitting.interface import DocumentNetwork

_ALREADY_COUNTED = ("cora-ds", "cora-ha")


@dataclass(frozen=True)
class Dataset:
    network: DocumentNetwork
    labels: Ints
    """Each document's class; all 0 in a corpus without classes."""


@cache
def load(folder: Path, name: str) -> Dataset:
    documents = read_corpus(folder, name)
    texts = [f"{document.get('title', '')} {document.get('text', '')}" for document in documents]
    if name in _ALREADY_COUNTED:
        counter = CountVectorizer(analyzer=str.split, dtype=np.float32)
    else:
        # The paper says 4 throughout, but its 3,763 words of Dblp are those in 10 documents.
        rarest = 10 if name == "dblp" else 4
        counter = CountVectorizer(
            stop_words="english", min_df=rarest, max_df=0.25, dtype=np.float32
        )
    counts = sparse.csr_array(counter.fit_transform(texts))
    split, columns = counter.build_analyzer(), counter.vocabulary_
    tokens = [[columns[word] for word in split(text) if word in columns] for text in texts]
    network = DocumentNetwork(
        counts=counts,
        links=_links(documents),
        words=list(counter.get_feature_names_out()),
        tokens=np.array([token for text in tokens for token in text], np.int32),
        token_offsets=np.cumsum([0, *map(len, tokens)]),
    )
    classes = [str(document.get("metadata", {}).get("label")) for document in documents]
    return Dataset(network, np.unique(classes, return_inverse=True)[1])


def _links(documents: list[dict[str, Any]]) -> Sparse:
    rows = {document["id"]: row for row, document in enumerate(documents)}
    targets = [
        sorted({rows.get(link, row) for link in document.get("links", ())} - {row})
        for row, document in enumerate(documents)
    ]
    columns = np.array([target for row in targets for target in row], np.int32)
    starts = np.cumsum([0, *map(len, targets)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows),) * 2)
