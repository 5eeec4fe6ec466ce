"""The strongest simple ranking: pages whose title the text mentions, then by TF-IDF cosine."""

import re

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.history.sites import Ranking, Site

_WORD = r"\w+"


def titles_then_tfidf(site: Site) -> Ranking:
    ids, documents = list(site.documents), list(site.documents.values())
    vectorizer = TfidfVectorizer(token_pattern=_WORD, sublinear_tf=True, smooth_idf=False)
    texts = [f"{document['title']} {document['text']}" for document in documents]
    vectorizer.fit(texts)
    vectorizer.idf_ = vectorizer.idf_ - 1  # the plain logarithm, or stop words would count
    vectors = vectorizer.transform(texts)
    titles = [_spaced(document["title"]) for document in documents]

    def rank(source: str) -> list[str]:
        text = _spaced(site.documents[source]["text"])
        cosines = (vectors @ vectors[ids.index(source)].T).toarray().ravel()
        order = np.lexsort((-cosines, [title not in text for title in titles]))
        return [ids[row] for row in order if ids[row] != source]

    return rank


def _spaced(text: str) -> str:
    return f" {' '.join(re.findall(_WORD, text.lower()))} "
