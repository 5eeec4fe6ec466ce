"""One posted document, read by the rules of a folder's pages."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from linkwise.readers.document import Target, as_document
from linkwise.readers.pages.front_matter import stated_aliases
from linkwise.readers.pages.html import map_html
from linkwise.readers.pages.markdown import map_markdown
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Rewritten, Span
from linkwise.readers.pages.rst.dialect import SphinxDialect
from linkwise.readers.pages.source_map import SourceMap


class WrittenLink(NamedTuple):
    """A link with all that its target depends on, as `Resolver.resolve` takes it."""

    page: str
    reference: Reference
    base: str


def map_markup(source: str, format: str) -> SourceMap:
    """Read `markdown`, `html` or `rst`, with positions. No other file is read."""
    if format != "rst":
        return map_html(source) if format == "html" else map_markdown(source)
    from linkwise.readers.pages.rst.document import RstDocument  # loads docutils

    return RstDocument(Rewritten(source), SphinxDialect(), with_positions=True).map(source)


class Markup:
    def __init__(self, source: str, format: str, id: str) -> None:
        """`id` may be empty, for a draft. Raises `InvalidInputError`."""
        self.places, self._id = map_markup(source, format), id
        self._page = self.places.page
        # Links that differ only in their words or their fragment want the same document.
        wanted = {(r.target.partition("#")[0], r.is_wikilink, r.role): r for r in self._references}
        self.wanted = [self._link(reference) for (path, *_), reference in wanted.items() if path]

    def document(self, find: Callable[[WrittenLink], Target | None]) -> dict[str, Any]:
        """Every field that markup can state, and so no `id`."""
        targets = {reference: find(self._link(reference)) for reference in self._references}
        aliases = stated_aliases(self._page.metadata)
        document = as_document(
            self._id,
            self._page,
            targets.get,
            aliases=aliases,
            places=self.places.kept,
        )
        del document["id"]
        return {"aliases": [], "link_spans": [], "unlinkable": []} | document

    def span(self, start: int, end: int) -> Span | None:
        """Where a span of the text stands in the markup, if a link may be put around it there."""
        return self.places.span(start, end)

    @cached_property
    def _references(self) -> set[Reference]:
        return set(self._page.references)

    def _link(self, reference: Reference) -> WrittenLink:
        return WrittenLink(self._id, reference, self._page.base)
