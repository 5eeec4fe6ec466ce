"""Markdown with front matter, in the dialects that sites add to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from linkwise.readers.pages.front_matter import take_front_matter
from linkwise.readers.pages.heading_ids import HeadingIds
from linkwise.readers.pages.markdown import (
    blocks,
    components,
    inlines,
    labels,
    templates,
    wikilinks,
)
from linkwise.readers.pages.markdown.events import EventReader
from linkwise.readers.pages.page import Page
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.pages.source_map import SourceMap
from linkwise.readers.pages.writer import PageWriter

Rewrite = Callable[[Rewritten], None]

NOTE_SYNTAX: Sequence[Rewrite] = (
    blocks.admonitions,
    blocks.definitions,
    components.components,
    blocks.markers,
    inlines.note_marks,
    inlines.attribute_lists,
)
ANY_SYNTAX: Sequence[Rewrite] = (templates.of_any_site, *NOTE_SYNTAX)
"""What is safe to recognise in a page whose generator is not known."""
_COMMON = inlines.formulas, inlines.computed_attributes, blocks.empty_elements


@dataclass(frozen=True)
class Dialect:
    rewrites: Sequence[Rewrite] = ANY_SYNTAX
    """Each turns some of a site's syntax into CommonMark, in this order."""
    heading_ids: HeadingIds = HeadingIds()  # noqa: RUF009
    wikilink_order: wikilinks.Order = wikilinks.target_first
    own_host: str = ""
    """A bare URL on this host is a link."""
    listed_title: str = ""
    """What the site's table of contents calls the page."""


def read_markdown(source: str, dialect: Dialect | None = None) -> Page:
    """The title is the front matter's, else an opening heading, else the listed one."""
    return _read(Rewritten(source), dialect or Dialect(), PageWriter(), with_positions=False)


def map_markdown(source: str, dialect: Dialect | None = None) -> SourceMap:
    """Reads the page with positions."""
    rewritten, writer = Rewritten(source), PageWriter()
    page = _read(rewritten, dialect or Dialect(), writer, with_positions=True)
    return SourceMap(source, rewritten, page, writer)


def _read(source: Rewritten, dialect: Dialect, writer: PageWriter, *, with_positions: bool) -> Page:
    title, metadata = take_front_matter(source)
    for rewrite in (*dialect.rewrites, *_COMMON):
        rewrite(source)
    wikilinks.rewrite(source, dialect.wikilink_order)
    blocks.wide_rows(source)
    reader = EventReader(source, writer, dialect.own_host)
    reader.read(with_positions=with_positions)
    writer.extras += labels.undefined(source) if reader.has_brackets else ()
    for reference in wikilinks.within(metadata, dialect.wikilink_order):
        writer.references.append(reference)
        writer.reference_spans.append(None)
    return writer.page(title, metadata, dialect.heading_ids, dialect.listed_title)
