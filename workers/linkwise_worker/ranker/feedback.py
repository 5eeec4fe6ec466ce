"""Learn from the true labels: accepts, rejects, and links that editors wrote later.

The collection is put back as it was without those links, and the ranker is asked again. A logistic
regression on top of its scores then learns a weight for each feature, and a bias towards or away
from each target. Both are held near 0, so that a few verdicts change little.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from linkwise.arrays import Floats, Ints, Mask
from linkwise.arrays.ragged import distinct, pair_keys
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.suggest.occurrences import are_among
from linkwise.ranking.suggest.ranker import Ranker, query_terms
from linkwise.ranking.suggest.signals import Signals
from linkwise.records import Record
from linkwise_worker.ranker.cases import CUT_SHARE, part_size
from linkwise_worker.ranker.hindsight import links_of, unpacked
from linkwise_worker.ranker.splits import Folds, Material, linked_part

_MOST_SOURCES = 1500
_PART_DOCUMENTS = 30_000
_WEIGHT_PENALTY, _BIAS_PENALTY, _LEVEL_PENALTY = 200.0, 1.5, 1.0
_VERDICT_LEVEL = 1.5
"""In logits: a link that is put before an editor is made far more often than one that is not."""


class Feedback(NamedTuple):
    """The links that editors have judged or written, each as its `pair_keys`."""

    accepted: Ints
    rejected: Ints
    later: Ints

    @classmethod
    def of_verdicts(cls, material: Material) -> Self:
        base = material.base

        def links(names_of: Callable[[Record], Sequence[str]]) -> Ints:
            found = [
                source << 32 | target
                for record in material.judged
                if (source := base.catalogue.row(record.id)) is not None
                for target in map(base.resolve, names_of(record))
                if target is not None and target != source
            ]
            return distinct(np.array(found, np.int64))

        accepted, rejected = links(attrgetter("accepted")), links(attrgetter("rejected"))
        return cls(accepted, rejected[~are_among(rejected, links_of(base))], accepted[:0])


class _Pairs(NamedTuple):
    inputs: Floats
    logits: Floats
    targets: Ints
    labels: Mask
    is_verdict: Mask
    """If not, the pair is a candidate of a page that gained a link."""


def learn_from(
    feedback: Feedback, ranker: Ranker, material: Material, seed: int
) -> tuple[Ranker, Floats]:
    """The adjusted ranker, and by document what to add to the logit of a link to it."""
    from scipy.optimize import minimize  # slow to import, and most jobs do not need it

    pairs = _asked_again(feedback, ranker, material, seed)
    targets, places = np.unique(pairs.targets, return_inverse=True)
    count, width = pairs.inputs.shape
    columns = np.column_stack([places, len(targets) + pairs.is_verdict]).ravel()
    marks = sparse.csr_array(
        (np.ones(2 * count), columns, 2 * np.arange(count + 1)), shape=(count, len(targets) + 2)
    )
    penalties = np.repeat(
        [_WEIGHT_PENALTY, _BIAS_PENALTY, _LEVEL_PENALTY], [width, len(targets), 2]
    )
    inputs = pairs.inputs.copy()
    for kind in (pairs.is_verdict, ~pairs.is_verdict):  # or the weights would learn the levels
        inputs[kind] -= inputs[kind].sum(axis=0) / max(np.count_nonzero(kind), 1)
    given = pairs.logits + _VERDICT_LEVEL * pairs.is_verdict

    def loss(values: Floats) -> tuple[float, Floats]:
        logits = given + inputs @ values[:width] + marks @ values[width:]
        slopes = expit(logits) - pairs.labels
        total = np.logaddexp(0, logits).sum() - logits @ pairs.labels + penalties @ values**2 / 2
        return total, np.concatenate([slopes @ inputs, slopes @ marks]) + penalties * values

    values = minimize(loss, np.zeros(len(penalties)), jac=True, method="L-BFGS-B").x
    biases = np.zeros(material.base.catalogue.base_documents, np.float32)
    biases[targets] = values[width:-2]
    weights = values[:width] / ranker.calibration[0, 0]
    # A likely link keeps its score on average, so that the calibration holds.
    level = np.average(pairs.inputs @ weights, weights=expit(pairs.logits))
    network = ranker.network
    network = replace(
        network,
        direct=(network.direct + weights).astype(np.float32),
        bias=(network.bias - level).astype(np.float32),
    )
    return replace(ranker, network=network), biases


def _asked_again(feedback: Feedback, ranker: Ranker, material: Material, seed: int) -> _Pairs:
    random = np.random.default_rng(seed)
    sources = random.permutation(distinct(*(links >> 32 for links in feedback)))[:_MOST_SOURCES]
    accepted, rejected, later = (links[np.isin(links >> 32, sources)] for links in feedback)
    made, judged = distinct(accepted, later), distinct(accepted, rejected)
    part = linked_part(material.base, min(part_size(material.base), _PART_DOCUMENTS), seed)
    folds = Folds(material, distinct(part, *unpacked(distinct(made, judged))), seed)
    split = folds.hiding(np.isin(pair_keys(folds.sources, folds.targets), made))
    # An accepted link came with no new words; whether a written one did is not known.
    cut = later[random.random(len(later)) < CUT_SHARE]
    view = split.view({row: _ends(cut, row).tolist() for row in distinct(cut >> 32).tolist()})
    parts = []
    for source in sources.tolist():
        signals = Signals(StoredQuery(view, int(split.rows[source])), "out", with_backlinks=True)
        verdicts, written = (split.rows[_ends(links, source)] for links in (judged, later))
        rows = distinct(verdicts, written, signals.measured) if len(written) else verdicts
        terms = query_terms(ranker.logits(signals.pool_features), signals.link_counts)
        inputs = ranker.inputs(signals.features(rows))
        logits = ranker.calibrated(ranker.network.logits(inputs), terms, is_unseen=False)
        targets = split.stored[rows]
        labels = np.isin(targets, _ends(made, source))
        parts.append(_Pairs(inputs, logits, targets, labels, np.isin(rows, verdicts)))
    return _Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def _ends(links: Ints, source: int) -> Ints:
    """The targets of one source's links, among ascending ones."""
    first, end = links.searchsorted([source << 32, source + 1 << 32])
    return unpacked(links[first:end])[1]
