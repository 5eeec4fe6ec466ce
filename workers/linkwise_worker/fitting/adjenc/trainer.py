"""Fit Adjacent-Encoder and Adjacent-Encoder-X: learn the topics, and put details after them."""

from functools import partial

import numpy as np

from linkwise.models.adjenc import AdjacentEncoder, Readout
from linkwise.models.settings import AdjEncSettings
from linkwise_worker.fitting.adjenc.batches import input_features
from linkwise_worker.fitting.adjenc.details import fit_details
from linkwise_worker.fitting.adjenc.start import starting_weights
from linkwise_worker.fitting.interface import DocumentNetwork, Fit, FitContext
from linkwise_worker.fitting.matrices import column_sizes, either_way, row_sizes
from linkwise_worker.fitting.sizes import prominence_for, sized_adjenc


def fit_adjenc(
    network: DocumentNetwork, settings: AdjEncSettings, context: FitContext, name: str = "adjenc"
) -> Fit:
    counts = network.counts
    settings = sized_adjenc(settings, counts.shape[0])
    topics, details = int(settings.topics), int(settings.details)
    links = either_way(network.links) if name == "adjenc-x" else None
    if context.is_rough and details:  # beside details, trained topics hardly change a cosine
        features, rng = input_features(counts, links), np.random.default_rng(context.seed)
        tied, bias = starting_weights(counts, features, topics, rng), np.zeros(topics, np.float32)
    else:
        from linkwise_worker.fitting.adjenc.descent import learn_weights  # it imports torch

        tied, bias, settings = learn_weights(network, settings, context, name)
        features = input_features(counts, links)

    prominence = 0.0 if links is None else prominence_for(settings, network, details)
    readout = Readout(settings.form == "adapted", details, prominence)
    of_topics = tied[: counts.shape[1]], tied[counts.shape[1] :], features @ tied + bias
    del features
    if details:
        of_details = fit_details(network, links, details - int(prominence > 0), context)
        of_words, of_links, sums = (
            np.hstack([*parts, np.zeros((len(parts[0]), int(prominence > 0)), np.float32)])
            for parts in zip(of_topics, of_details, strict=True)
        )
    else:
        of_words, of_links, sums = of_topics
    vectors = readout.vectors(sums, column_sizes(network.links))
    vectors[row_sizes(counts) + (0 if links is None else row_sizes(links)) == 0] = 0
    return Fit(AdjacentEncoder(readout, of_words, of_links, bias, vectors), settings)


fit_adjenc_x = partial(fit_adjenc, name="adjenc-x")
