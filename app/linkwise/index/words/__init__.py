"""The word index. Nothing outside this package knows of segments, postings or budgets."""

from linkwise.index.words.counting import term_frequency
from linkwise.index.words.duplicates import near_duplicates
from linkwise.index.words.index import Bag, Words
from linkwise.index.words.search.index import SearchIndex
from linkwise.index.words.search.match import WordMatch
from linkwise.index.words.search.occurrences import Occurrences, Spelling, Written
from linkwise.index.words.tfidf import TfidfQuery
from linkwise.index.words.visibility import visible_tokens

__all__ = [
    "Bag",
    "Occurrences",
    "SearchIndex",
    "Spelling",
    "TfidfQuery",
    "WordMatch",
    "Words",
    "Written",
    "near_duplicates",
    "term_frequency",
    "visible_tokens",
]
