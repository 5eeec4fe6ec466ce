"""Hide a tenth of a corpus's documents, and a tenth of the linked pairs among the rest.

This shares no code with the splits that a training job makes, so that it can expose a leak there.
"""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchmarks.corpora import Document

TOP = 10
_HIDDEN_SHARE = 0.1
_MOST_QUESTIONS = 1000
_SHUFFLED = "~shuffled~"


@dataclass(frozen=True)
class Question:
    id: str | None
    """None for a document that is not stored."""
    draft: Document
    linked: set[str]
    """The documents that it is still linked with, either way."""
    wanted: set[str]


@dataclass(frozen=True)
class Exam:
    documents: list[Document]
    """What is stored. Metadata is left out, since some corpora keep their classes there."""
    tasks: tuple[list[Question], list[Question]]
    """Stored documents and unseen texts, each with a hidden link."""


def shuffled_ids(corpus: Sequence[Document], seed: int = 0) -> list[Document]:
    """In Cora, papers with near ids tend to cite each other. Its exam stays the same."""
    ids = [document["id"] for document in corpus]
    places = random.Random(seed).sample(range(len(ids)), len(ids))
    names = {id: f"{place:07}{_SHUFFLED}{id}" for id, place in zip(ids, places, strict=True)}
    return [
        d | {"id": names[d["id"]], "links": [names[id] for id in d["links"] if id in names]}
        for d in corpus
    ]


def _own_id(id: str) -> str:
    return id.rpartition(_SHUFFLED)[2]


def set_exam(corpus: Sequence[Document], seed: int = 0) -> Exam:
    draw = random.Random(seed)
    stored = {d["id"] for d in corpus if draw.random() >= _HIDDEN_SHARE}
    links = {d["id"]: stored.intersection(d["links"]) - {d["id"]} for d in corpus}
    ends = {tuple(sorted((a, b), key=_own_id)) for a in stored for b in links[a]}
    pairs = sorted(ends, key=lambda pair: list(map(_own_id, pair)))
    linked: dict[str, set[str]] = {d["id"]: set() for d in corpus}
    for first, second in pairs:
        if draw.random() >= _HIDDEN_SHARE:
            linked[first].add(second)
            linked[second].add(first)

    documents, known, unseen = [], [], []
    for document in draw.sample(corpus, len(corpus)):
        id = document["id"]
        draft = {field: document.get(field, "") for field in ("title", "text")}
        if id in stored:
            documents.append({"id": id, **draft, "links": sorted(links[id] & linked[id])})
            known.append(Question(id, draft, linked[id], links[id] - linked[id]))
        else:
            unseen.append(Question(None, draft, set(), links[id]))

    def answerable(questions: list[Question]) -> list[Question]:
        return [question for question in questions if question.wanted][:_MOST_QUESTIONS]

    return Exam(documents, tasks=(answerable(known), answerable(unseen)))


def recall(questions: Sequence[Question], rankings: Iterable[Sequence[str]]) -> float:
    """The mean share of a question's hidden links in its top ten, out of at most ten."""
    return fmean(
        len(question.wanted.intersection(ids[:TOP])) / min(len(question.wanted), TOP)
        for question, ids in zip(questions, rankings, strict=True)
    )
