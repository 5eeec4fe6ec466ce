"""What leaving out boilerplate does to `/similar` and duplicates, before any training.

Each corpus is measured as it is, and with a daily note's form around a third of its texts. Then
that third also loses its titles to dates.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean
from unittest import mock

from benchmarks.corpora import Document, read_corpus
from benchmarks.tables import print_table
from benchmarks.views import indexed
from linkwise.index.view import View
from linkwise.index.words import index as word_index
from linkwise.index.words import near_duplicates
from linkwise.ranking.pages import rank
from linkwise.ranking.query import StoredQuery
from linkwise.ranking.similar.blend import by_blend
from linkwise.text.boilerplate import Boilerplate, span_tokens

CORPORA = ("garden", "postgresql-doc", "cora-2708", "foldoc")
_TOP, _QUERIES = 10, 500
_FORM = """Morning routine
- Stretch, drink a glass of water and review the calendar
- Empty the inbox, then choose the three tasks that matter most
Mood:
Weather:
What happened today?
{}
Gratitude
Name three things that went well, and one habit to improve tomorrow.
Evening checklist
- Tidy the desk, plan breakfast and switch every screen off by ten"""


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.boilerplate", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    arguments = parser.parse_args()
    print_table(
        "Boilerplate: kept / left out",
        ["Corpus", "Tokens left out", "Recall@10", "Results from that third", "Duplicates"],
        (
            row
            for name in arguments.corpora
            for row in _rows(name, read_corpus(arguments.data, name))
        ),
    )


def _rows(name: str, documents: Sequence[Document]) -> Iterator[list[str]]:
    third = random.Random(0).sample([document["id"] for document in documents], len(documents) // 3)
    chosen = set(third)
    formed = [
        d | {"text": _FORM.format(d.get("text", ""))} if d["id"] in chosen else d for d in documents
    ]
    dated = [
        d | {"title": f"Daily note {date(2024, 1, 1) + timedelta(n)}"} if d["id"] in chosen else d
        for n, d in enumerate(formed)
    ]
    variants = {f"`{name}`": documents, "with the form": formed, "and dates for titles": dated}
    for label, corpus in variants.items():
        with mock.patch.object(word_index, "learn_boilerplate", return_value=Boilerplate()):
            kept = _figures(indexed(corpus, None)[1], third)
        whole, view = indexed(corpus, None)
        spans = map(view.words.boilerplate_of, range(len(corpus)))
        share = sum(len(span_tokens(some)) for some in spans) / len(whole.tokens.values)
        yield [
            label,
            f"{share:.1%}",
            *map(" / ".join, zip(kept, _figures(view, third), strict=True)),
        ]


def _figures(view: View, third: Sequence[str]) -> list[str]:
    """Of queries from the third: linked pages are the right answers, and words alone rank."""
    rows = [row for row in map(view.resolve, third) if row is not None]
    chosen, recalls, shares = set(rows), [], []
    for row in [row for row in rows if len(view.graph.neighbours[row])][:_QUERIES]:
        query = StoredQuery(view, row)
        others = view.everything.without(query.own_rows)
        found = set(rank(by_blend(query), others, view.catalogue, _TOP).rows[:_TOP].tolist())
        recalls.append(len(found & {*query.neighbours.tolist()}) / min(len(query.neighbours), _TOP))
        shares.append(len(found & chosen) / _TOP)
    duplicates = len(near_duplicates(view.words, view.everything.rows)[0])
    return [f"{fmean(recalls):.3f}", f"{fmean(shares):.0%}", f"{duplicates:,}"]


if __name__ == "__main__":
    main()
