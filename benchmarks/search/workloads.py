"""Queries, each with the documents that answer it."""

import json
import random
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import Document, read_corpus, unpacked
from linkwise.client.evaluation import Judgement, Outcome, Scores
from linkwise.readers.formats import PAGES, format_of
from linkwise.readers.sites.detection import find_site
from linkwise.readers.sites.folder import Folder, walk

SITES = {
    "postgresql-site": "postgresql-doc-html.tar.gz",
    **{
        name: f"history/{name}.tar.gz"
        for name in ("garden", "dendron", "rustc-guide", "rust-reference", "cargo-book")
    },
}
_MOST_QUERIES = 300
_FEWEST_WORDS = 20
_CONTENTS_PAGE_LINKS = 100


class Workload(NamedTuple):
    documents: list[Document]
    kinds: dict[str, list[Judgement]]


def ndcg(queries: Sequence[Judgement], rankings: Iterable[Sequence[str]]) -> float:
    """As `linkwise evaluate` scores them."""
    return Scores.of([*map(Outcome, queries, rankings)]).ndcg


def workloads(folder: Path, name: str) -> Iterator[Workload]:
    if name in SITES:
        yield _link_texts(_read_site(folder / SITES[name]))
        return
    documents = [
        {key: d[key] for key in ("id", "title", "text", "links") if key in d}
        for d in read_corpus(folder, name)
    ]
    kinds = given_queries(folder, name)
    if kinds:
        yield Workload(documents, kinds)
    if "judged" not in kinds:
        yield _untitled(documents)


def given_queries(folder: Path, name: str) -> dict[str, list[Judgement]]:
    """By kind: `judged`, `typo` or `prefix`."""
    kinds: dict[str, list[Judgement]] = {}
    if (path := folder / "queries" / f"{name}.jsonl").is_file():
        for given in map(json.loads, path.read_text("utf-8").splitlines()):
            query = Judgement.of(given["q"], given["relevant"])
            kinds.setdefault(given["kind"], []).append(query)
    return kinds


def _link_texts(documents: list[Document]) -> Workload:
    """A third of the pages lose their links, whose texts must then find their targets."""
    ids = {document["id"] for document in documents}
    asked = []
    for document in documents:
        if _number(document["id"]) % 3 == 0 and len(document["links"]) < _CONTENTS_PAGE_LINKS:
            asked += [
                (text, target) for target, text in document["anchors"].items() if target in ids
            ]
            document.update(links=[], anchors={})
    return Workload(documents, {"link texts": _queries(asked)})


def _untitled(documents: list[Document]) -> Workload:
    """Every page loses its title and its telling id. The title must then find its text."""
    worded = [d for d in documents if d.get("title") and len(d["text"].split()) >= _FEWEST_WORDS]
    nameless = [
        {
            "id": str(_number(d["id"])),
            "text": d["text"],
            "links": [str(_number(target)) for target in d["links"]],
        }
        for d in worded
    ]
    asked = ((d["title"], str(_number(d["id"]))) for d in worded)
    return Workload(nameless, {"untitled": _queries(asked)})


def _number(id: str) -> int:
    return zlib.crc32(id.encode())


def _queries(pairs: Iterable[tuple[str, str]]) -> list[Judgement]:
    wanted: dict[str, set[str]] = {}
    for text, target in pairs:
        if any(map(str.isalnum, text)):
            wanted.setdefault(" ".join(text.split()), set()).add(target)
    queries = [Judgement.of(text, sorted(targets)) for text, targets in sorted(wanted.items())]
    return random.Random(0).sample(queries, min(len(queries), _MOST_QUERIES))


def _read_site(path: Path) -> list[Document]:
    with unpacked(path) as root:
        pages = [page for page in walk(root, (), print) if format_of(page) in PAGES]
        folder = Folder(root, pages, site=find_site(root, None, None))
        return [folder.read(page) for page in folder.files.values() if not folder.left_out(page)]
