"""The findings that need no model: orphans, dangling links and near-duplicates."""

from collections.abc import Set

import numpy as np

from linkwise.index.selection import Selection
from linkwise.index.view import View
from linkwise.index.words import near_duplicates
from linkwise.ranking.audit.findings import Findings


def orphans(view: View, selection: Selection, visible: Selection) -> Findings:
    """The selected documents that no document of `visible` links to."""
    rows = selection.rows[view.graph.incoming.lengths(selection.rows) == 0]
    if visible.is_filtered:
        rows = np.setdiff1d(selection.rows, view.graph.outgoing.gather(visible.rows)[1])
    return Findings.ordered(view.catalogue, rows, rows, np.zeros(len(rows)))


def dangling(view: View, selection: Selection, waiting: Set[str]) -> Findings:
    """Targets are the rows of names. Those in `waiting` are stored, though not indexed yet."""
    catalogue, graph = view.catalogue, view.graph
    absent = {catalogue.id(row): row for row in (graph.resolved < 0).nonzero()[0].tolist()}
    names = np.array([absent[name] for name in sorted(absent.keys() - waiting)], np.int64)
    positions, sources = graph.written.backward.gather(names)
    positions, sources = positions[selection.mask[sources]], sources[selection.mask[sources]]
    order = np.lexsort((positions, catalogue.id_places(sources)))
    return Findings(sources[order], names[positions[order]], np.zeros(len(order)))


def duplicates(view: View, selection: Selection) -> Findings:
    """The source has the smaller id."""
    places = view.catalogue.id_places
    rows = selection.rows[places(selection.rows).argsort()]
    firsts, seconds, scores = near_duplicates(view.words, rows)
    is_lower = np.less(*np.split(places(np.append(firsts, seconds)), 2))
    pairs = np.where(is_lower, (firsts, seconds), (seconds, firsts))
    return Findings.ordered(view.catalogue, pairs[0], pairs[1], scores)


def unlinked(view: View, pairs: Findings) -> Findings:
    owners, neighbours = view.graph.neighbours.gather(rows := np.unique(pairs.sources))
    return pairs.where(~pairs.among(rows[owners], neighbours))
