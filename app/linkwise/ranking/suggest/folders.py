"""How ids are related as paths: `guide/setup.md`, or `guide.setup.md` in a flat folder."""

import re
from bisect import bisect_left
from functools import lru_cache, partial

import numpy as np

from linkwise.arrays.ragged import NO_ROWS
from linkwise.index.catalogue import Catalogue
from linkwise.ranking.query import Query
from linkwise.text.file_names import PAGE_EXTENSION

_PATH = re.compile(rf"(?s)(.*?)(?:/(?:_?index|README))?({PAGE_EXTENSION})?")
_SEPARATOR = re.compile(r"[/.]")
_FOLDER_PAGES = ("", "/index", "/_index", "/README")
_LEVELS = 3
_KEPT_FOLDERS = 4096  # an id has 512 bytes at most


class Folders:
    """Where a query's id lies. The ids under one prefix are a range of `Catalogue.id_ranks`."""

    def __init__(self, query: Query) -> None:
        catalogue = query.view.catalogue
        self.above = NO_ROWS
        """The pages of the folders that the query is in."""
        self.around: list[tuple[int, int]] = []
        """Those folders' ranges, the innermost last."""
        self.below: list[tuple[int, int]] = []
        if query.row is None or not (path := _PATH.fullmatch(catalogue.id(query.row))):
            return
        stem, ending = path.groups("")
        folders = [stem[: mark.end()] for mark in _SEPARATOR.finditer(stem)][-_LEVELS:]
        kept = query.view.everything.cache
        if _folder not in kept:
            kept[_folder] = lru_cache(_KEPT_FOLDERS)(partial(_folder, catalogue))
        if found := [kept[_folder](folder, ending) for folder in folders]:
            self.around = [ranks for ranks, _ in found]
            self.above = np.array([row for _, pages in found for row in pages], np.int32)
        rank = catalogue.id_ranks.item(query.row)
        beside = catalogue.rows_by_id[max(rank - 1, 0) : rank + 2].tolist()
        if any(row != query.row and catalogue.id(row).startswith(stem) for row in beside):
            self.below = [_range(catalogue, stem + separator) for separator in "/."]


def _folder(catalogue: Catalogue, folder: str, ending: str) -> tuple[tuple[int, int], list[int]]:
    """Its range, and its own pages."""
    rows = (catalogue.row(folder[:-1] + page + ending) for page in _FOLDER_PAGES)
    return _range(catalogue, folder), [row for row in rows if row is not None]


def _range(catalogue: Catalogue, prefix: str) -> tuple[int, int]:
    rows, id_of = catalogue.rows_by_id.data, catalogue.names.__getitem__
    first = bisect_left(rows, prefix, key=id_of)
    if first == len(rows) or not id_of(rows[first]).startswith(prefix):
        return first, first
    return first, bisect_left(rows, prefix[:-1] + chr(ord(prefix[-1]) + 1), first, key=id_of)
