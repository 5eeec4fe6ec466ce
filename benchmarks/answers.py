"""People's questions: is the right page first, and does the text that comes back hold the answer?

Each set is `DATA/answers/NAME.tar.gz`, a folder of pages, and `NAME.jsonl`, whose lines are
`{"q", "relevant"}` with an optional `answer`. Linkwise has its default settings: it is not trained,
and is told no language. The baseline is BM25 over chunks of the same text, and is told it.
"""

import argparse
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import sleep
from typing import Any, NamedTuple, Protocol

import bm25s
import numpy as np
import Stemmer

from benchmarks.corpora import Document, read_lines, unpacked
from benchmarks.service import run_command, serving
from benchmarks.tables import print_table
from linkwise.client import Client
from linkwise.client.evaluation import Judgement, Outcome, Scores

BUDGET = 2000
"""How many characters of passages a reader is handed."""
CHUNK = 660
_PASSAGES = 20
_LANGUAGES = {
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fr": "french",
    "ru": "russian",
    "tr": "turkish",
}
# Thai, kana, Chinese characters and Hangul, which the baseline reads as pairs of characters.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

Question = dict[str, Any]


class Passage(NamedTuple):
    id: str
    """Its page's."""
    text: str


class Finder(Protocol):
    """Both give the best first."""

    def pages(self, question: str) -> list[str]: ...

    def passages(self, question: str) -> list[Passage]: ...


class Served:
    """Linkwise, asked through its client."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def pages(self, question: str) -> list[str]:
        return [hit["id"] for hit in self._client.search(question)["results"]]

    def passages(self, question: str) -> list[Passage]:
        reply = self._client.request("POST", "/passages", {"q": question, "limit": _PASSAGES})
        return [Passage(hit["id"], hit["text"]) for hit in reply["results"]]


class Baseline:
    """bm25s over chunks. With `by_page`, a chunk also gets the score of its whole page."""

    def __init__(self, documents: Sequence[Document], language: str, *, by_page: bool) -> None:
        self._stemmer = Stemmer.Stemmer(language)
        self._stop_words = set(bm25s.tokenization.Tokenizer(stopwords=language).stopwords)
        self._ids = [document["id"] for document in documents]
        self._chunks = [(n, text) for n, d in enumerate(documents) for text in _chunks(d["text"])]
        self._owners = np.array([number for number, _ in self._chunks])
        self._of_chunks = self._index(
            f"{documents[n]['title']}\n{text}" for n, text in self._chunks
        )
        self._of_pages = (
            self._index(f"{d['title']}\n{d['text']}" for d in documents) if by_page else None
        )

    def pages(self, question: str) -> list[str]:
        owners = self._owners[self._ranked(question)].tolist()
        return [self._ids[number] for number in dict.fromkeys(owners)]

    def passages(self, question: str) -> list[Passage]:
        best = (self._chunks[number] for number in self._ranked(question)[:_PASSAGES])
        return [Passage(self._ids[number], text) for number, text in best]

    def _ranked(self, question: str) -> np.ndarray:
        """The numbers of the chunks that match."""
        terms = self._terms(question) or [""]
        scores = self._of_chunks.get_scores(terms)
        if self._of_pages:
            scores = scores + self._of_pages.get_scores(terms)[self._owners]
        return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]

    def _index(self, texts: Iterable[str]) -> bm25s.BM25:
        index = bm25s.BM25()
        index.index([self._terms(text) for text in texts], show_progress=False)
        return index

    def _terms(self, text: str) -> list[str]:
        runs = re.findall(f"[{_UNSPACED}]+", text)
        words = re.findall(rf"[^\W{_UNSPACED}]{{2,}}", text.lower())
        stems = self._stemmer.stemWords([word for word in words if word not in self._stop_words])
        return [*stems, *(run[at : at + 2] for run in runs for at in range(max(len(run) - 1, 1)))]


def _chunks(text: str) -> Iterator[str]:
    """Runs of whole lines and sentences, each ended where it comes nearest to `CHUNK`."""
    chunk = ""
    for piece in re.findall(rf".{{1,{CHUNK}}}?(?:[.!?]\s|[。！？\n]|\Z)|.{{{CHUNK}}}", text, re.S):
        if len(chunk) + len(piece) / 2 > CHUNK:
            yield chunk
            chunk = ""
        chunk += piece
    yield chunk


def is_answered(question: Question, passages: Iterable[Passage]) -> bool:
    """Whether a passage of the right page holds the answer, within the first `BUDGET` characters.
    Case, spaces and punctuation do not count, since a reader of markup may change them."""

    def bare(text: str) -> str:
        return re.sub(r"\W", "", text.casefold())

    room = BUDGET
    for id, text in passages:
        if (
            room > 0
            and id in question["relevant"]
            and bare(question["answer"]) in bare(text[:room])
        ):
            return True
        room -= len(text)
    return False


def scores(finder: Finder, questions: Sequence[Question]) -> dict[str, float]:
    outcomes = [
        Outcome(Judgement.of(each["q"], each["relevant"]), finder.pages(each["q"]))
        for each in questions
    ]
    shares = {
        "right page first": Scores.of(outcomes).first,
        "among the first three": fmean(each.rank in (1, 2, 3) for each in outcomes),
    }
    if quoted := [each for each in questions if "answer" in each]:
        shares["answered"] = fmean(is_answered(each, finder.passages(each["q"])) for each in quoted)
    return shares


def _rows(url: str, archive: Path) -> Iterator[list[str]]:
    name = archive.name.removesuffix(".tar.gz")
    questions = read_lines(archive.with_name(f"{name}.jsonl"))
    with Client(url, collection=f"answers-{uuid.uuid4().hex[:8]}") as client:
        with unpacked(archive) as folder:
            run_command("import", folder, "--url", url, "--collection", client.collection)
        try:
            while client.search("any")["pending"]:
                sleep(0.25)
            documents, served = list(client.export()), scores(Served(client), questions)
        finally:
            client.request("DELETE", f"/collections/{client.collection}")
    language = _LANGUAGES.get(name.rpartition("-")[2], "english")
    baseline = scores(Baseline(documents, language, by_page="answered" not in served), questions)
    for measure, share in served.items():
        yield [f"`{name}`, {measure}", f"{share:.3f}", f"{baseline[measure]:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.answers", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--sets", nargs="+", help="such as xquad-de, whose ending is its language")
    parser.add_argument(
        "--url", help="a service that does not train by itself; else one is started"
    )
    arguments = parser.parse_args()
    folder = arguments.data / "answers"
    archives = [folder / f"{name}.tar.gz" for name in arguments.sets or ()]
    if not (archives := archives or sorted(folder.glob("*.tar.gz"))):
        raise SystemExit(f"{folder} holds no set. docs/benchmarks.md says who publishes them.")
    with ExitStack() as stack:
        if not (url := arguments.url):
            url = stack.enter_context(serving(Path(stack.enter_context(TemporaryDirectory())))).url
        rows = (row for archive in archives for row in _rows(url, archive))
        print_table("The share of questions", ["Set, measure", "Linkwise", "BM25"], rows)


if __name__ == "__main__":
    main()
