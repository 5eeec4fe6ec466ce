"""The search index. Nothing outside this package knows of its postings, labels or kernels."""

from linkwise.index.search.counts import Counts
from linkwise.index.search.index import Indexing, SearchIndex
from linkwise.index.search.match import Steering, WordMatch
from linkwise.index.search.names import SEARCHABLE, unnumbered
from linkwise.index.search.reading import Reading
from linkwise.index.search.scores import Factors, Shortlist

__all__ = [
    "SEARCHABLE",
    "Counts",
    "Factors",
    "Indexing",
    "Reading",
    "SearchIndex",
    "Shortlist",
    "Steering",
    "WordMatch",
    "unnumbered",
]
