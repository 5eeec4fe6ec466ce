"""Skip-gram and CBOW word vectors, learnt from the collection by gensim."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from gensim.models import Word2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from linkwise.arrays import Floats
from linkwise.models.settings import GeldSettings
from linkwise_worker.fitting.interface import DocumentNetwork, FitContext


class _Sentences:
    """Documents as lists of vocabulary columns, cut where gensim would ignore the rest."""

    def __init__(self, network: DocumentNetwork) -> None:
        self._network = network

    def __iter__(self) -> Iterator[list[int]]:
        for first, end in pairwise(self._network.token_offsets.tolist()):
            for start in range(first, end, MAX_WORDS_IN_BATCH):
                yield self._network.tokens[start : min(start + MAX_WORDS_IN_BATCH, end)].tolist()


def word2vec_vectors(
    network: DocumentNetwork, settings: GeldSettings, context: FitContext
) -> Floats:
    uses = np.bincount(network.tokens, minlength=len(network.words))
    used = np.flatnonzero(uses)
    model = Word2Vec(
        vector_size=settings.dimensions,
        window=settings.window,
        sg=settings.word_vectors == "skip-gram",
        negative=5,
        min_count=1,
        seed=context.seed,
        workers=1,  # with more, no two runs agree
    )
    model.build_vocab_from_freq(dict(zip(used.tolist(), uses[used].tolist(), strict=True)))
    passes = int(settings.word_epochs)
    # One call a pass, to report progress; the learning rate falls as it would in one call.
    for done, (start, end) in enumerate(pairwise(np.linspace(0.025, 0.0001, passes + 1)), start=1):
        model.train(
            _Sentences(network),
            total_words=len(network.tokens),
            epochs=1,
            start_alpha=start,
            end_alpha=end,
        )
        context.progress(done / passes)
    vectors = np.zeros((len(network.words), model.vector_size), np.float32)
    vectors[model.wv.index_to_key] = model.wv.vectors
    return vectors
