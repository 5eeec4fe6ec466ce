"""Metadata in queries: a search's facets and order, and the fields of a collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nsmallest
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.arrays.ragged import distinct, pair_keys
from linkwise.index.filters import IS_LIST, IS_OBJECT, Scalar, Tally, shared_codes
from linkwise.ranking.search.listing import Folding, Part
from linkwise.ranking.search.sorting import SortKey
from linkwise.services.backend import Backend
from linkwise.services.queries.ranked import ResultPage

FieldType = Literal["string", "number", "boolean", "object", "mixed", "null"]
_TYPES: dict[type, FieldType] = {str: "string", float: "number", bool: "boolean", dict: "object"}
_KEPT_FACETS, _LARGEST_KEPT = 32, 20_000  # bytes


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


class ByFields(NamedTuple):
    """What a search does with metadata, besides filtering."""

    facets: Sequence[str] = ()
    facet_limit: int = 100
    sort: Sequence[SortKey] = ()
    distinct: str | None = None


def count_facets(parts: Sequence[Part], asked: ByFields, folding: Folding | None) -> Facets:
    limit = asked.facet_limit
    if len(parts) > 1 or folding:
        return {field: _counted_together(parts, field, limit, folding) for field in asked.facets}
    (part,) = parts
    # Each page of a listing asks for the same counts, and those cover many rows.
    browses = part.search.browses
    kept = part.search.selection.cache.setdefault(count_facets, {}) if browses else {}
    facets = {}
    for field in asked.facets:
        if (counts := kept.get((field, limit))) is None:
            column = part.column(field)
            counts = _value_counts(column.commonest(column.tally_rows(part.matches), limit))
            if browses and len(kept) < _KEPT_FACETS and _size(counts) <= _LARGEST_KEPT:
                kept[field, limit] = counts
        facets[field] = counts
    return facets


def _counted_together(
    parts: Sequence[Part], field: str, limit: int, folding: Folding | None
) -> list[ValueCount]:
    """Matches that are folded together count once for each value that any of them has."""
    columns = [part.column(field) for part in parts]
    places, codes = zip(
        *(column.all_values(part.matches) for column, part in zip(columns, parts, strict=True)),
        strict=True,
    )
    shared, value_of = shared_codes(columns, codes)
    values = np.concatenate(shared)
    if folding:
        groups = [own.take(at) for own, at in zip(folding.groups, places, strict=True)]
        values = distinct(pair_keys(np.concatenate(groups), values)) & 0xFFFFFFFF
    tally = Tally(*np.unique(values, return_counts=True))
    if len(parts) == 1:
        return _value_counts(columns[0].commonest(tally, limit))
    order = (-tally.counts).argsort(kind="stable")[:limit]
    pairs = zip(
        map(value_of, tally.codes[order].tolist()), tally.counts[order].tolist(), strict=True
    )
    return _value_counts([*pairs])


def list_fields(backend: Backend, collection: str, page: ResultPage, limit: int) -> FieldSummaries:
    """`limit` is the number of values for each field."""
    live = backend.views.current(collection)
    view, fields = live.view, live.view.fields
    mask = view.select(page.filter).mask
    opened = backend.caller.fields
    counts = {n: c for n, c in fields.count_fields(mask).items() if opened is None or n in opened}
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


def _size(counts: list[ValueCount]) -> int:
    return sum(len(str(each["value"])) + 200 for each in counts)


def _value_counts(pairs: Sequence[tuple[Scalar, int]]) -> list[ValueCount]:
    return [{"value": value, "count": count} for value, count in pairs]
