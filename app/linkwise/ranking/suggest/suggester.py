"""Score and explain the links that one document could gain."""

from typing import Literal

import numpy as np

from linkwise.arrays import Ints
from linkwise.index.lexicon import Tokens
from linkwise.index.ragged import distinct, sum_by_row
from linkwise.index.selection import Selection, best
from linkwise.ranking.pages import Ranked
from linkwise.ranking.query import Query
from linkwise.ranking.similar import by_blend
from linkwise.ranking.suggest.reasons import Anchor, ReadText, Reason, anchor_at

Direction = Literal["out", "in"]


class Suggester:
    def __init__(self, query: Query, direction: Direction = "out") -> None:
        self._query = query
        self._direction = direction
        self.calibrated = False

    def score(self, selection: Selection, depth: int) -> Ranked:
        query, view = self._query, self._query.view
        near = query.neighbours[:100]
        owners, reached = view.graph.neighbours.gather(near, cap=200)
        weights = 1 / np.log(2 + view.graph.neighbours.lengths(near))
        linked, shared = sum_by_row(reached, weights[owners])
        kept = selection.mask[linked]
        alike = by_blend(query)(selection, depth)
        rows = distinct(alike.rows, best(linked[kept], shared[kept], depth)[0])
        scores = np.zeros(len(rows), np.float32)
        scores[rows.searchsorted(alike.rows)] = 0.7 * alike.scores.clip(0, 1)
        scores[np.isin(rows, linked)] += 0.3 * np.tanh(shared[np.isin(linked, rows)])
        return Ranked(rows, scores)

    def explain(self, rows: Ints, selection: Selection, read_text: ReadText) -> list[Reason]:
        query, view = self._query, self._query.view
        reasons = []
        for row in rows.tolist():
            tokens = view.words.tokens(row)
            terms = query.bag.terms[np.argsort(-query.bag.weights)]
            shared = terms[np.isin(terms, tokens.terms) & (view.words.idf[terms] > 0)][:5]
            forms = [tokens.forms[tokens.terms == term][0] for term in shared]
            common = np.intersect1d(query.neighbours, view.graph.neighbours[row])
            if self._direction == "out":
                anchor = _anchor(query.tokens, tokens, read_text(query.row))
            else:
                anchor = _anchor(tokens, query.tokens, read_text(row))
            words = [view.words.lexicon.forms[form] for form in forms]
            reasons.append(Reason(words, selection.scope.keep(common), [("words", 1.0)], anchor))
        return reasons


def _anchor(source: Tokens, target: Tokens, text: str) -> Anchor | None:
    title, body = target.terms[: target.title_length], source.terms[source.title_length :]
    for start in (body == title[0]).nonzero()[0].tolist() if len(title) else ():
        if np.array_equal(body[start : start + len(title)], title):
            return anchor_at(text, start, len(title))
    return None
