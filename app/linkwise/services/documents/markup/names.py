"""Which document a wikilink's name means."""

import posixpath
import unicodedata
from collections.abc import Iterable

from linkwise.readers.formats import PAGES
from linkwise.store.naming import Named

_FILE, _ALIAS, _TITLE = range(3)


def fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split()).strip("/")


def folded_names(document: Named) -> dict[str, int]:
    """Each folded name that it answers to, with the kind of name: the lower, the stronger."""
    names = {fold(document.title): _TITLE} | dict.fromkeys(map(fold, document.aliases), _ALIAS)
    path = fold(document.id)
    stem, suffix = posixpath.splitext(path)
    for ending in (path, stem) if suffix in PAGES else (path,):
        while ending:
            names[ending] = _FILE
            ending = ending.partition("/")[2]
    names.pop("", None)
    return names


class Claims:
    """Some documents, by the names that they answer to."""

    def __init__(self, documents: Iterable[Named] = ()) -> None:
        self.by_name: dict[str, list[tuple[int, str]]] = {}
        for document in documents:
            self.add(document)

    def add(self, document: Named) -> None:
        for name, kind in folded_names(document).items():
            self.by_name.setdefault(name, []).append((kind, document.id))


def best_claim(name: str, source: str, *claims: Claims) -> str | None:
    """Of equally strong ones, that of a document under the source's folder; else the shallowest."""
    folder, name = source[: source.rfind("/") + 1], fold(name)
    ranked = (
        (kind, not id.startswith(folder), id.count("/"), id)
        for some in claims
        for kind, id in some.by_name.get(name, ())
    )
    return best[-1] if (best := min(ranked, default=None)) else None
