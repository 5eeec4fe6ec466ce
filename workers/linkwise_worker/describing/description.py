"""Add to fitted models what only people read. A training's trial fits do without it."""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from linkwise.index.view import View
from linkwise.models.version import Version
from linkwise_worker.describing.prose import Prose
from linkwise_worker.describing.thesaurus import learn_thesaurus


def described(version: Version, base: View, seed: int) -> Version:
    """`base` is the one that the version was fitted on."""
    with threadpool_limits(1, user_api="blas"):
        return replace(version, thesaurus=learn_thesaurus(base.words, Prose.of(base.words), seed))
