"""Build a base's indexes, all but those of search and of the models."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

import numpy as np

from linkwise.index.catalogue import Catalogue
from linkwise.index.corpus import Corpus
from linkwise.index.filters import FieldIndex, Fields
from linkwise.index.graph import Graph, Relation
from linkwise.index.names import NameIndex
from linkwise.index.view import View
from linkwise.index.words import Words
from linkwise.records import Record


def rows_of(records: Sequence[Record]) -> dict[str, int]:
    """The documents come first, and then the other names that they hold."""
    rows = {record.id: row for row, record in enumerate(records)}
    for name in sorted({*chain.from_iterable(chain(*_held_names(records)))} - rows.keys()):
        rows[name] = len(rows)
    return rows


def _held_names(records: Sequence[Record]) -> list[list[Sequence[str]]]:
    return [[*map(attrgetter(kind), records)] for kind in ("links", "aliases", "rejected")]


def build_base(corpus: Corpus, rows: dict[str, int] | None = None) -> View:
    records = corpus.records
    rows = rows or rows_of(records)
    written, aliases, rejections = (_relation(lists, rows) for lists in _held_names(records))
    words = Words.build(corpus.lexicon, corpus.texts, len(rows))
    graph = Graph.build(written, aliases, rejections, len(records))
    catalogue = Catalogue.build(records, list(rows))
    return View(
        catalogue=catalogue,
        words=words,
        graph=graph,
        names=NameIndex.build(records, rows, words, graph),
        fields=Fields(catalogue.map, (FieldIndex.of(record.metadata for record in records),)),
    )


def _relation(lists: Sequence[Sequence[str]], rows: dict[str, int]) -> Relation:
    sources = np.arange(len(lists)).repeat(np.fromiter(map(len, lists), np.int64, len(lists)))
    targets = np.fromiter(map(rows.__getitem__, chain.from_iterable(lists)), np.int32)
    return Relation.from_pairs(sources, targets, len(rows))
