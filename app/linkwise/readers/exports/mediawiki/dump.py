"""A dump's articles as documents, each named by its title."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from linkwise.errors import InvalidInputError
from linkwise.readers.compression import decompressed
from linkwise.readers.document import Target, as_document
from linkwise.readers.exports.mediawiki.stream import PageStream, WikiPage
from linkwise.readers.exports.mediawiki.template_categories import added_categories
from linkwise.readers.exports.mediawiki.titles import Kind, Title, Titles
from linkwise.readers.exports.mediawiki.wikitext import read_wikitext
from linkwise.readers.pages.page import Reference
from linkwise.readers.tables.rows import OnError, Row, RowError

_HEAD_BYTES = 64 * 1024
_ROOT = re.compile(rb"<(?:!DOCTYPE\s+)?mediawiki[\s>\[]")
_REDIRECT = re.compile(r"\s*#(\w+)\s*:?\s*\[\[([^\[\]|]+)")
_MOST_HOPS = 10
_MAX_PAGE_CHARACTERS = 4_000_000  # twice what a wiki allows by default


def is_dump(path: Path) -> bool:
    with path.open("rb") as raw, decompressed(raw) as stream:
        return bool(_ROOT.search(stream.read(_HEAD_BYTES).replace(b"\0", b"")))


class Dump:
    """A dump, read twice, as a redirect or a template may come after the pages that need it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._raw: IO[bytes] | None = None
        self._redirects: dict[str, str] = {}
        """To a title, with `#` and a fragment if it has one."""
        self._categories: dict[str, tuple[str, ...]] = {}
        """By template: those that it adds."""

    def position(self) -> int:
        return 0 if self._raw is None or self._raw.closed else self._raw.tell()

    def guessed_encoding(self) -> None:
        """XML states its own."""

    def documents(self, on_error: OnError) -> Iterator[Row]:
        titles = self._survey()
        aliases = defaultdict(list)
        for name in self._redirects:
            if target := self._follow(name):
                aliases[target.id].append(name)
        with self._pages() as pages:
            for number, page in enumerate(pages, 1):
                titles = titles or Titles(pages.site)
                kind, name, _ = titles.of_page(page.title)
                is_prose = page.revision.get("model", "wikitext") == "wikitext"
                if kind is not Kind.ARTICLE or not is_prose or _redirect(page, titles):
                    continue
                try:
                    document = self._document(name, page, titles, aliases.pop(name, []))
                except InvalidInputError as error:
                    on_error(RowError(number, f"{name[:100]}: {error.detail}"))
                else:
                    yield Row(number, document)

    @contextmanager
    def _pages(self) -> Iterator[PageStream]:
        with self.path.open("rb") as self._raw, decompressed(self._raw) as stream:
            yield PageStream(stream)

    def _survey(self) -> Titles | None:
        titles, targets = None, dict[str, str]()  # one string for each, however many lead there
        renamed: dict[str, str] = {}
        # Damage is reported when the second reading meets it, after the pages before it.
        with suppress(InvalidInputError), self._pages() as pages:
            for page in pages:
                titles = titles or Titles(pages.site)
                kind, name, _ = titles.of_page(page.title)
                if kind is Kind.ARTICLE and (to := _redirect(page, titles)):
                    target = f"{to.name}#{to.fragment}" if to.kind is Kind.ARTICLE else ""
                    target = target.removesuffix("#")
                    self._redirects[name] = targets.setdefault(target, target)
                elif template := titles.of_template(page.title, is_page=True):
                    source = page.revision.get("text", "")
                    if page.redirect:
                        renamed[template] = titles.of_template(page.redirect)
                    elif added := added_categories(source, titles):
                        self._categories[template] = added
        known = self._categories
        known |= {old: known[new] for old, new in renamed.items() if new in known}
        return titles

    def _follow(self, link: str) -> Target | None:
        """None if redirects lead in a circle, or to what is no article."""
        name, _, fragment = link.partition("#")
        for _hop in range(_MOST_HOPS):
            if name not in self._redirects:
                return Target(name, fragment) if name else None
            name, _, section = self._redirects[name].partition("#")
            fragment = fragment or section
        return None

    def _document(
        self, name: str, stored: WikiPage, titles: Titles, aliases: list[str]
    ) -> dict[str, Any]:
        def target(reference: Reference) -> Target | None:
            return self._follow(reference.target)

        source = stored.revision.get("text", "")
        if len(source) > _MAX_PAGE_CHARACTERS:
            raise InvalidInputError(f"a page may have {_MAX_PAGE_CHARACTERS:,} characters at most")
        page = read_wikitext(source, name, titles, self._categories)
        facts = page.metadata | {
            "namespace": titles.namespace(name),
            "updated": stored.revision.get("timestamp"),
            "url": titles.url(name),
        }
        page.metadata = {key: value for key, value in facts.items() if value}
        # Stated even when empty, so that a redirect which was deleted stops being an alias.
        return {"aliases": []} | as_document(name, page, target, aliases=aliases)


def _redirect(page: WikiPage, titles: Titles) -> Title | None:
    """Only the text has the section. Only the element tells the word in other languages."""
    match = _REDIRECT.match(page.revision.get("text", ""))
    written = match[2] if match and (page.redirect or match[1].upper() == "REDIRECT") else ""
    if not written and not page.redirect:
        return None
    _, mark, fragment = written.partition("#")
    return titles.of_link(page.title, page.redirect + mark + fragment if page.redirect else written)
