"""Seeded odd texts, queries and damaged bases. Each gives a reply or an exception, never a crash.

For a long run: `python -m tests.support.fuzz SEEDS`.
"""

import faulthandler
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np

from linkwise.arrays.bundle import Bundle, read_bundle
from linkwise.index.base import load_base, save_base
from linkwise.ranking.search.listing import Part
from linkwise.ranking.search.passages import best_passages
from linkwise.ranking.search.scoring import Search
from linkwise.records import Section
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.search_hits import search_hits
from linkwise.text.analyser import Analyser
from linkwise.text.search_query import parse_query
from tests.support.views import base_of, written_to

PIECES = [
    *["kiln", "glaze", "glazes", "kilm", "galze", "the", "IT", "C", "++", *"#-_.,'\"“”/"],
    *["v2.14.3", "3.8.", "OPS-12", "max_size", "getUserName", "l'école", "ENOSPC"],
    *["冷蔵庫", "サーバー", "서버를", "ข้อมูล", "שָׁלוֹם", "किताब", *"İßﬁ㍿😀"],
    *"\u0301\u200d\u00ad\ufeff\u0640\u309b\x1c\x85\u2028\xa0",
    *" " * 20,
    *["\n", "\n\n", "\r\n", "End. ", "。", "x" * 70, "kiln " * 150, "-" * 300],
    "Bitte reichen Sie den Urlaubsantrag bis Freitag ein. ",
]
PLAIN_QUERIES = ["kiln glaze", "galze", '"kiln kiln"', "gl", "1", "kiln glaze end size user name"]
_AUTO = Analyser.for_language("auto")
_HANG_SECONDS = 600


def odd_text(draw, most):
    pieces = draw.choices(PIECES, k=draw.randint(0, most))
    return "".join(p if draw.random() > 0.03 else chr(draw.randrange(1, 0xD800)) for p in pieces)


def odd_documents(draw, count):
    documents = []
    for number in draw.sample(range(2 * count), count):
        text, target = odd_text(draw, 80), str(draw.randrange(count))
        starts = sorted(draw.choices(range(len(text) + 1), k=draw.randint(0, 3)))
        documents.append(
            {
                "id": str(number),
                "title": odd_text(draw, 5),
                "text": text,
                "sections": [Section(f"s{at}", odd_text(draw, 2), 2, at) for at in starts],
                "links": [target],
                "anchors": {target: odd_text(draw, 3)},
                "aliases": [odd_text(draw, 3) or "old"],
                "metadata": {"tags": [odd_text(draw, 2)]},
            }
        )
    return documents


def answer(view, q, **options):
    """The hits, and the texts of the passages."""
    search = Search(view, parse_query(q, view.search.analyser, **options), view.everything)
    search.corrected()
    passages = [view.search.passage(p.row, p.number) for p in best_passages(search, 5, 3)]
    return search_hits(Live(view, None), Part(search), search.first(10)), passages


def ask_odd_queries(seed):
    """Nothing may raise. Returns the number of hits that it checked."""
    draw, checked = random.Random(seed), 0
    first, later = odd_documents(draw, 12), odd_documents(draw, 4)
    view = written_to(base_of(first, _AUTO), later)
    texts = {document["id"]: document["text"] for document in (*first, *later)}
    for _ in range(40):
        q = odd_text(draw, draw.choice([2, 6, 200]))
        flags = {name: draw.random() < 0.3 for name in ("prefix", "needs_all")}
        exclude = draw.choice(PIECES[:40]) if draw.random() < 0.2 else ""
        for hit in answer(view, q, exclude=exclude, **flags)[0]:
            assert np.isfinite(hit["score"]), (seed, q)
            assert len(hit["snippet"]) <= 202, (seed, q)
            assert bool(hit["snippet"]) == bool(texts[hit["id"]].strip()), (seed, q)
            for field, spans in hit["highlights"].items():
                edges = [edge for span in spans for edge in span]
                assert edges == sorted(edges), (seed, q)
                assert all(0 <= start < end <= len(hit[field]) for start, end in spans), (seed, q)
            checked += 1
    return checked


def damaged(array, draw):
    array = np.array(array)
    flat, kind = array.reshape(-1), draw.randrange(5)
    if kind == 0 or not array.size:
        return array[: draw.randrange(len(array) + 1)]
    if kind == 1:
        flat[:] = flat[::-1].copy()
    elif kind == 2:
        flat.view(np.uint8)[:] = draw.choice([0, 0x7F, 0x80, 0xFF])
    else:
        for at in draw.choices(range(len(flat)), k=1 + len(flat) // 8):
            flat[at] = np.array(draw.choice([-1, 0, 1, 300, 70_000, -(2**31)])).astype(flat.dtype)
    return array


def ask_damaged_bases(seed):
    """Damages each array of a base in turn, behind its checksums. Counts what queries gave."""
    draw, outcomes = random.Random(seed), Counter()
    documents = odd_documents(draw, 10)
    with tempfile.TemporaryDirectory() as scratch, np.errstate(all="ignore"):
        folder = Path(scratch, "base")
        save_base(base_of(documents, _AUTO), 1, folder)
        whole = read_bundle(folder)
        for name, array in whole.arrays.items():
            bundle = Bundle(folder, whole.facts, whole.arrays | {name: damaged(array, draw)})
            with mock.patch("linkwise.index.base.read_bundle", return_value=bundle):
                for q in (*PLAIN_QUERIES, None):
                    try:
                        view = load_base(folder, None)
                        view = view if q else written_to(view, documents[:2])
                        answer(view, q or "kiln", prefix=q == "gl")
                        outcomes["reply"] += 1
                    except Exception as error:
                        outcomes[type(error).__name__] += 1
    return outcomes


def main(seeds):
    faulthandler.enable()
    hits, outcomes = 0, Counter()
    for seed in range(seeds):
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        hits += sum(ask_odd_queries(10 * seed + n) for n in range(10))
        outcomes += ask_damaged_bases(seed)
    print(f"{hits} hits checked. Damaged bases gave {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
