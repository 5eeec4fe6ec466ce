"""Score a collection's search on queries whose right results are known."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple, Self

from linkwise.batching import batches
from linkwise.client.client import Client

TOP = 10
"""How many results of each query are judged."""


class Judgement(NamedTuple):
    """A query, with the documents that it should find."""

    q: str
    relevant: Mapping[str, float]
    """By id, a grade above 0. A higher one should come earlier."""

    @classmethod
    def of(cls, q: str, ids: Iterable[str]) -> Self:
        return cls(q, dict.fromkeys(ids, 1))


class Outcome(NamedTuple):
    """What the search found for one judged query."""

    judgement: Judgement
    found: Sequence[str]
    """Ids, the best first."""

    @property
    def rank(self) -> int | None:
        """Of the first relevant result, from 1."""
        places = enumerate(self.found[:TOP], 1)
        return next((rank for rank, id in places if id in self.judgement.relevant), None)

    @property
    def ndcg(self) -> float:
        """With the grades as gains, as `trec_eval` has it."""
        grades = self.judgement.relevant
        best = sorted(grades.values(), reverse=True)
        return _discounted([grades.get(id, 0) for id in self.found]) / _discounted(best)


class Scores(NamedTuple):
    """The means over some queries' outcomes."""

    ndcg: float
    mrr: float
    first: float
    """The share of queries whose first result is relevant."""

    @classmethod
    def of(cls, outcomes: Collection[Outcome]) -> Self:
        ranks = [outcome.rank for outcome in outcomes]
        reciprocals = (1 / rank if rank else 0 for rank in ranks)
        ndcg = fmean(outcome.ndcg for outcome in outcomes)
        return cls(ndcg, fmean(reciprocals), fmean(rank == 1 for rank in ranks))


class Comparison(NamedTuple):
    better: int
    worse: int
    """Queries, by nDCG."""
    p_value: float
    """Of the sign test: how often chance alone would split them at least as unevenly."""

    @classmethod
    def of(cls, before: Sequence[Outcome], after: Sequence[Outcome]) -> Self:
        gains = [new.ndcg - old.ndcg for old, new in zip(before, after, strict=True)]
        better, worse = sum(gain > 1e-9 for gain in gains), sum(gain < -1e-9 for gain in gains)
        ways = total = 1
        for count in range(min(better, worse)):
            ways = ways * (better + worse - count) // (count + 1)
            total += ways
        return cls(better, worse, min(2 * total / (1 << (better + worse)), 1))


def evaluate(client: Client, judgements: Iterable[Judgement], **options: Any) -> Iterator[Outcome]:
    """Search for each query, unlogged. `options` are those of `Client.search`."""
    for judgement in judgements:
        reply = client.search(judgement.q, limit=TOP, fields=[], log=False, **options)
        yield Outcome(judgement, [result["id"] for result in reply["results"]])


def clicked(client: Client) -> list[Judgement]:
    """Judgements from the query log. A grade is a result's clicks as a share of the most."""
    found = []
    for query in client.queries(include="opened"):
        if opened := query["opened"]:
            most = max(opened.values())
            found.append(Judgement(query["q"], {id: n / most for id, n in opened.items()}))
    return found


def unknown_ids(client: Client, judgements: Iterable[Judgement]) -> list[str]:
    """The ids that are judged relevant, and that no search could return."""
    wanted = {id for judgement in judgements for id in judgement.relevant}
    for ids in batches(sorted(wanted), lambda id: 16 * len(id)):
        reply = client.search(filter={"$id": {"$in": ids}}, limit=len(ids), fields=[])
        wanted.difference_update(result["id"] for result in reply["results"])
    return sorted(wanted)


def _discounted(grades: Sequence[float]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades[:TOP], 1))
