"""The names of `linkwise/index/search/occurrences.pxd`, as mypy should read them."""

from linkwise.index.search.occurrences import Occurrences as Occurrences
