"""Unsaved documents, which may come as Markdown or HTML."""

from collections.abc import Sequence
from dataclasses import dataclass

from linkwise.ranking.suggest.reasons import AnchorSpan
from linkwise.readers.markup import Markup
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Format, check_count, check_text
from linkwise.services.documents.markup.reading import parse, read_fields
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

    def place(self, anchor: AnchorSpan) -> AnchorSpan | None:
        span = self.markup.span(anchor.start, anchor.end)
        return AnchorSpan.within(self.source, *span) if span else None


def read_draft(backend: Backend, collection: str, draft: Draft) -> Draft:
    """As plain text and links. Raises if it is over a limit."""
    check_text(draft.title, draft.text, backend.settings)
    check_count("links", draft.links, backend.settings)
    if draft.format in (None, "text"):
        return draft
    markup = parse(draft.text, draft.format, draft.path or "", backend.settings)
    targets = Targets(backend.database, collection)
    targets.look_up(markup.wanted)
    read = read_fields(markup, draft.path or "", targets)
    links = [*read["links"], *draft.links]
    title = draft.title or read["title"]
    return ReadDraft(title, read["text"], links, path=draft.path, source=draft.text, markup=markup)
