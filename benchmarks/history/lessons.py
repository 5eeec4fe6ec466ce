"""What one site teaches the prior: its later links, and its own links hidden in several shares."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.history.paragraph_lessons import ParagraphLessons, paragraph_lessons
from benchmarks.history.sites import Site
from benchmarks.views import indexed
from linkwise.index.view import View
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.suggest.paths import Direction
from linkwise_worker.ranker.cases import Case, trial_of
from linkwise_worker.ranker.examples import Example
from linkwise_worker.ranker.splits import Folds, Material

_SPLITS = 4
_SPARSE_SHARES = (0.7, 1.0)
_SPARSE_CUT_SHARE = 0.3
_SHARE_OF_QUERIES = 0.07
_QUIET_PAGES = 60


class Lessons(NamedTuple):
    pages: dict[tuple[Direction, str], list[Example]]
    """By direction and kind: `later`, `hidden`, or `sparse` for a site with few links or none."""
    paragraphs: ParagraphLessons


def lessons_of(site: Site) -> Lessons:
    corpus, base = indexed(list(site.documents.values()))
    random = np.random.default_rng(0)
    folds = Folds(Material.of(corpus, base), np.arange(len(corpus.records)), 0)
    draws = random.random(len(folds.sources))
    cases = {
        "later": list(later_cases(site, base, random)),
        "hidden": [
            case
            for fold in range(_SPLITS)
            for case in trial_of(folds.split(fold), _SHARE_OF_QUERIES, random).cases
        ],
        "sparse": [
            case
            for split in (folds.hiding(draws < share) for share in _SPARSE_SHARES)
            for case in trial_of(split, _SHARE_OF_QUERIES, random, _SPARSE_CUT_SHARE).cases
        ],
    }
    lessons = Lessons({}, paragraph_lessons(site, base))
    for kind, own in cases.items():
        pages = sum(case.weight for case in own)
        for case in own:  # so that sites and kinds count alike in calibration
            example = Example.of(case._replace(weight=case.weight / pages))
            lessons.pages.setdefault((case.direction, kind), []).append(example)
    return lessons


def later_cases(site: Site, base: View, random: np.random.Generator) -> Iterator[Case]:
    """Every page that gained a link, and a sample of the others."""
    ends = ((base.resolve(k.source), base.resolve(k.target)) for k in site.later)
    links = np.array([link for link in ends if None not in link], int)
    directions: tuple[tuple[Direction, int], ...] = (("out", 0), ("in", 1))
    for direction, near in directions:
        quiet = np.setdiff1d(np.arange(len(site.documents)), links[:, near])
        sample = random.permutation(quiet)[:_QUIET_PAGES].tolist()
        for row in [*np.unique(links[:, near]).tolist(), *sample]:
            own = links[links[:, near] == row]
            weight = 1 if len(own) else len(quiet) / len(sample)
            yield Case(StoredQuery(base, row), row, direction, np.sort(own[:, 1 - near]), weight)
