"""After a small change: a training that starts from the last version, beside one from nothing."""

import argparse
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora import Document, read_corpus
from benchmarks.quality.exam import Exam, set_exam, shuffled_ids
from benchmarks.quality.served import recalls, route
from benchmarks.service import Service, serving
from benchmarks.tables import print_table

CORPORA = ("cora-2708", "foldoc", "debian-packages", "dblp")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.quality.retraining", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--share", type=float, default=0.01, help="of the documents")
    arguments = parser.parse_args()
    rows = (
        [f"`{name}`", *row]
        for name in arguments.corpora
        for row in _runs(set_exam(shuffled_ids(read_corpus(arguments.data, name))), arguments.share)
    )
    header = ["Corpus", "Training", "Seconds", "`/suggest-links`", "`geld`", "`adjenc-x`"]
    print_table("Recall@10, as stored document / unseen text", header, rows)


def _runs(exam: Exam, share: float) -> Iterator[list[str]]:
    """Half of the changed documents are new, and the others were half written."""
    changed = random.Random(0).sample(exam.documents, round(share * len(exam.documents)))
    changed_ids = {document["id"] for document in changed}
    before = [document for document in exam.documents if document["id"] not in changed_ids]
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as service:
        service.call("POST", "/documents", [*before, *map(_first_half, changed[::2])])
        _train(service, warm_start=False)
        service.call("POST", "/documents", changed)
        yield ["None", "", *_recalls(service, exam)]
        for label, warm_start in (("From the last version", True), ("From nothing", False)):
            yield [label, f"{_train(service, warm_start):.0f}", *_recalls(service, exam)]


def _first_half(document: Document) -> Document:
    return document | {key: document[key][: len(document[key]) // 2] for key in ("text", "links")}


def _train(service: Service, warm_start: bool) -> float:
    service.settle(ignoring="digest")
    seconds = service.train({"warm_start": warm_start})
    notes = service.call("GET", "/models")["results"][0]["notes"]
    if any("last version" in note for note in notes) != warm_start:
        raise SystemExit("Too much has changed for a training to start from the last version.")
    service.settle(ignoring="digest")
    return seconds


def _recalls(service: Service, exam: Exam) -> list[str]:
    asked = [("/suggest-links", "auto"), ("/similar", "geld"), ("/similar", "adjenc-x")]
    return [recalls(exam, route(service, path, model)) for path, model in asked]


if __name__ == "__main__":
    main()
