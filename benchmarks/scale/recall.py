"""How many of the true nearest vectors the service's FAISS indexes find."""

from pathlib import Path

import numpy as np

from linkwise.index.filters import parse_filter
from linkwise.ranking.pages import rank
from linkwise.ranking.similar.blend import by_vector
from linkwise.services.backend import open_backend
from linkwise.settings import Settings

QUERIES = 200


def neighbour_recall(folder: Path, condition: object) -> float:
    """Recall@10 against exact search, for the worst space of a stopped service's collection."""
    settings = Settings(data_dir=folder / "linkwise")
    backend = open_backend(settings)
    view = backend.views.current("default").view
    backend.database.close()
    selection = view.select(
        parse_filter(condition, settings.max_filter_depth) if condition else None
    )
    recalls = []
    for space in view.spaces.values():
        asked = np.random.default_rng(1).choice(space.placed.nonzero()[0], QUERIES)
        rows = selection.rows[space.placed[selection.rows]]
        found = 0
        for row, cosines in zip(asked, space.vectors(asked) @ space.vectors(rows).T, strict=True):
            query = np.array([row])
            scorer = by_vector(space, space.vectors(query)[0])
            scores = rank(scorer, selection.without(query), view.catalogue, 10).scores
            # By score, since any of several equal vectors is a right answer.
            found += np.count_nonzero(scores >= np.partition(cosines[rows != row], -10)[-10] - 1e-6)
        recalls.append(found / (10 * QUERIES))
    return min(recalls)
