"""Metadata: filters over it, and its fields as columns to count and to sort by."""

from linkwise.index.filters.columns import Column, Tally, shared_codes
from linkwise.index.filters.fields import FieldIndex, select
from linkwise.index.filters.language import (
    ID,
    IS_LIST,
    IS_OBJECT,
    All,
    Filter,
    Scalar,
    named_fields,
    parse_filter,
    size_of,
)
from linkwise.index.filters.layers import Fields
from linkwise.index.filters.subsets import FieldSubset

__all__ = [
    "ID",
    "IS_LIST",
    "IS_OBJECT",
    "All",
    "Column",
    "FieldIndex",
    "FieldSubset",
    "Fields",
    "Filter",
    "Scalar",
    "Tally",
    "named_fields",
    "parse_filter",
    "select",
    "shared_codes",
    "size_of",
]
