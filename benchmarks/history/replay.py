"""Does feedback help? Replay what happened to half of a site's pages, and test on the other half.

In the first half, an editor reviews each page's first five suggestions, accepts those that were
really added later and rejects the rest, and writes the remaining later links. The control has the
same links, but is not told which are new or what was rejected.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.corpora import Document
from benchmarks.history.sites import Site
from benchmarks.history.trained import Trained, suggested, suggestions
from benchmarks.views import indexed
from linkwise_worker.ranker.ranked_version import heed_feedback, ranked
from linkwise_worker.ranker.splits import Material

_REVIEWED = 5


def replay(site: Site, first: Trained) -> dict[str, list[bool]]:
    """By treatment: whether each later link was found. Each half is tested in turn."""
    found: dict[str, list[bool]] = {"control": [], "feedback": []}
    for half in (0, 1):
        reviewed = {id for id in site.documents if zlib.crc32(id.encode()) % 2 == half}
        tested = replace(site, later=[link for link in site.later if link.source not in reviewed])
        documents = list(_edited(site, first, reviewed))
        unlabelled = [{**document, "accepted": [], "rejected": []} for document in documents]
        for name, own, earlier in (
            ("control", unlabelled, None),
            ("feedback", documents, first.view.version),
        ):
            # Both keep the first training's ranker and models, so only the labels set them apart.
            corpus, base = indexed(own)
            taught = heed_feedback(first.evaluation, Material.of(corpus, base), earlier, 0)
            found[name] += tested.found(suggested(ranked(first.models, taught, base, 0)[1]))
    return found


def _edited(site: Site, first: Trained, reviewed: set[str]) -> Iterator[Document]:
    gained: dict[str, set[str]] = {}
    for source, target, *_ in site.later:
        gained.setdefault(source, set()).add(target)
    for id, document in site.documents.items():
        if id in reviewed and id in gained:
            shown = suggestions(first.view, id, _REVIEWED).keys()
            document = document | {
                "links": [*document["links"], *gained[id]],
                "accepted": sorted(shown & gained[id]),
                "rejected": sorted(shown - gained[id]),
            }
        yield document
