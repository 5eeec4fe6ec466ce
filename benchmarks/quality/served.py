"""Ask a running service, through HTTP alone, for the links that were hidden from it."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.client import call_once
from benchmarks.corpora import Document
from benchmarks.peers import opensearch
from benchmarks.quality.exam import TOP, Exam, Question, recall, set_exam
from benchmarks.service import Service, serving
from benchmarks.tables import print_table

Ask = Callable[[Question], Sequence[Mapping[str, Any]]]


def report(
    corpora: Mapping[str, Sequence[Document]], encoder: str | None, peer: Path | None
) -> None:
    columns: dict[str, dict[str, str]] = {}
    for name, corpus in corpora.items():
        exam = set_exam(corpus)
        with tempfile.TemporaryDirectory() as scratch:
            columns[name] = dict(_linkwise(Path(scratch), exam, encoder))
            if peer:
                columns[name]["OpenSearch `more_like_this`"] = _peer(peer, Path(scratch), exam)
    labels = next(iter(columns.values()))
    print_table(
        "Recall@10, as stored document / unseen text",
        ["", *(f"`{name}`" for name in columns)],
        ([label, *(column[label] for column in columns.values())] for label in labels),
    )


def _linkwise(folder: Path, exam: Exam, encoder: str | None) -> Iterator[tuple[str, str]]:
    yield "Queries", " / ".join(f"{len(task):,}" for task in exam.tasks)
    with serving(folder, encoder=encoder) as service:
        service.call("POST", "/documents", exam.documents)
        if encoder:
            service.await_job("encode")
        service.await_job("fold")
        service.settle(ignoring="digest")
        if encoder:
            for model in ("encoder", "geld-encoder"):
                yield f"`/similar`, `{model}`", recalls(exam, route(service, "/similar", model))
        else:
            yield "TF-IDF cosine", recalls(exam, route(service, "/similar"))
            yield "`/suggest-links`, untrained", recalls(exam, route(service, "/suggest-links"))
        yield "Training, s", f"{service.train():.0f}"
        for model in ("adjenc-x", "geld", "auto"):
            yield f"`/similar`, `{model}`", recalls(exam, route(service, "/similar", model))
        yield "`/suggest-links`", recalls(exam, route(service, "/suggest-links"))


def route(service: Service, path: str, model: str = "auto") -> Ask:
    options = {"model": model, "limit": TOP, "include_linked": "false"}

    def ask(question: Question) -> Any:
        body = question.draft if question.id is None else {"id": question.id}
        return service.call("POST", path, body, **options)["results"]

    return ask


def _peer(prefix: Path, folder: Path, exam: Exam) -> str:
    with opensearch.serving(prefix, folder) as (port, _):
        opensearch.load(port, "documents", exam.documents)

        def ask(question: Question) -> Any:
            like = {"doc": question.draft} if question.id is None else {"_id": question.id}
            linked = {"ids": {"values": sorted(question.linked)}}
            # By default it would drop every document that has under 30% of 25 words.
            wanted = opensearch.more_like(like, minimum_should_match=1, max_query_terms=100)
            query = {"bool": {"must": wanted, "must_not": linked}}
            reply = call_once(
                port, "POST", "/documents/_search", {"query": query, "_source": False}
            )
            return [{"id": hit["_id"]} for hit in reply["hits"]["hits"]]

        return recalls(exam, ask)


def recalls(exam: Exam, ask: Ask) -> str:
    found = (recall(task, ([hit["id"] for hit in ask(q)] for q in task)) for task in exam.tasks)
    return " / ".join(f"{value:.3f}" for value in found)
