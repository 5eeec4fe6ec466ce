"""The word index. Nothing outside this package knows of segments, postings or budgets."""

from linkwise.index.words.bm25 import Bm25Query
from linkwise.index.words.duplicates import near_duplicates
from linkwise.index.words.exact import exact_matches
from linkwise.index.words.index import Bag, Words
from linkwise.index.words.tfidf import TfidfQuery

__all__ = ["Bag", "Bm25Query", "TfidfQuery", "Words", "exact_matches", "near_duplicates"]
