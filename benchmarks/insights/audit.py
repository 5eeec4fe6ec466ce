"""Does the audit find planted pages on two subjects, and planted wrong links?"""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.insights.planting import Planted, plant
from benchmarks.insights.trained import Collections
from benchmarks.tables import print_table
from linkwise.arrays import Array, Mask
from linkwise.index.view import View
from linkwise.ranking.audit.odd_links import odd_links
from linkwise.ranking.audit.unfocused import unfocused_pages
from linkwise.services.queries.audit import USUAL_MIN_SCORE

_PLANTED_PAGES, _MOST_ROUNDS = 60, 10

Cells = dict[str, float]


def _auc(scores: Array, faults: Mask, sound: Mask) -> float:
    return float(roc_auc_score(faults[faults | sound], scores[faults | sound]))


def _shares_listed(scores: Array, faults: Mask, sound: Mask) -> Cells:
    listed = scores >= USUAL_MIN_SCORE
    return {"Planted, listed": listed[faults].mean(), "Others, listed": listed[sound].mean()}


def _page_cells(view: View, planted: Planted) -> Cells:
    rows = view.everything.rows
    ids = [view.catalogue.id(row) for row in rows.tolist()]
    faults, controls = (np.isin(ids, [*some]) for some in (planted.joined, planted.controls))
    sound, lengths = ~(faults | controls), view.words.sizes(rows)[0]
    found = unfocused_pages(view)
    scores = np.bincount(found.sources, found.scores, len(rows))
    return {
        "Score": _auc(scores, faults, sound),
        "Length": _auc(lengths, faults, sound),
        "Against linked pairs": _auc(scores, faults, controls),
        **_shares_listed(scores, faults, sound),
    }


def _link_cells(view: View, planted: Planted) -> Cells:
    found, rows, id = odd_links(view), view.everything.rows, view.catalogue.id
    sources, targets = found.sources, found.targets
    pairs = list(zip(sources.tolist(), targets.tolist(), strict=True))
    faults = np.array([(id(a), id(b)) in planted.wrong_links for a, b in pairs])
    bags = [view.words.bag(row) for row in rows.tolist()]

    def cosine(a: int, b: int) -> float:
        _, first, second = np.intersect1d(bags[a].terms, bags[b].terms, True, True)
        return float(bags[a].weights[first] @ bags[b].weights[second])

    return {
        "Score": _auc(found.scores, faults, ~faults),
        "TF-IDF cosine": _auc(-np.array([cosine(*pair) for pair in pairs]), faults, ~faults),
        **_shares_listed(found.scores, faults, ~faults),
    }


def _rounds(collections: Collections, name: str) -> Iterator[tuple[Cells, Cells]]:
    """GELD is trained after the planting, as it would be on a collection with real faults."""
    count = 0
    for seed in range(_MOST_ROUNDS):
        planted = plant(collections.documents(name), seed)
        view = collections.train(planted.documents, geld={})
        yield _page_cells(view, planted), _link_cells(view, planted)
        if (count := count + len(planted.joined)) >= _PLANTED_PAGES:
            return


def report(collections: Collections) -> None:
    measured = {name: list(_rounds(collections, name)) for name in collections.names}
    for part, title in enumerate(["Pages on two subjects (AUC)", "Wrong links (AUC)"]):
        columns = list(measured[collections.names[0]][0][part])
        rows = (
            [f"`{name}`", *(_cell(c, [one[part][c] for one in rounds]) for c in columns)]
            for name, rounds in measured.items()
        )
        print_table(title, ["Collection", *columns], rows)


def _cell(column: str, values: list[float]) -> str:
    mean = np.mean(values)
    return f"{mean:.0%}" if column.endswith("listed") else f"{mean:.2f}".removeprefix("0")
