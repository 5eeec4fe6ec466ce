"""The tables for one corpus, each measured as it is printed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.client import Latency
from benchmarks.corpora import Corpus
from benchmarks.peers import quality, turns
from benchmarks.peers.engine import Engine, Load
from benchmarks.peers.ours import Linkwise
from benchmarks.peers.turns import Player
from benchmarks.peers.workload import Kind, Queries, queries_of
from benchmarks.service import MB
from benchmarks.tables import print_table
from linkwise.client.evaluation import Judgement

KINDS: dict[Kind, str] = {
    "plain": "Plain",
    "typo": "With a typo",
    "prefix": "With a prefix",
    "filtered": "With a filter",
    "facets": "With two facets",
    "question": "A whole question",
    "similar": "`/similar`, or `more_like_this`",
    "suggest": "`/suggest-links`, or `more_like_this`",
}
_THROUGHPUT_KINDS: tuple[Kind, ...] = ("plain", "similar")


@dataclass(frozen=True)
class Report:
    corpus: Corpus
    ours: Mapping[str, Linkwise]
    peers: Mapping[str, Engine]
    count: int
    """How many queries of each kind are timed."""
    warm_up_seconds: float

    @property
    def engines(self) -> dict[str, Engine]:
        return {**self.ours, **self.peers}

    def speed(self, kinds: Sequence[Kind]) -> None:
        def row(kind: Kind) -> list[str]:
            queries = self._queries(kind)
            found = turns.latencies(self._players(kind), queries) if queries.timed else {}
            shares = [self._share(found, name) for name in self.ours if self.peers]
            return [KINDS[kind], *(str(found.get(name, "")) for name in self.engines), *shares]

        header = [*self.engines, *(f"Share: {name}" for name in self.ours if self.peers)]
        shares = ", and as a share of the faster peer's" if self.peers else ""
        self._print(f"median / 99th percentile, in ms{shares}", header, map(row, kinds))

    def ways(self, ways: Mapping[str, Player]) -> None:
        peers = {name: way for name, way in self._players("plain").items() if name in self.peers}
        found = turns.latencies({**ways, **peers}, self._queries("plain"))
        rows = ([name, str(found[name]), self._share(found, name)] for name in found)
        header = ["Median / 99th percentile, ms", "Share of the faster peer's"]
        self._print("a plain search, by each way in", header, rows)

    def throughput(self, seconds: float) -> None:
        def row(kind: Kind) -> list[str]:
            rates = turns.throughputs(self._players(kind), self._queries(kind), seconds)
            return [KINDS[kind], *(f"{rates[n]:,.0f}" if n in rates else "" for n in self.engines)]

        title = f"queries a second from {turns.CLIENTS} clients"
        self._print(title, list(self.engines), map(row, _THROUGHPUT_KINDS))

    def loads(self, more: Mapping[str, Load | None]) -> None:
        loads = {name: engine.load for name, engine in self.engines.items()} | dict(more)
        rows = ([name, *(f"{s:.2f}" for s in load)] for name, load in loads.items() if load)
        self._print("seconds from the first write", ["Until stored", "Until searchable"], rows)

    def sizes(self) -> None:
        for kind in KINDS:  # so that each has opened all that it uses
            for player in self._players(kind).values() if self._queries(kind).warming else ():
                turns.warm_up(player._replace(warm_up_seconds=0.1), self._queries(kind).warming)
        measures: dict[str, Callable[[str], int | None]] = {
            "The index": lambda name: self.engines[name].index_bytes(),
            "The database": lambda n: self.ours[n].database_bytes() if n in self.ours else None,
            "Resident memory": lambda name: self.engines[name].resident_bytes(),
        }
        rows = (
            [label, *(f"{size / MB:,.1f}" if size else "" for size in map(measure, self.engines))]
            for label, measure in measures.items()
        )
        self._print("MB", list(self.engines), rows)

    def quality(self, judged: Mapping[str, Sequence[Judgement]]) -> None:
        rows = (
            [kind, *(f"{quality.ndcg(engine, kind, some):.3f}" for engine in self.engines.values())]
            for kind, some in judged.items()
        )
        self._print("nDCG@10", list(self.engines), rows)

    def _queries(self, kind: Kind) -> Queries:
        return queries_of(self.corpus.documents, kind, self.count, self.corpus.questions)

    def _players(self, kind: Kind) -> dict[str, Player]:
        return {
            name: Player(engine.port, ways[0], self.warm_up_seconds * engine.warm_up_share)
            for name, engine in self.engines.items()
            if (ways := engine.ways(kind))
        }

    def _share(self, found: Mapping[str, Latency], name: str) -> str:
        if name in self.peers or not (peers := [found[n] for n in self.peers if n in found]):
            return ""
        fastest = map(min, zip(*peers, strict=True))
        return " / ".join(
            f"{own / best:.2f}" for own, best in zip(found[name], fastest, strict=True)
        )

    def _print(self, title: str, header: Sequence[str], rows: Iterator[list[str]]) -> None:
        size = f"{len(self.corpus.documents):,} documents"
        print_table(f"`{self.corpus.name}`, {size}: {title}", ["", *header], rows)
