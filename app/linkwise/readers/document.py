"""A page, with its links matched to ids, as the document that the service takes."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from linkwise.ids import check_id
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.pages.source_map import Places
from linkwise.records import LONGEST_FRAGMENT

_MAX_ANCHOR_CHARACTERS = 200


class Target(NamedTuple):
    """The document that a link leads to, and any heading in it."""

    id: str
    fragment: str = ""


def as_document(
    id: str,
    page: Page,
    resolve: Callable[[Reference], Target | None],
    *,
    title: str = "",
    aliases: Iterable[str] = (),
    places: Places | None = None,
) -> dict[str, Any]:
    """The page as `POST /documents` takes it.

    `title` is for a page that has none. The key `aliases` is there only if some are given.
    """
    anchors: dict[str, str] = {}
    fragments: dict[str, dict[str, None]] = {}
    spans, link_spans = places.link_spans if places else {}, []
    for number, reference in enumerate(page.references):
        target = resolve(reference)
        if not target or target.id == id or not (target.id in anchors or is_id(target.id)):
            continue
        anchors[target.id] = anchors.get(target.id) or reference.text[:_MAX_ANCHOR_CHARACTERS]
        fragment = target.fragment if target.fragment and target.fragment.isprintable() else None
        if fragment:
            fragments.setdefault(target.id, {})[fragment] = None
        if number in spans and len(target.fragment) <= LONGEST_FRAGMENT:
            start, end = spans[number]
            link_spans.append(
                {"target": target.id, "fragment": fragment, "start": start, "end": end}
            )
    names = [name for name in dict.fromkeys(aliases) if name != id and is_id(name)]
    placed = {"link_spans": link_spans, "unlinkable": places.unlinkable} if places else {}
    return (
        placed
        | {
            "id": id,
            "title": page.title or title,
            "text": page.text,
            "links": list(anchors),
            "anchors": {target: text for target, text in anchors.items() if text},
            "fragments": {target: list(ids) for target, ids in fragments.items()},
            "sections": [section._asdict() for section in page.sections],
            "metadata": page.metadata,
        }
        | ({"aliases": names} if names else {})
    )


def is_id(name: str) -> bool:
    try:
        check_id(name)
    except ValueError:
        return False
    return True
