"""What the pretrained encoder adds to search on judged questions, and what it costs."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.client import latency
from benchmarks.corpora import read_corpus
from benchmarks.search.workloads import given_queries, ndcg
from benchmarks.service import job_seconds, search, serving
from benchmarks.tables import print_table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.encoder", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("encoder", help="as in LINKWISE_ENCODER")
    parser.add_argument("corpora", nargs="*", default=["cacm", "cranfield", "cisi"])
    arguments = parser.parse_args()
    print_table(
        "By words alone / with the encoder",
        ["Corpus", "nDCG@10", "Median search, ms", "Documents encoded a second", "API process, MB"],
        (_row(arguments.data, name, arguments.encoder) for name in arguments.corpora),
    )


def _row(data: Path, corpus: str, encoder: str) -> list[str]:
    documents, queries = read_corpus(data, corpus), given_queries(data, corpus)["judged"]
    with tempfile.TemporaryDirectory() as scratch:
        with serving(Path(scratch), encoder=encoder) as service:
            service.call("POST", "/documents", documents)
            job = service.await_job("encode")
            service.settle(ignoring="digest")
        with serving(Path(scratch), "--no-worker", encoder=encoder) as service:
            service.call("GET", "/search", q="any")  # loads the model
            scores, times = [], []
            for options in ({"alpha": 0}, {}):
                times.append(latency(service.port, [search(q.q, **options) for q in queries]))
                replies = (service.call("GET", "/search", q=q.q, **options) for q in queries)
                scores.append(ndcg(queries, ([h["id"] for h in r["results"]] for r in replies)))
            return [
                f"`{corpus}`",
                " / ".join(f"{score:.3f}" for score in scores),
                " / ".join(f"{own.median:.1f}" for own in times),
                f"{len(documents) / job_seconds(job):,.0f}",
                f"{service.api_memory()[0]:,.0f}",
            ]


if __name__ == "__main__":
    main()
