"""Known-item queries: each has a text, and the documents that its writer had in mind."""

import random
import tarfile
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import Document, read_corpus
from linkwise.readers.formats import HTML, MARKDOWN, format_of
from linkwise.readers.sites.folder import Folder, walk

# Their link texts are only in the original pages.
ARCHIVES = {"garden": "garden-markdown.tar.gz", "postgresql-doc": "postgresql-doc-html.tar.gz"}
MOST_QUERIES = 500
TOP = 10
_FEWEST_WORDS = 20


class Query(NamedTuple):
    text: str
    wanted: frozenset[str]


class Workload(NamedTuple):
    documents: list[Document]
    tasks: dict[str, list[Query]]


def workloads(folder: Path, name: str) -> list[Workload]:
    """`titles`: a title finds any page that has it. `anchors`: a link's text finds its target.
    `untitled`: every page loses its title, which must then find its text.

    No anchor is stored, so no system has seen a query as the name of its answer.
    """
    read = _read_archive(folder / ARCHIVES[name]) if name in ARCHIVES else read_corpus(folder, name)
    ids = {document["id"] for document in read}
    anchors = _queries(
        (text, target)
        for document in read
        for target, text in document.get("anchors", {}).items()
        if target in ids
    )
    documents = [
        {key: d[key] for key in ("id", "title", "text", "links") if key in d} for d in read
    ]
    titled = [d for d in documents if d.get("title")]
    tasks = {"titles": _queries((d["title"], d["id"]) for d in titled), "anchors": anchors}
    found = [Workload(documents, {task: queries for task, queries in tasks.items() if queries})]
    worded = [d for d in titled if len(d.get("text", "").split()) >= _FEWEST_WORDS]
    if len(worded) > len(documents) / 2:
        untitled = _queries((d["title"], d["id"]) for d in worded)
        found.append(Workload([d | {"title": ""} for d in worded], {"untitled": untitled}))
    return found


def reciprocal_ranks(queries: Sequence[Query], rankings: Iterable[Sequence[str]]) -> list[float]:
    """Of each query's first wanted document; 0 if none is in the top ten."""
    return [
        next((1 / rank for rank, id in enumerate(ids[:TOP], 1) if id in query.wanted), 0.0)
        for query, ids in zip(queries, rankings, strict=True)
    ]


def _queries(pairs: Iterable[tuple[str, str]]) -> list[Query]:
    wanted: dict[str, set[str]] = {}
    for text, target in pairs:
        if any(map(str.isalnum, text)):
            wanted.setdefault(" ".join(text.split()), set()).add(target)
    queries = [Query(text, frozenset(targets)) for text, targets in sorted(wanted.items())]
    return random.Random(0).sample(queries, min(len(queries), MOST_QUERIES))


def _read_archive(path: Path) -> list[Document]:
    if not path.is_file():
        raise SystemExit(f"{path} is missing. It holds the corpus as a folder of pages.")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(path) as archive:
        archive.extractall(scratch, filter="data")
        (root,) = Path(scratch).iterdir()
        pages = [p for p in walk(root, (), print) if format_of(p) in {*MARKDOWN, *HTML}]
        return list(map(Folder(root, pages).read, pages))
