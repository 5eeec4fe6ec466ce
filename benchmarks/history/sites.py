"""A site at an old commit, and the links that its editors added afterwards."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from benchmarks.corpora import Document, unpacked
from linkwise.errors import InvalidInputError
from linkwise.readers.formats import PAGES, format_of
from linkwise.readers.sites.folder import Folder, walk

TOP = 10

Ranking = Callable[[str], Sequence[str]]
"""From a page's id to other pages' ids, the best first."""


class LaterLink(NamedTuple):
    source: str
    target: str
    named: bool
    """Whether its words already stood in the page."""
    words: str = ""
    fragment: str = ""
    passage: str = ""
    """The paragraph that it was written in, as plain text."""


@dataclass(frozen=True)
class Site:
    name: str
    documents: dict[str, Document]
    later: list[LaterLink]

    @classmethod
    def read(cls, archive: Path) -> Self:
        with unpacked(archive) as root:
            pages = [path for path in walk(root, (), print) if format_of(path) in PAGES]
            folder, documents = Folder(root, pages), []
            for path in pages:
                with suppress(InvalidInputError):  # an import passes over such a page too
                    documents += [] if folder.left_out(path) else [folder.read(path)]
        return cls.of(archive, documents)

    @classmethod
    def of(cls, archive: Path, documents: Sequence[Document]) -> Self:
        name, by_id = archive.name.removesuffix(".tar.gz"), {d["id"]: d for d in documents}
        lines = archive.with_name(f"{name}.jsonl").read_text("utf-8").splitlines()
        later = [LaterLink(**json.loads(line)) for line in lines if line.strip()]
        new = [k for k in later if k.target not in by_id.get(k.source, {}).get("links", ())]
        return cls(name, by_id, new)

    def found(self, rank: Ranking) -> list[bool]:
        """By later link: whether it is among the first ten that its source does not link to."""
        top = {
            source: [id for id in rank(source) if id not in self.documents[source]["links"]][:TOP]
            for source in {link.source for link in self.later} & self.documents.keys()
        }
        return [link.target in top.get(link.source, ()) for link in self.later]
