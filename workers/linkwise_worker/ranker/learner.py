"""Learn a ranker from held-out queries, and calibrate it.

Three networks each leave out a third of the documents. So every query has a logit from a network
that never saw it, to calibrate on and to judge by; the ranker is their mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkwise.arrays import Floats
from linkwise.index.vectors import ENCODER
from linkwise.ragged import offsets_of
from linkwise.ranking.pages import FIRST_TIER
from linkwise.ranking.suggest.ranker import Ranker, query_terms, standardised
from linkwise_worker.ranker.descent import Lists, averaged, fit_network
from linkwise_worker.ranker.examples import Example, merit, score_rankings

_NETWORKS = 3
_FEWEST_QUERIES = 20
"""Of each task, with a hidden link among their candidates."""
_LEAST_SCALE = 0.05
_TIE = 0.03
"""About 0.01 of recall and of MRR. A tie goes to the ranker, since its scores are calibrated."""


@dataclass(frozen=True)
class Learnt:
    ranker: Ranker
    beats_blend: bool


def learn_ranker(examples: Sequence[Example], seed: int) -> Learnt | None:
    """None if the queries are too few, or teach nothing."""
    examples = [example for example in examples if not example.labels.all()]
    is_unseen = np.array([example.case.is_unseen for example in examples], bool)
    is_answered = np.array([example.labels.any() for example in examples], bool)
    if np.bincount(is_unseen[is_answered], minlength=2).min() < _FEWEST_QUERIES:
        return None

    names = tuple(examples[0].features.names)
    values = np.concatenate([example.features.values.T for example in examples])
    known = np.ma.masked_invalid(values[:: len(values) // 50_000 + 1])
    means, scales = known.mean(axis=0).filled(0), known.std(axis=0).filled(0) + _LEAST_SCALE
    means, scales = means.astype(np.float32), scales.astype(np.float32)
    lists = Lists(
        inputs=np.ascontiguousarray(standardised(values, means, scales)),
        labels=np.concatenate([example.labels for example in examples], dtype=np.float32),
        offsets=offsets_of(np.array([len(example.rows) for example in examples])),
        # A page of a hundred links should count for more than a page of one, but not for a hundred.
        weights=np.array([max(e.labels.sum(), 1) ** -0.5 for e in examples], np.float32),
        optional=np.array([name.startswith(f"{ENCODER}.") for name in names]),
    )

    random = np.random.default_rng(seed)
    documents = np.array([example.case.document for example in examples])
    taught = random.permutation(np.unique(documents[is_answered]))
    thirds = random.integers(_NETWORKS, size=documents.max() + 1)
    thirds[taught] = np.arange(len(taught)) % _NETWORKS
    thirds = thirds[documents]
    networks = [
        fit_network(lists, (is_answered & (thirds != third)).nonzero()[0], random)
        for third in range(_NETWORKS)
    ]
    inputs = np.split(lists.inputs, lists.offsets[1:-1])
    logits = [networks[third].logits(own) for third, own in zip(thirds, inputs, strict=True)]

    scored = list(zip(examples, logits, strict=True))
    calibration = np.array(
        [_calibrate([s for s in scored if s[0].case.is_unseen == task]) for task in (False, True)]
    )
    if calibration[:, 0].min() <= 0:
        return None
    ranker = Ranker(names, means, scales, averaged(networks), calibration)
    return Learnt(ranker, _beats_blend([s for s in scored if len(s[0].case.wanted)]))


def _calibrate(scored: Sequence[tuple[Example, Floats]]) -> Floats:
    """A logistic regression on each query's best candidates, which are the ones that people see."""
    from sklearn.linear_model import LogisticRegression  # slow to import, and small jobs skip it

    inputs, labels, weights = [], [], []
    for example, logits in scored:
        top = (-logits).argsort()[:FIRST_TIER]
        terms = np.tile(query_terms(logits, example.own_links), (len(top), 1))
        inputs.append(np.column_stack([logits[top], terms]))
        labels.append(example.labels[top])
        weights.append(np.full(len(top), example.case.weight))
    all_inputs, all_labels, all_weights = map(np.concatenate, (inputs, labels, weights))
    if all_labels.all() or not all_labels.any():
        return np.zeros(all_inputs.shape[1] + 1)
    model = LogisticRegression(solver="newton-cholesky")
    model.fit(all_inputs, all_labels, sample_weight=all_weights / all_weights.min())
    return np.append(model.coef_, model.intercept_)


def _beats_blend(scored: Sequence[tuple[Example, Floats]]) -> bool:
    cases = [example.case for example, _ in scored]
    learnt = score_rankings(cases, [example.top(logits) for example, logits in scored])
    blended = score_rankings(cases, [example.top(example.blended()) for example, _ in scored])
    return merit(learnt) >= merit(blended) - _TIE
