"""The index's arrays as kernels read them. `columns.pxd` declares their types.

Cython checks an array's type each time that one is handed to it. For all that a search reads, that
would take a tenth of its time, so it is done once for a view.
"""

from typing import TYPE_CHECKING

import numpy as np
from cython.cimports.linkwise.arrays.native import i32, u64

from linkwise.arrays import Ints

if TYPE_CHECKING:
    from linkwise.index.graph import Graph
    from linkwise.index.search.index import SearchIndex
    from linkwise.index.search.labels import LabelSegment
    from linkwise.index.search.postings import Postings
    from linkwise.index.selection import Selection


class Lists:
    """The `Postings` of one segment's texts or labels, or of a phrase in its texts."""

    def __init__(
        self, segment: i32, postings: "Postings", rows: Ints, labels: "LabelSegment | None" = None
    ) -> None:
        """`rows` is by document: a text's own row, or a label's target."""
        self.segment, self.postings, self.rows = segment, postings, rows
        self.vocabulary, self.is_text, self.is_phrase = postings.vocabulary, labels is None, False
        self.offsets, self.documents = postings.offsets, postings.documents
        if labels is None:
            self.position_offsets, self.positions = postings.position_offsets, postings.positions
            self.title_counts, self.passage_counts = postings.title_counts, postings.passage_counts
            self.lengths, self.title_lengths = postings.lengths, postings.title_lengths
            self.spans = postings.spans
            self.constants = postings.vocabulary.arrays["is_constant"].view(np.uint8)
        else:
            self.frequencies, self.namings = labels.frequencies, labels.namings
            self.source_offsets, self.sources = labels.source_offsets, labels.sources
            self.fields, self.keys, self.by_key = labels.fields, labels.keys, labels.by_key


class Pages:
    """The tokens, boilerplate and passages of one segment's texts, as in its `TextSegment`."""

    def __init__(self, index: "SearchIndex", segment: i32) -> None:
        words, texts = index.words.segments[segment], index.texts[segment]
        self.token_offsets, self.tokens = words.texts.forms.offsets, words.texts.forms.values
        self.title_lengths, self.word_counts = words.texts.title_lengths, words.word_counts
        self.span_offsets, self.spans = words.boilerplate.offsets, words.boilerplate.values
        self.passages, self.headings, self.starts = texts.passages, texts.headings, texts.starts
        self.passage_offsets, self.heading_offsets = texts.passage_offsets, texts.heading_offsets
        self.firsts, self.heading_ends = texts.firsts, texts.heading_ends
        self.sections = texts.sections


class Scope:
    """What one reader's searches see of a view.

    `unsearched` has a bit for each `Worth.field` whose labels do not count.
    """

    def __init__(
        self, index: "SearchIndex", graph: "Graph", visible: "Selection", unsearched: u64
    ) -> None:
        self.index, self.census, self.unsearched = index, index.census(visible), unsearched
        self.token = object()
        """It stands for the scope in a cache that outlasts it."""
        self.lists, self.pages = index.columns
        """The lists of each segment's texts come first."""
        self.languages = tuple(self.census.languages)
        self.main_languages = index.main_languages(visible)
        self.visible, self.count = visible.mask.view(np.uint8), visible.count
        self.span = (len(self.visible) + 63) >> 6
        """In blocks of 64 rows."""
        texts = index.words.map
        self.is_whole_base = len(self.lists) == 2 and self.census.documents == len(texts.rows[0])
        """Whether nothing is hidden or has changed, so that every posting counts."""
        self.text_segments, self.text_numbers = texts.segment_of, texts.number_of
        self.label_segments = index.catalogue.map.segment_of
        self.id_ranks, self.resolved = index.catalogue.id_ranks, graph.resolved
        self.link_offsets, self.link_sources = graph.incoming.offsets, graph.incoming.values
        self.form_lengths = index.words.lexicon.form_lengths
        self.form_terms = index.words.lexicon.form_terms
