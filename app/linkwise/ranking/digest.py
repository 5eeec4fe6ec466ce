"""A digest: the collection's best missing links and its map, prepared by the worker.

Like a base it is disposable. It names documents by id, so it outlives the base it was made from.
"""

import weakref
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Ints, prefixed, section
from linkwise.arrays.bundle import read_bundle, write_bundle
from linkwise.arrays.ragged import distinct
from linkwise.arrays.strings import GrowingIndex, Strings
from linkwise.index.view import View


class MissingLinks(NamedTuple):
    """The collection's suggested links as pairs of rows, best first."""

    sources: Ints
    targets: Ints
    scores: Floats
    calibrated: bool


class Points(NamedTuple):
    """The documents on the map, with their positions."""

    rows: Ints
    positions: Floats
    """(n, 2)"""


def write_digest(
    folder: Path, base: View, version_key: str | None, missing: MissingLinks, points: Points
) -> None:
    rows = distinct(missing.sources, missing.targets, points.rows)
    ids = [base.catalogue.id(row).encode() for row in rows.tolist()]
    arrays = {
        **prefixed("ids", Strings.pack(ids)),
        "text_hashes": base.catalogue.base_text_hashes[rows],
        "sources": rows.searchsorted(missing.sources),
        "targets": rows.searchsorted(missing.targets),
        "scores": missing.scores,
        "mapped": rows.searchsorted(points.rows),
        "positions": points.positions,
    }
    write_bundle(folder, {"version_key": version_key, "calibrated": missing.calibrated}, arrays)


class Digest:
    def __init__(self, folder: Path) -> None:
        bundle = read_bundle(folder)
        self.version_key: str | None = bundle.facts["version_key"]
        self._calibrated: bool = bundle.facts["calibrated"]
        self._arrays = bundle.arrays
        self._ids = Strings(section("ids", bundle.arrays))
        self._name_rows: weakref.WeakKeyDictionary[GrowingIndex, Ints] = weakref.WeakKeyDictionary()

    def missing_links(self, view: View) -> MissingLinks:
        """Those between documents that are still there, in the view's rows."""
        rows = self._rows(view)
        sources, targets = rows[self._arrays["sources"]], rows[self._arrays["targets"]]
        kept = (sources >= 0) & (targets >= 0) & (sources != targets)
        return MissingLinks(
            sources[kept], targets[kept], self._arrays["scores"][kept], self._calibrated
        )

    def points(self, view: View) -> Points:
        rows = self._rows(view)[self._arrays["mapped"]]
        return Points(rows[rows >= 0], self._arrays["positions"][rows >= 0])

    def _rows(self, view: View) -> Ints:
        """By id: its live row; -1 if it has none, or its text is no longer the one read."""
        catalogue = view.catalogue
        rows = self._name_rows.get(catalogue.names)
        if rows is None:
            rows = np.fromiter(map(catalogue.names.find, self._ids), np.int64, len(self._ids))
            self._name_rows[catalogue.names] = rows
        is_live = np.append(catalogue.alive, False)[np.minimum(rows, catalogue.size)]
        if "text_hashes" in self._arrays:  # the first release's digests have none
            is_live[is_live] = (
                catalogue.text_hashes[rows[is_live]] == self._arrays["text_hashes"][is_live]
            )
        return np.where(is_live, rows, -1)
