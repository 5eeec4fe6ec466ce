"""Add to fitted models what only people read. A training's trial fits do without it."""

from dataclasses import replace

import numpy as np

from linkwise.index.view import View
from linkwise.models.adjenc import AdjacentEncoder
from linkwise.models.version import Version
from linkwise_worker.describing.coherence import topic_coherence
from linkwise_worker.describing.labels import label
from linkwise_worker.describing.prose import Prose
from linkwise_worker.describing.thesaurus import learn_thesaurus
from linkwise_worker.describing.topics import memberships, top_words
from linkwise_worker.fitting.network import choose_vocabulary, word_counts

_MOST_DOCUMENTS = 50_000


class Description:
    """Of a base. What needs no model is worked out at once."""

    def __init__(self, base: View, seed: int) -> None:
        self._prose = prose = Prose.of(base.words)
        self._thesaurus = learn_thesaurus(base.words, prose, seed)
        self._base = base

    def added_to(self, version: Version) -> Version:
        """It was fitted on that base."""
        return _with_topics(replace(version, thesaurus=self._thesaurus), self._base, self._prose)


def _with_topics(version: Version, base: View, prose: Prose) -> Version:
    weights = {
        name: model.vectors[:, : model.topics]
        for name, model in version.models.items()
        if isinstance(model, AdjacentEncoder)
    }
    if not weights:
        return version
    terms = choose_vocabulary(base.words)
    counts = word_counts(base, terms)
    readable = np.zeros(len(base.words.idf), bool)
    readable[terms] = prose.readable(terms)
    sample = slice(None, None, counts.shape[0] // _MOST_DOCUMENTS + 1)
    words, labels = {}, {}
    for name, own in weights.items():
        words[name] = top_words(counts[sample], memberships(own[sample]), readable[terms])
        labels[name] = [
            label(prose, members, terms[columns], readable)
            for members, columns in zip(memberships(own[prose.rows]).T, words[name], strict=True)
        ]
    coherence = {name: topic_coherence(counts, columns) for name, columns in words.items()}
    return replace(version, topic_words=words, topic_labels=labels, coherence=coherence)
