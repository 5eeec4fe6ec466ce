"""The links that the service would have in the pages."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from linkwise.client import ApiError, Client
from linkwise.folders.linking.link import Link

_MOST_SUGGESTIONS = 20


def accepted(client: Client, is_here: set[str]) -> Iterator[Link]:
    """The accepted links. Those already written count too, since this may be another copy."""
    text_of = lru_cache(1)(lambda id: client.get(id)["text"])
    for verdict in client.verdicts(verdict="accept"):
        source, start = verdict["source"], verdict["start"]
        if source in is_here or not verdict["written"]:
            yield Link(
                source,
                verdict["target"],
                verdict["anchor"],
                start,
                fragment=verdict["fragment"] or "",
                text=None if start is None else text_of(source),
                see_also=verdict.get("see_also", False),
                lost=verdict.get("lost", False),
            )


def suggested(client: Client, sources: Iterable[str], min_score: float) -> Iterator[Link]:
    for source in sources:
        try:
            ranked = client.suggest_links(
                source,
                explain=True,
                include_backlinks=True,
                min_score=min_score,
                limit=_MOST_SUGGESTIONS,
            )
        except ApiError as error:
            if error.status != 404:  # a page written since the import
                raise
            continue
        text = None
        for result in ranked["results"]:
            if anchor := result.get("anchor"):
                text = text or client.get(source)["text"]
                words, fragment = (anchor["text"], anchor["start"]), result.get("fragment")
                yield Link(source, result["id"], *words, result["score"], fragment or "", text)
