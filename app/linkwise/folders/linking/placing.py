"""Where each of a page's new links goes: on its anchor, on its target's name, or in a list."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

from linkwise.folders.linking.anchors import mentions, occurrences
from linkwise.folders.linking.following import followed
from linkwise.folders.linking.link import Destination, Link, TargetPage
from linkwise.readers.pages.rewriting import Span

_SHORTEST_NAME = 3
_ANCHOR_GONE = "its anchor is no longer in the page"
_PLACE_GONE = "its anchor is no longer in the sentence where it was chosen"
_ANCHOR_TAKEN = "its anchor stands only where no link may go, such as in code, a heading or a link"
_PLACE_TAKEN = "its anchor was chosen where no link may go, such as in code, a heading or a link"
NOT_THERE = "its anchor does not stand at `start`, or stands where no link may go"
_WORDS_LINKED = "another link has its words, and the page does not name its target elsewhere"
_NO_ANCHOR = "it has no anchor, and the page does not name its target"
_NO_LIST = "it was accepted for the list of further reading"
_NO_ROOM = "a list of links would not show on this page; it may end in an open block of code"


class Edit(Protocol):
    """One page, as it takes links: a `PageEdit`, or for plain text a `PlainEdit`."""

    original: str
    text: str

    def links_to(self, target: str) -> bool: ...
    def leads_to(self, to: Destination) -> bool: ...
    def can_name(self, to: Destination) -> bool: ...
    def is_linked(self, span: Span) -> bool: ...
    def link(self, to: Destination, spans: Iterable[Span]) -> Span | None: ...
    def list_under(self, to: Destination, title: str, heading: str) -> int | None: ...


class Placed(NamedTuple):
    start: int
    """In the original source."""
    anchor: str | None
    """None for one in the list of further reading."""
    fragment: str


def place(
    edit: Edit, links: Iterable[Link], target_of: Callable[[Link], TargetPage], heading: str | None
) -> Iterator[tuple[Link, Placed | str | None]]:
    """Write the links. Yields each with its place, or why it has none, or None if it is there."""

    def priority(link: Link) -> tuple[bool, bool, bool, float, int]:
        """People's choices first, and `kiln shelf` before `kiln` takes a word of it."""
        words, is_loose = link.anchor or target_of(link).names[0], link.start is None
        return link.score is not None, not link.anchor, is_loose, -(link.score or 0), -len(words)

    unanchored = []
    for link in sorted(links, key=priority):
        target = target_of(link)
        if (to := _destination(edit, target, link.fragment)) is None:
            yield link, None
            continue
        spans, reason = _spans(edit.text, link, target)
        span, has_words = edit.link(to, spans), bool(link.anchor)
        # Two suggestions may offer the same words. If both are accepted, both must be written.
        if not span and link.score is None and has_words and any(map(edit.is_linked, spans)):
            span, has_words, reason = edit.link(to, _names(edit.text, target)), False, _WORDS_LINKED
        if span:
            yield link, Placed(span[0], " ".join(edit.original[slice(*span)].split()), to.fragment)
        elif has_words or not heading:
            yield link, reason
        else:
            unanchored.append(link)
    for link in sorted(unanchored, key=lambda link: link.target):
        target = target_of(link)
        if (to := _destination(edit, target, link.fragment)) is None:
            yield link, None
            continue
        title = ": ".join(filter(None, [target.names[0], to.title]))
        start = edit.list_under(to, title, heading or "")
        yield link, _NO_ROOM if start is None else Placed(start, None, to.fragment)


def _destination(edit: Edit, target: TargetPage, fragment: str) -> Destination | None:
    """None if the page leads there already. The top stands in for a heading that is gone, or that
    the site's links cannot name."""
    if fragment and fragment in target.headings:
        to = Destination(target.id, fragment, target.headings[fragment])
        if edit.leads_to(to):
            return None
        if edit.can_name(to):
            return to
    return None if edit.links_to(target.id) else Destination(target.id)


def _spans(text: str, link: Link, target: TargetPage) -> tuple[Iterable[Span], str]:
    """Those of the text that may take the link, and what to say if none does."""
    if link.see_also:
        return (), _NO_LIST
    if not link.anchor:
        return _names(text, target), _NO_ANCHOR
    anywhere, chosen = occurrences(text, link.anchor), None
    if link.start is not None:
        chosen = followed(link.anchor, link.start, link.text or text, text)
    if not (chosen or anywhere):
        return (), _ANCHOR_GONE
    if link.score is not None or (link.start is None and not link.lost):  # nobody chose one
        return [*filter(None, [chosen, *anywhere])], _ANCHOR_TAKEN
    return ([chosen], _PLACE_TAKEN) if chosen else ((), _PLACE_GONE)


def _names(text: str, target: TargetPage) -> Iterator[Span]:
    return mentions(text, [name for name in target.names if len(name.encode()) >= _SHORTEST_NAME])
