"""Unsaved documents, which may come as Markdown or HTML."""

from collections.abc import Sequence
from dataclasses import dataclass

from linkwise.ranking.suggest.anchors import Span
from linkwise.readers.markup import Markup
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Format
from linkwise.services.documents.limits import check_count, check_text
from linkwise.services.documents.markup.reading import parse
from linkwise.services.documents.markup.targets import Targets


@dataclass(frozen=True)
class Draft:
    title: str = ""
    text: str = ""
    links: Sequence[str] = ()
    format: Format = None
    path: str | None = None


@dataclass(frozen=True, kw_only=True)
class ReadDraft(Draft):
    """What a reader sees of a draft's markup."""

    source: str
    markup: Markup

    def place(self, anchor: Span) -> Span | None:
        span = self.markup.span(anchor.start, anchor.end)
        return Span.within(self.source, *span) if span else None

    def locate(self, sentence: Span) -> Span | None:
        """From its first character to its last that lie outside code and links."""
        offsets = range(sentence.start, sentence.end)
        first, last = (
            next(filter(None, (self.markup.span(at, at + 1) for at in order)), None)
            for order in (offsets, reversed(offsets))
        )
        return Span.within(self.source, first[0], last[1]) if first and last else None


def read_draft(backend: Backend, collection: str, draft: Draft) -> Draft:
    """The draft as plain text and links. Raises if it is over a limit."""
    check_text(draft.title, draft.text, backend.settings)
    check_count("links", draft.links, backend.settings)
    if draft.format in (None, "text"):
        return draft
    markup = parse(draft.text, draft.format, draft.path or "", backend.settings)
    targets = Targets(backend.database, collection)
    targets.look_up(markup.wanted)
    read = markup.document(targets.find)
    links = [*read["links"], *draft.links]
    title = draft.title or read["title"]
    return ReadDraft(title, read["text"], links, path=draft.path, source=draft.text, markup=markup)
