"""Whether search finds a long page by what it says far down: nDCG@10 with and without passages.

A query is a sentence cut out of its page before indexing, so only the text around it can answer.
A corpus that has judged questions is asked those instead.
"""

import argparse
import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.corpora import Document, read_corpus
from benchmarks.search.workloads import given_queries, ndcg
from benchmarks.tables import print_table
from benchmarks.views import indexed
from linkwise.client.evaluation import TOP, Judgement
from linkwise.index.vectors import ENCODER
from linkwise.index.view import View
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.ranking.search.scoring import Search
from linkwise.text.search_query import parse_query

_SENTENCE = re.compile(r"(?:(?<=\. )|(?<=\n))[A-Z][a-z][^.\n\"]{60,200}[.\n]")
_OPENING_CHARACTERS = 1200
_MOST_QUERIES = 300


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.passages", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("encoder", help="as in LINKWISE_ENCODER")
    parser.add_argument("--corpora", nargs="+", default=["garden", "cranfield"])
    arguments = parser.parse_args()
    drafts = DraftEncoder(arguments.encoder)
    print_table(
        "Passages: without / with",
        ["Corpus", "Queries", "Words alone", "Default", "`alpha=1`", "CPU ms a search"],
        (
            [f"`{name}`", *row]
            for name in arguments.corpora
            for row in _rows(arguments.data, name, drafts)
        ),
    )


def _rows(data: Path, name: str, drafts: DraftEncoder) -> Iterator[list[str]]:
    documents, judged = read_corpus(data, name), given_queries(data, name).get("judged")
    documents, tasks = (documents, {"judged": judged}) if judged else _cut_out(documents)
    view = indexed(documents, drafts)[1]
    without = replace(view, spaces={ENCODER: replace(view.spaces[ENCODER], passages=None)})
    for task, queries in tasks.items():
        (before, before_ms), (after, after_ms) = (
            _scored(v, queries, None) for v in (without, view)
        )
        yield [
            f"{len(queries)} {task}",
            f"{_scored(view, queries, 0)[0]:.3f}",
            f"{before:.3f} / {after:.3f}",
            " / ".join(f"{_scored(v, queries, 1)[0]:.3f}" for v in (without, view)),
            f"{before_ms:.1f} / {after_ms:.1f}",
        ]


def _cut_out(documents: Sequence[Document]) -> tuple[list[Document], dict[str, list[Judgement]]]:
    """Each page loses at most one sentence of its opening, and one of the rest."""
    draw, shortened = random.Random(0), []
    tasks: dict[str, list[Judgement]] = {
        "from further down": [],
        "from the opening": [],
        "titles": [],
    }
    for document in documents:
        text, wanted = document.get("text", ""), frozenset([document["id"]])
        found = list(_SENTENCE.finditer(text))
        for task, is_later in (("from further down", True), ("from the opening", False)):
            if among := [m for m in found if (m.start() > _OPENING_CHARACTERS) == is_later]:
                sentence = draw.choice(among)[0].strip()
                tasks[task].append(Judgement.of(sentence, wanted))
                text = text.replace(sentence, "")
        tasks["titles"] += (
            [Judgement.of(document["title"], wanted)] if document.get("title") else []
        )
        shortened.append(document | {"text": text})
    return shortened, {t: draw.sample(q, min(len(q), _MOST_QUERIES)) for t, q in tasks.items() if q}


def _scored(view: View, queries: Sequence[Judgement], alpha: float | None) -> tuple[float, float]:
    assert view.search
    started, rankings = time.process_time(), []
    for query in queries:
        parsed = parse_query(query.q, view.search.analyser)
        search = Search(view, parsed, view.everything)
        search.fuse(None, alpha, view.everything)
        ranked = search.first(TOP)
        rankings.append([*map(view.catalogue.id, ranked.rows.tolist())])
    milliseconds = 1000 * (time.process_time() - started) / len(queries)
    return ndcg(queries, rankings), milliseconds


if __name__ == "__main__":
    main()
