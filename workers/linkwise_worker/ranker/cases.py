"""Make queries whose answers neither the indexes nor the models have seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Ints, Mask
from linkwise.index.view import View
from linkwise.ranking.query import DraftQuery, Query, StoredQuery
from linkwise.ranking.suggest.paths import Direction
from linkwise_worker.ranker.splits import Folds, Material, Split, linked_part

# Each split costs an index and a rough fit of every model. These bound the sum over all splits.
_MOST_SPLITS = 6
_SPLIT_DOCUMENTS, _SPLIT_TOKENS, _SPLIT_LINKS = 12_000, 6_000_000, 500_000
# These bound the one split of a large collection.
_PART_DOCUMENTS, _PART_TOKENS = 150_000, 25_000_000
_QUERIES: dict[Direction, int] = {"out": 1200, "in": 300}
"""With a hidden link, of each task. A sixth as many without one are asked too."""
CUT_SHARE = 0.6
"""Of the hidden links between stored documents: those that lose their sentence."""
_MOST_WORDED = 30


class Case(NamedTuple):
    query: Query
    document: int
    """Its row in the whole collection."""
    direction: Direction
    wanted: Ints
    """The rows at the other end of its hidden links, ascending. There may be none."""
    weight: float
    """How many documents it stands for."""

    @property
    def is_unseen(self) -> bool:
        return self.query.row is None

    @property
    def is_scored(self) -> bool:
        return self.direction == "out" and len(self.wanted) > 0


@dataclass(frozen=True, eq=False)
class Trial:
    """A split's view, with no model, and the queries that are asked of it."""

    split: Split
    view: View
    cases: list[Case]

    def named(self, case: Case) -> Mask:
        """By wanted row: whether the link's words stand in the text of the case's document."""
        find, forms = self.split.wording.find, case.query.tokens.forms
        targets = self.split.stored[case.wanted].tolist()
        return np.array([find(forms, case.document, row) is not None for row in targets], bool)


class _Question(NamedTuple):
    document: int
    direction: Direction
    others: Ints
    """The documents at the other end of its hidden links."""
    weight: float

    def links(self) -> list[tuple[int, int]]:
        own, others = self.document, self.others[:_MOST_WORDED].tolist()
        return [(own, other) if self.direction == "out" else (other, own) for other in others]


def part_size(base: View) -> int:
    """How many of its documents a split may hold."""
    tokens = max(len(base.words.base_texts.forms.values), 1)
    return min(_PART_DOCUMENTS, _PART_TOKENS * base.catalogue.base_documents // tokens)


def affordable_splits(base: View) -> int:
    affordable = (
        _SPLIT_DOCUMENTS // base.catalogue.base_documents,
        _SPLIT_TOKENS // max(len(base.words.base_texts.forms.values), 1),
        _SPLIT_LINKS // max(len(base.graph.outgoing.values), 1),
    )
    return max(min(_MOST_SPLITS, *affordable), 1)


def trials(material: Material, count: int, seed: int) -> Iterator[Trial]:
    folds = Folds(material, linked_part(material.base, part_size(material.base), seed), seed)
    random = np.random.default_rng(seed)
    return (trial_of(folds.split(fold), 1 / count, random) for fold in range(count))


def trial_of(
    split: Split, share: float, random: np.random.Generator, cut_share: float = CUT_SHARE
) -> Trial:
    """The queries to ask of one split, which gets `share` of a job's."""
    questions = [
        question
        for direction, count in _QUERIES.items()
        for question in _sample(split, direction, int(count * share), random)
    ]
    links = sorted({link for question in questions for link in question.links()})
    cuts: dict[int, list[int]] = {}
    for (source, target), draw in zip(links, random.random(len(links)), strict=True):
        if draw < cut_share and split.rows[source] >= 0:  # a draft is asked about as written
            cuts.setdefault(source, []).append(target)
    view = split.view(cuts)

    @cache
    def query(document: int) -> Query:
        if (row := split.rows.item(document)) >= 0:
            return StoredQuery(view, row)
        return DraftQuery.standing_for(StoredQuery(split.base, document), view)

    cases = [
        Case(query(document), document, direction, split.rows[others], weight)
        for document, direction, others, weight in questions
    ]
    return Trial(split, view, cases)


def _sample(
    split: Split, direction: Direction, count: int, random: np.random.Generator
) -> Iterator[_Question]:
    hidden = split.hidden(inward=direction == "in")
    for documents in (split.stored, split.unseen):
        has_hidden = hidden.lengths(documents) > 0
        for among, most in ((has_hidden, count), (~has_hidden, count // 6)):
            chosen = random.permutation(documents[among])[:most].tolist()
            weight = float(np.count_nonzero(among) / max(len(chosen), 1))
            for document in chosen:
                yield _Question(document, direction, hidden[document], weight)
