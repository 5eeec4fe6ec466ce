"""Merge a small collection in this process, so that its replies need not wait for the worker.

Boilerplate, and how often each name is linked, are counted over a whole base. Here the very code
that the worker runs counts them, so both give the same replies.
"""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from linkwise.index.base import searchable_base, with_encodings, with_version
from linkwise.index.corpus import Corpus
from linkwise.index.search import Indexing
from linkwise.index.vectors import ENCODER, EncodedSpace
from linkwise.index.view import View
from linkwise.records import Record
from linkwise.text.analyser import Analyser
from linkwise.text.texts import Text, Texts

ALWAYS_UP_TO = 100_000
"""Bytes of text. A collection this small is merged at every write that is more than metadata."""
CHANGED_SHARE = 0.05
"""A larger one is merged once this share of its documents has changed since it last was."""


def is_due(changed: int, documents: int, size: int) -> bool:
    return changed > 0 and (size <= ALWAYS_UP_TO or changed >= CHANGED_SHARE * documents)


def merged(
    view: View, records: Sequence[Record], new_texts: Mapping[str, Text], indexing: Indexing
) -> View:
    """A base of `records`. Their texts are the view's, but for those given by id."""
    records = sorted(records, key=attrgetter("id"))
    words, row_of = view.words, view.catalogue.names.find
    texts = Texts.of([new_texts.get(r.id) or words.text(row_of(r.id)) for r in records])
    analyser = view.version.analyser if view.version else Analyser.for_language(indexing.language)
    corpus = Corpus.compacted(records, texts, words.lexicon.forms, analyser)
    base = searchable_base(corpus, indexing)
    if isinstance(space := view.spaces.get(ENCODER), EncodedSpace) and records:
        base = with_encodings(base, space.encodings(view.catalogue), space.drafts)
    return with_version(base, view.version) if view.version else base
