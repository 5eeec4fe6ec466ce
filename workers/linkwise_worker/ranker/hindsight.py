"""What a version saw and suggested, and how the links that were added since compare with that.

A link is one number here, as `pair_keys` makes it of its source's row and its target's.
"""

from typing import NamedTuple

import numpy as np

from linkwise.arrays import Array, Ints, prefixed, section
from linkwise.arrays.ragged import NO_ROWS, distinct, pair_keys
from linkwise.index.view import View
from linkwise.models.summary import LinksSince
from linkwise.models.version import Version
from linkwise.ranking.suggest.missing_links import best_targets
from linkwise_worker.ranker.examples import TOP

_MEMORY = "memory"
_MOST_ASKED = 400


class Hindsight(NamedTuple):
    later: Ints
    """Links that were written after some version had seen both their ends without them."""
    report: LinksSince | None


def unpacked(links: Ints) -> tuple[Ints, Ints]:
    return links >> 32, links & 0xFFFFFFFF


def links_of(base: View) -> Ints:
    return pair_keys(*base.graph.outgoing.gather(np.arange(base.catalogue.base_documents)))


def remember(served: View, later: Ints, seed: int) -> dict[str, Array]:
    """Arrays for the version that `served` is a base of."""
    assert served.placement is not None
    count, fitted_rows = served.catalogue.base_documents, served.placement.fitted_rows
    asked = np.random.default_rng(seed).permutation(count)[:_MOST_ASKED]
    best = [pair_keys(source, best_targets(served, int(source), TOP).rows) for source in asked]
    links = {"links": links_of(served), "later": later, "suggested": np.concatenate(best)}
    arrays = {name: _renumbered(some, fitted_rows) for name, some in links.items()}
    return prefixed(_MEMORY, arrays | {"asked": fitted_rows[asked]})


def rows_in(version: Version, base: View) -> Ints:
    """By document: its row in the version, or -1."""
    ids = map(base.catalogue.id, range(base.catalogue.base_documents))
    return np.fromiter(map(version.ids.find, ids), np.int64)


def look_back(earlier: Version | None, base: View, accepted: Ints) -> Hindsight:
    """The links written since `earlier`, less the `accepted`: only a suggestion gets accepted."""
    if earlier is None or not (memory := section(_MEMORY, earlier.ranking_arrays)):
        return Hindsight(NO_ROWS.astype(np.int64), None)
    old_rows = rows_in(earlier, base)
    links = np.setdiff1d(links_of(base), accepted)
    sources, targets = (old_rows[ends] for ends in unpacked(links))
    was_possible = (sources >= 0) & (targets >= 0)
    links, then = links[was_possible], pair_keys(sources, targets)[was_possible]
    is_new = ~np.isin(then, memory["links"])
    checked = then[is_new & np.isin(then >> 32, memory["asked"])]
    report = LinksSince(
        added=int(is_new.sum()),
        checked=len(checked),
        suggested=int(np.isin(checked, memory["suggested"]).sum()),
    )
    return Hindsight(distinct(links[is_new | np.isin(then, memory["later"])]), report)


def _renumbered(links: Ints, rows: Ints) -> Ints:
    sources, targets = (rows[ends] for ends in unpacked(links))
    return pair_keys(sources, targets)[(sources >= 0) & (targets >= 0)]
