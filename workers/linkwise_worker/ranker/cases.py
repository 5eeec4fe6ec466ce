"""Make queries whose answers neither the indexes nor the models have seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from linkwise.arrays import Ints
from linkwise.index.base import encodings_of, with_encodings, with_version
from linkwise.index.corpus import Corpus
from linkwise.index.selection import Selection
from linkwise.index.vectors import ENCODER
from linkwise.index.view import View
from linkwise.models.settings import TrainingSettings
from linkwise.ranking.query import DraftQuery, Query, StoredQuery
from linkwise.ranking.suggest.paths import Direction
from linkwise_worker.fitting.fitter import Fitter
from linkwise_worker.ranker.splits import Folds, Split, linked_part

# Each split costs a fit of every model. These bound the sum over all splits.
_MOST_SPLITS = 6
_SPLIT_DOCUMENTS, _SPLIT_TOKENS, _SPLIT_LINKS = 12_000, 6_000_000, 500_000
# These bound the one split of a large collection.
_PART_DOCUMENTS, _PART_TOKENS = 150_000, 25_000_000
_QUERIES: dict[Direction, int] = {"out": 1200, "in": 600}
"""With a hidden link, of each task. A quarter as many without one are asked too."""


@dataclass(frozen=True)
class Case:
    view: View
    base: View
    """The whole collection, which has the text of an unseen document."""
    document: int
    row: int | None
    """None for an unseen document."""
    direction: Direction
    wanted: Ints
    """The rows at the other end of its hidden links. There may be none."""
    weight: float
    """How many documents it stands for."""

    @property
    def is_unseen(self) -> bool:
        return self.row is None

    def query(self) -> Query:
        if self.row is not None:
            return StoredQuery(self.view, self.row)
        space = self.base.spaces.get(ENCODER)
        encoded = space.vectors(np.array([self.document]))[0] if space else None
        return DraftQuery(self.view, self.base.words.own_tokens(self.document), encoded=encoded)


def unlinked(query: Query) -> Selection:
    return query.view.everything.without(query.own_rows, query.neighbours)


def hold_out(
    corpus: Corpus,
    base: View,
    training: TrainingSettings,
    fitter: Fitter,
    most_splits: int | None,
    progress: Callable[[float], None],
) -> tuple[list[Case], TrainingSettings]:
    """Also returns the settings that the models chose for themselves on the first split."""
    count, tokens = len(corpus.records), len(corpus.tokens.values)
    size = min(_PART_DOCUMENTS, _PART_TOKENS * count // max(tokens, 1))
    folds = Folds(corpus, base, linked_part(base, size, training.seed), training.seed)
    affordable = (
        _SPLIT_DOCUMENTS // count,
        _SPLIT_TOKENS // max(tokens, 1),
        _SPLIT_LINKS // max(len(base.graph.outgoing.values), 1),
    )
    splits = max(min(most_splits or _MOST_SPLITS, *affordable), 1)

    random = np.random.default_rng(training.seed)
    cases: list[Case] = []
    chosen = []
    for fold in range(splits):
        split = folds.split(fold)
        # Each split chooses settings anew: those of another were tuned on this one's answers.
        fitted = fitter.fit(split.view, training, _part(progress, fold, splits))
        chosen.append(fitted.training)
        view = with_version(with_encodings(split.view, encodings_of(base)), fitted.version)
        for direction, queries in _QUERIES.items():
            cases += _sample(split, view, base, direction, queries // splits, random)
    return cases, chosen[0]


def _part(progress: Callable[[float], None], done: int, parts: int) -> Callable[[float], None]:
    return lambda share: progress((done + share) / parts)


def _sample(
    split: Split,
    view: View,
    base: View,
    direction: Direction,
    count: int,
    random: np.random.Generator,
) -> Iterator[Case]:
    hidden = split.hidden_outgoing if direction == "out" else split.hidden_incoming
    for documents in (split.stored, split.unseen):
        has_hidden = hidden.lengths(documents) > 0
        for among, most in ((has_hidden, count), (~has_hidden, count // 4)):
            chosen = random.permutation(among.nonzero()[0])[:most].tolist()
            weight = np.count_nonzero(among) / max(len(chosen), 1)
            for position in chosen:
                document = int(documents[position])
                row = position if documents is split.stored else None
                yield Case(view, base, document, row, direction, hidden[document], float(weight))
