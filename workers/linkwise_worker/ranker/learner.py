"""Refine the prior on a collection's held-out queries, and calibrate the result.

Three networks learn what to add to the prior's logit, and each leaves out a third of the documents.
So every query has a logit from a network that never saw it, to calibrate on and to judge by; the
ranker adds their mean, or half of it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from linkwise.arrays import Floats
from linkwise.arrays.ragged import offsets_of
from linkwise.index.vectors import ENCODED
from linkwise.ranking.pages import FIRST_TIER
from linkwise.ranking.suggest.features import standardised
from linkwise.ranking.suggest.ranker import Ranker, query_terms
from linkwise_worker.ranker.descent import Lists, fit_network, summed, thinned
from linkwise_worker.ranker.examples import Example, Labelled, merit, score_rankings

_NETWORKS = 3
_FEWEST_QUERIES = 20
"""Of each task, with a hidden link among their candidates."""
_LEAST_SCALE = 0.05
_NEWTON_STEPS = 12
_FEWEST_STEPS, _MOST_STEPS = 150, 450
_TRUSTED_LINKS, _MOST_DECAY = 4000, 30
"""With fewer hidden links, the networks' weights decay faster, which leaves more to the prior."""
_SHARES = {0.5: 0.0, 1.0: 0.03, 0.0: 0.03}
"""How much of the networks' say to take, and the merit by which each share must win. Hidden links
are only like real ones: on sites' later links, half did better than all."""
_USELESS_PRIOR = 0.5
"""With under this share of the networks' merit, the prior is not worth leaning towards."""


def refine(prior: Ranker, examples: Sequence[Example], seed: int) -> Ranker | None:
    """The prior, refined. None if the queries are too few, or the prior does better on them."""
    examples = [example for example in examples if not example.labels.all()]
    is_unseen = np.array([example.case.is_unseen for example in examples], bool)
    is_answered = np.array([example.labels.any() for example in examples], bool)
    if np.bincount(is_unseen[is_answered], minlength=2).min() < _FEWEST_QUERIES:
        return None
    start = prior.widened(examples[0].features.names, *moments(examples))
    lists = lists_of(examples, start.means, start.scales)
    lists = replace(lists, given=start.network.logits(lists.inputs))

    random = np.random.default_rng(seed)
    documents = np.array([example.case.document for example in examples])
    taught = random.permutation(np.unique(documents[is_answered]))
    thirds = random.integers(_NETWORKS, size=documents.max() + 1)
    thirds[taught] = np.arange(len(taught)) % _NETWORKS
    thirds = thirds[documents]
    decay = min(max(_TRUSTED_LINKS / lists.labels.sum(), 1), _MOST_DECAY)
    networks = []
    for third in range(_NETWORKS):
        queries = (is_answered & (thirds != third)).nonzero()[0]
        steps = min(max(len(queries) // 2, _FEWEST_STEPS), _MOST_STEPS)
        networks.append(fit_network(thinned(lists, random), queries, random, steps, decay))
    inputs, given = (np.split(all_, lists.offsets[1:-1]) for all_ in (lists.inputs, lists.given))
    added = [networks[third].logits(own) for third, own in zip(thirds, inputs, strict=True)]

    def logits(share: float) -> list[Floats]:
        return [known + share * more for known, more in zip(given, added, strict=True)]

    merits = {share: _merit(examples, logits(share)) for share in _SHARES}
    share = max(_SHARES, key=lambda share: merits[share] - _SHARES[share])
    if merits[0] < _USELESS_PRIOR * merits[1]:
        share = 1.0
    if not share or (calibration := calibrate(examples, logits(share)))[:, 0].min() <= 0:
        return None
    network = summed([start.network, summed(networks, share / _NETWORKS)])
    return replace(start, network=network, calibration=calibration)


def moments(examples: Sequence[Labelled]) -> tuple[Floats, Floats]:
    """Each feature's mean and scale."""
    sample = examples[:: len(examples) // 250 + 1]
    values = np.concatenate([example.features.values for example in sample], axis=1)
    known = [own[~np.isnan(own)] for own in values]
    means = np.array([own.mean() if len(own) else 0 for own in known])
    scales = np.array([own.std() if len(own) else 0 for own in known]) + _LEAST_SCALE
    return means.astype(np.float32), scales.astype(np.float32)


def lists_of(examples: Sequence[Labelled], means: Floats, scales: Floats) -> Lists:
    offsets, every = offsets_of(np.array([len(e.labels) for e in examples])), np.arange(len(means))
    inputs = np.empty((offsets[-1], len(means)), np.float32)
    for example, own in zip(examples, np.split(inputs, offsets[1:-1]), strict=True):
        own[:] = standardised(example.features.values, every, means, scales)
    return Lists(
        inputs=inputs,
        given=np.zeros(len(inputs), np.float32),
        labels=np.concatenate([example.labels for example in examples], dtype=np.float32),
        offsets=offsets,
        # A page of a hundred links should count for more than a page of one, but not for a hundred.
        weights=np.array([max(e.labels.sum(), 1) ** -0.5 for e in examples], np.float32),
        optional=np.array(
            [name.partition(".")[0] in ENCODED for name in examples[0].features.names]
        ),
    )


def calibrate(examples: Sequence[Example], logits: Sequence[Floats]) -> Floats:
    """A `Ranker.calibration`."""
    scored = list(zip(examples, logits, strict=True))
    tasks = ([pair for pair in scored if pair[0].case.is_unseen == task] for task in (False, True))
    return np.array([_regression(task) for task in tasks])


def _regression(scored: Sequence[tuple[Example, Floats]]) -> Floats:
    """A logistic one on each query's best candidates, which are the ones that people see."""
    tops = [(-logits).argsort()[:FIRST_TIER] for _, logits in scored]
    lengths = [*map(len, tops)]
    best = np.concatenate([logits[top] for (_, logits), top in zip(scored, tops, strict=True)])
    labels = np.concatenate([e.labels[top] for (e, _), top in zip(scored, tops, strict=True)])
    terms = [[*query_terms(logits[e.in_pool], e.link_counts), 1] for e, logits in scored]
    inputs = np.column_stack([best, np.repeat(terms, lengths, axis=0)])
    weights = np.repeat([example.case.weight for example, _ in scored], lengths)
    weights /= weights.min()
    values = np.zeros(inputs.shape[1])
    penalties = np.append(np.ones(len(values) - 1), 0)  # none on the level
    # Newton's method takes a tenth of the time that importing scikit-learn would.
    for _ in range(_NEWTON_STEPS if labels.any() and not labels.all() else 0):
        chances = expit(inputs @ values)
        slopes = (weights * (chances - labels)) @ inputs + penalties * values
        curvature = (inputs.T * (weights * chances * (1 - chances))) @ inputs + np.diag(penalties)
        values -= np.linalg.solve(curvature, slopes)
    return values


def _merit(examples: Sequence[Example], logits: Sequence[Floats]) -> float:
    asked = [(e, e.top(own)) for e, own in zip(examples, logits, strict=True) if len(e.case.wanted)]
    return merit(score_rankings(*zip(*asked, strict=True)))
