"""A reStructuredText page, parsed before the titles that its links show are known."""

from linkwise.errors import InvalidInputError
from linkwise.readers.pages.page import Page
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.pages.rst.dialect import SphinxDialect
from linkwise.readers.pages.rst.objects import Scope
from linkwise.readers.pages.rst.parsing import Inliner, parse
from linkwise.readers.pages.rst.walking import TreeWalk
from linkwise.readers.pages.source_map import SourceMap


class RstDocument:
    def __init__(
        self,
        source: Rewritten,
        dialect: SphinxDialect,
        *,
        scope: Scope | None = None,
        with_positions: bool = False,
    ) -> None:
        dialect.preprocess(source)
        inliner = Inliner(source.text if with_positions else None)
        try:
            walk = TreeWalk(parse(source.text, inliner), inliner.spans, dialect, scope or Scope())
        except RecursionError:
            raise InvalidInputError("its blocks are nested too deeply") from None
        self.definitions, self.headings = walk.definitions, walk.headings
        self.title = walk.headings[0].title if walk.headings else ""
        self._title_of, self._rewritten = dialect.title_of, source
        self._writer, self._metadata, self._untitled = walk.writer, walk.metadata, walk.untitled

    def page(self) -> Page:
        writer = self._writer
        for piece, number in self._untitled:
            if title := self._title_of(writer.references[number]):
                writer.pieces[piece] = title
                writer.references[number] = writer.references[number]._replace(text=title)
        return writer.page(self.title, dict(self._metadata))

    def map(self, source: str) -> SourceMap:
        """`source` is the one that it was read from."""
        return SourceMap(source, self._rewritten, self.page(), self._writer)
