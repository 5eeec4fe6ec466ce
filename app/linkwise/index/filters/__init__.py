"""Filters over metadata."""

from linkwise.index.filters.fields import FieldIndex, select
from linkwise.index.filters.language import Filter, parse_filter
from linkwise.index.filters.layers import Fields

__all__ = ["FieldIndex", "Fields", "Filter", "parse_filter", "select"]
