"""Filters over metadata."""

from linkwise.index.filters.cache import FilterCache
from linkwise.index.filters.fields import FieldIndex, select
from linkwise.index.filters.language import Filter, parse_filter

__all__ = ["FieldIndex", "Filter", "FilterCache", "parse_filter", "select"]
