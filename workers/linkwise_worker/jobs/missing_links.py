"""Ask for every document's suggestions, to list the collection's best."""

from collections.abc import Callable

import numpy as np

from linkwise.index.view import View
from linkwise.ragged import NO_ROWS
from linkwise.ranking.digest import MissingLinks
from linkwise.ranking.pages import FIRST_TIER, NOTHING, rank
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.suggest.suggester import Suggester

MAX_SOURCES = 50_000
LINKS_PER_SOURCE = 5


def find_missing_links(base: View, progress: Callable[[float], None]) -> MissingLinks:
    # A larger collection gets another sample each time it changes.
    random = np.random.default_rng(int(base.catalogue.base_signatures.view(np.uint64).sum()))
    chosen = random.permutation(base.catalogue.base_documents)[:MAX_SOURCES].tolist()
    found = [(NO_ROWS, *NOTHING)]
    calibrated = False
    for done, source in enumerate(chosen):
        if done % 100 == 0:
            progress(done / len(chosen))
        query = StoredQuery(base, source)
        suggester = Suggester(query)
        calibrated = suggester.calibrated
        # Rejected ones are dropped when the list is read, since a verdict can be undone.
        count = min(LINKS_PER_SOURCE + len(base.graph.rejected_targets(source)), FIRST_TIER)
        selection = base.everything.without(query.own_rows, query.neighbours)
        targets, scores = rank(suggester.score, selection, base.catalogue, count)
        found.append((np.full(len(targets), source), targets, scores))
    sources, targets, scores = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((targets, sources, -scores))
    order = order[scores[order] > 0]
    return MissingLinks(sources[order], targets[order], scores[order], calibrated)
