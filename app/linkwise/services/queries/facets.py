"""Counts of metadata: a search's facets, and the fields of a collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nsmallest
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.arrays import Ints
from linkwise.index.filters import IS_LIST, IS_OBJECT, Scalar
from linkwise.index.selection import Selection
from linkwise.index.view import View
from linkwise.services.backend import Backend
from linkwise.services.queries.ranked import ResultPage

FieldType = Literal["string", "number", "boolean", "object", "mixed", "null"]
_TYPES: dict[type, FieldType] = {str: "string", float: "number", bool: "boolean", dict: "object"}
_KEPT_FACETS = 32


class ValueCount(TypedDict):
    value: Annotated[Scalar, Field(examples=["infra"])]
    count: Annotated[int, Field(description="Documents that hold it", examples=[12])]


Facets = dict[str, list[ValueCount]]


@dataclass
class FieldSummary:
    name: Annotated[str, Field(description="A nested one is `outer.inner`", examples=["team"])]
    type: Annotated[
        FieldType, Field(description="Of a list, its elements'. `null` if none has one")
    ]
    is_list: Annotated[bool, Field(description="Whether any document holds a list in it")]
    count: Annotated[int, Field(description="Documents that have the field", examples=[40])]
    distinct: Annotated[int, Field(description="How many values there are", examples=[3])]
    values: Annotated[list[ValueCount], Field(description="Commonest first")]


@dataclass
class FieldSummaries:
    results: Annotated[list[FieldSummary], Field(description="Commonest first, ties by name")]
    total: Annotated[int, Field(description="Fields, on all pages", examples=[1])]
    pending: Annotated[
        int, Field(description="Documents of a bulk load that are not counted yet", examples=[0])
    ]


def count_facets(view: View, rows: Ints, fields: Sequence[str], limit: int) -> Facets:
    facets = {}
    for field in fields:
        column = view.fields.column(field, view.catalogue)
        facets[field] = _value_counts(column.commonest(column.tally_rows(rows), limit))
    return facets


def browse_facets(view: View, selection: Selection, fields: Sequence[str], limit: int) -> Facets:
    """Of every selected document. They are kept, since each page asks for the same."""
    kept: dict[tuple[str, int], list[ValueCount]] = selection.cache.setdefault(browse_facets, {})
    facets = {}
    for field in fields:
        if (counts := kept.get((field, limit))) is None:
            counts = count_facets(view, selection.rows, [field], limit)[field]
            if len(kept) < _KEPT_FACETS:
                kept[field, limit] = counts
        facets[field] = counts
    return facets


def list_fields(backend: Backend, collection: str, page: ResultPage, limit: int) -> FieldSummaries:
    """`limit` is the number of values for each field."""
    live = backend.views.current(collection)
    view, fields = live.view, live.view.fields
    mask = view.select(page.filter).mask
    counts = fields.count_fields(mask)
    names = nsmallest(page.end, counts, key=lambda name: (-counts[name], name))[page.offset :]
    marks = (fields.are_marked(names, mark, mask) for mark in (IS_LIST, IS_OBJECT))
    results = []
    for name, is_list, is_object in zip(names, *marks, strict=True):
        column = fields.passing_column(name, view.catalogue)
        tally = column.tally_mask(mask)
        kinds = column.kinds(tally) | ({dict} if is_object else set())
        kind = "mixed" if len(kinds) > 1 else _TYPES[kinds.pop()] if kinds else "null"
        values = _value_counts(column.commonest(tally, limit))
        results.append(FieldSummary(name, kind, is_list, counts[name], len(tally.codes), values))
    return FieldSummaries(results, len(counts), live.pending)


def _value_counts(pairs: Sequence[tuple[Scalar, int]]) -> list[ValueCount]:
    return [{"value": value, "count": count} for value, count in pairs]
