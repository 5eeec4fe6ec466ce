"""Adjust the learnt ranker by feedback, and put all that ranking has learnt into a version."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from linkwise.arrays import Array, Floats, prefixed
from linkwise.index.base import with_version
from linkwise.index.view import View
from linkwise.models.summary import FeedbackUsed, LinksSince
from linkwise.models.version import Version
from linkwise.ranking.similar.blend import encoder_of
from linkwise.ranking.similar.hubs import HUB_POWERS
from linkwise.ranking.suggest.prior import prior
from linkwise.ranking.suggest.suggester import FEEDBACK_BIASES
from linkwise_worker.ranker.feedback import Feedback, learn_from
from linkwise_worker.ranker.hindsight import look_back, remember
from linkwise_worker.ranker.hubs import hub_powers
from linkwise_worker.ranker.learning import Evaluation
from linkwise_worker.ranker.splits import Material


class Taught(NamedTuple):
    """An evaluation, after editors' verdicts and later links have adjusted its ranker."""

    evaluation: Evaluation
    """With the ranker adjusted."""
    biases: Floats | None
    feedback: Feedback
    links_since: LinksSince | None
    is_calibrated: bool
    """On the collection's held-out links."""

    @property
    def used(self) -> FeedbackUsed:
        return FeedbackUsed(**{kind: len(links) for kind, links in self.feedback._asdict().items()})


def heed_feedback(
    evaluation: Evaluation, material: Material, earlier: Version | None, seed: int
) -> Taught:
    feedback, is_calibrated = Feedback.of_verdicts(material), "out" in evaluation.rankers
    later, links_since = look_back(earlier, material.base, feedback.accepted)
    feedback, biases = feedback._replace(later=later), None
    if any(map(len, feedback)):
        ranker = evaluation.rankers.get("out") or prior("out")
        ranker, biases = learn_from(feedback, ranker, material, seed)
        evaluation = replace(evaluation, rankers={**evaluation.rankers, "out": ranker})
    return Taught(evaluation, biases, feedback, links_since, is_calibrated)


def ranked(models: Version, taught: Taught, base: View, seed: int) -> tuple[Version, View]:
    """The whole version, and `base` with it."""
    likeness = taught.evaluation.likeness
    facts: dict[str, Any] = {"encoder": encoder_of(base), "rankers": {}}
    arrays: dict[str, Array] = {}
    for direction, ranker in taught.evaluation.rankers.items():
        facts["rankers"][direction], own_arrays = ranker.export()
        arrays |= prefixed(direction, own_arrays)
    if likeness:
        facts["similar"] = likeness.weights
    if taught.biases is not None:
        arrays[FEEDBACK_BIASES] = _by_fitted_row(taught.biases, 0, models, base)
    best_model = likeness.best_model if likeness else models.best_model
    version = replace(models, best_model=best_model, ranking_facts=facts, ranking_arrays=arrays)
    served = with_version(base, version)
    with threadpool_limits(1):
        memory = remember(served, taught.feedback.later, seed)
        if (powers := hub_powers(served, seed)) is not None:
            memory[HUB_POWERS] = _by_fitted_row(powers, 1, models, base)
    version = replace(version, ranking_arrays=arrays | memory)
    assert served.placement is not None
    return version, replace(served, placement=replace(served.placement, version=version))


def _by_fitted_row(values: Floats, of_others: float, models: Version, base: View) -> Floats:
    rows = np.array([base.catalogue.row(id) for id in models.ids], int)
    return np.append(values[rows], np.float32(of_others))
