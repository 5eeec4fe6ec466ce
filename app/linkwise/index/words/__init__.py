"""The word index. Nothing outside this package knows of segments, postings or budgets."""

from linkwise.index.words.counting import term_frequency
from linkwise.index.words.duplicates import near_duplicates
from linkwise.index.words.excerpts import find_excerpts
from linkwise.index.words.index import Bag, Words
from linkwise.index.words.tfidf import TfidfQuery, likeness_to_others
from linkwise.index.words.visibility import visible_tokens

__all__ = [
    "Bag",
    "TfidfQuery",
    "Words",
    "find_excerpts",
    "likeness_to_others",
    "near_duplicates",
    "term_frequency",
    "visible_tokens",
]
