"""The synonyms and abbreviations that FOLDOC's entries state in their first words."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np
from gensim.models import Word2Vec

from benchmarks.corpora import Document
from benchmarks.insights.trained import Collections
from benchmarks.tables import print_table
from linkwise.errors import NotFoundError
from linkwise.services.queries.ranked import ResultPage
from linkwise.services.queries.words import Word, nearest_in
from linkwise.text.analyser import Analyser

_FEWEST_USES = 5  # gensim's default
_EPOCHS = 50  # its default of 5 finds almost nothing in so little text
_OPENINGS = {
    "Abbreviations": re.compile(r"\(([A-Z][A-Za-z0-9]*[A-Z])\)"),
    "Synonyms": re.compile(r'\((?:[Oo]r|[Aa]lso) "([^"]{1,40})"[^)]{0,80}\)'),
}


class Pair(NamedTuple):
    kind: str
    asked: str
    """A term that is a whole name."""
    wanted: frozenset[str]
    """The terms of the other name."""


def stated_pairs(documents: Sequence[Document], analyser: Analyser) -> Iterator[Pair]:
    for document in documents:
        for kind, opening in _OPENINGS.items():
            if found := opening.match(document["text"]):
                names = [analyser.content_terms(name) for name in (document["title"], found[1])]
                for asked, other in (names, names[::-1]):
                    if len(asked) == 1 and (wanted := frozenset(other) - {*asked}):
                        yield Pair(kind, asked[0], wanted)


def without_statements(documents: Sequence[Document]) -> list[Document]:
    opening = re.compile("|".join(f"^{pattern.pattern}" for pattern in _OPENINGS.values()))
    return [{**document, "text": opening.sub("", document["text"])} for document in documents]


def recall(pairs: Sequence[Pair], nearest: Callable[[str], Sequence[str]]) -> float:
    """The share of pairs with a word of the other name among the ten nearest terms."""
    return fmean(not pair.wanted.isdisjoint(nearest(pair.asked)) for pair in pairs)


def report(collections: Collections) -> None:
    """The statements are cut out of the texts that every method learns from."""
    stated = collections.documents("foldoc")
    documents = without_statements(stated)
    view = collections.train(documents, geld={})
    lexicon = view.words.lexicon
    read = lexicon.analyser.content_terms
    texts = [read(f"{document['title']} {document['text']}") for document in documents]
    uses = Counter(term for text in texts for term in text)
    pairs = [p for p in stated_pairs(stated, lexicon.analyser) if uses[p.asked] >= _FEWEST_USES]
    kinds = {kind: [pair for pair in pairs if pair.kind == kind] for kind in _OPENINGS}
    asked = sorted({pair.asked for pair in pairs})
    numbers = np.array([lexicon.terms.find(term) for term in asked])
    written = dict(zip(asked, lexicon.usual_forms(numbers), strict=True))

    def ours(model: str, term: str) -> list[str]:
        try:
            hits = nearest_in(view, Word(written[term]), ResultPage(), model)[1]
        except NotFoundError:
            return []
        return read(" ".join(hit.word for hit in hits))

    vectors = Word2Vec(texts, workers=1, epochs=_EPOCHS).wv
    methods = {f"`{model}`": partial(ours, model) for model in ("auto", "geld")}
    methods["word2vec"] = lambda term: [word for word, _ in vectors.most_similar(term)]
    print_table(
        "`foldoc`: the other name is among the ten nearest words",
        ["Method", *(f"{len(own)} {kind.lower()}" for kind, own in kinds.items())],
        (
            [name, *(f"{recall(own, f):.2f}" for own in kinds.values())]
            for name, f in methods.items()
        ),
    )
