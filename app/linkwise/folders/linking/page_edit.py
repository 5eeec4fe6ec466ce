"""Links put into one page's source. Each stays only if the page then reads as it should."""

import html
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from linkwise.errors import InvalidInputError
from linkwise.folders.linking import see_also
from linkwise.folders.linking.anchors import occurrences
from linkwise.folders.linking.link import Destination
from linkwise.folders.linking.styles import Styles, as_markup, markup_of
from linkwise.readers.pages.front_matter import split_front_matter
from linkwise.readers.pages.layout import plain_lines
from linkwise.readers.pages.page import Page
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.sites.editing import Change, with_changes
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.resolution import Leads, Resolution
from linkwise.records import is_linkable

_MOST_PLACES = 5
_ESCAPE = re.compile(r"\\(\W|_)")
_TABLE = re.compile(r"^[ \t>]*+(?=.*\|)[|: -]*-[|: -]*$", re.MULTILINE)


class PageEdit:
    def __init__(self, folder: Folder, styles: Styles, id: str) -> None:
        """Raises `InvalidInputError` or `OSError`."""
        self._folder, self._styles, self._id = folder, styles, id
        self._markup = markup_of(folder, id)
        self.original = self._source = folder.source(folder.files[id])
        self._page = folder.parse(id, self.original)
        self.text = self._page.text
        """As it was. The spans given to `link` are of this."""
        self._map = folder.map(id, self.original)
        # The HTML reader takes a generator's front matter for text.
        self._body = len(self.original) - len(split_front_matter(self.original)[1])
        self._habits = styles.of(id, self._page, self.original)
        self.has_style = bool(self._habits)
        self._links = self._links_of(self._page)
        self._anchored: list[Change] = []
        self._listed: list[Change] = []

    def links_to(self, target: str) -> bool:
        return any(found.id == target for found in self._links)

    def leads_to(self, to: Destination) -> bool:
        """Whether a link has that heading already."""
        fragments = {to.fragment, self._styles.label(to)[1]} - {""}
        return any(found.id == to.id and found.fragment in fragments for found in self._links)

    def can_name(self, to: Destination) -> bool:
        return any(self._spellings(to, "words"))

    def span_at(self, words: str, start: int) -> Span | None:
        """In the text, of the words that are written so at an offset of the source."""
        if not (places := self._map):
            return None
        shown = _ESCAPE.sub(r"\1", html.unescape(words))
        found = {span for each in {words, shown} for span in occurrences(self.text, each)}
        free = sorted(span for span in found if is_linkable(self.text, places.unlinkable, *span))
        at = bisect_left(free, start, key=lambda span: (places.span(*span) or span)[0])
        is_there = at < len(free) and places.span(*free[at]) == (start, start + len(words))
        return free[at] if is_there else None

    def is_linked(self, span: Span) -> bool:
        """Whether a link, old or new, has some of these words of the text."""
        if not (places := self._map):
            return False
        if place := places.span(*span):
            return not self._is_free(*place)
        return any(start < span[1] and span[0] < end for start, end in places.link_spans.values())

    def link(self, to: Destination, spans: Iterable[Span]) -> Span | None:
        """Around the first span that can take a link. Returns its place in the original source."""
        assert not self._listed
        places = (self._map.span(*span) for span in spans if self._map)
        free = (place for place in places if place and self._is_free(*place))
        for start, end in islice(free, _MOST_PLACES):
            words, in_table = self.original[start:end], self._is_in_table(start)
            for link in self._spellings(to, words, in_table=in_table):
                changes = [*self._anchored, (start, end, link)]
                if self._accept(with_changes(self.original, changes), to, []):
                    self._anchored = changes
                    return start, end
        return None

    def list_under(self, to: Destination, title: str, heading: str) -> int | None:
        """Under a heading, after all anchored links. Returns the place in the original source."""
        titles = (section.title.rstrip(":").casefold() for section in self._page.sections)
        has_heading = heading.casefold() in titles
        added, source = [heading] * (not has_heading) + [title], self._source
        for words in dict.fromkeys((as_markup(title, self._markup), title)):
            for link in self._spellings(to, words):
                for new in see_also.insertions(
                    source, self._markup, heading, has_heading=has_heading
                ):
                    change = new.position, new.position, new.before + link + new.after
                    if self._accept(with_changes(source, [change]), to, added):
                        self._listed.append(change)
                        return self._in_original(new.position)
        return None

    @property
    def changes(self) -> Sequence[Change]:
        """Of the original source. The listed links stand together, and so make one insertion."""
        if not self._listed:
            return self._anchored
        linked, start = with_changes(self.original, self._anchored), self._listed[0][0]
        new = self._source[start : start + len(self._source) - len(linked)]
        changes = [*self._anchored, (self._in_original(start), self._in_original(start), new)]
        if with_changes(self.original, changes) != self._source:
            raise InvalidInputError("its list of links is in several parts")
        return changes

    def _spellings(self, to: Destination, words: str, *, in_table: bool = False) -> Iterable[str]:
        for style in self._habits:
            yield from self._styles.spellings(
                self._id, self._page.base, style, to, words, in_table=in_table
            )

    def _accept(self, source: str, to: Destination, added: Sequence[str]) -> bool:
        """If the text has only the lines added, and the links only the target."""
        try:
            page = self._folder.parse(self._id, source)
        except InvalidInputError:
            return False
        old, links = self._page, self._links_of(page)
        lines, expected = plain_lines(page.text), Counter([*plain_lines(old.text), *added])
        is_same = Counter(lines) == expected if added else page.text == old.text
        if len(added) > 1:  # a new section, which must come last
            is_same = is_same and lines[-len(added) :] == list(added)
        if not is_same or (page.title, page.metadata) != (old.title, old.metadata):
            return False
        fragments = {to.fragment, self._styles.label(to)[1] or to.fragment}
        gains = (Counter([Resolution(Leads.TO_PAGE, to.id, each)]) for each in fragments)
        if page.extras != old.extras or all(links != self._links + gain for gain in gains):
            return False
        self._source, self._page, self._links = source, page, links
        return True

    def _links_of(self, page: Page) -> Counter[Resolution]:
        return Counter(self._folder.resolve(self._id, link, page.base) for link in page.references)

    def _is_free(self, start: int, end: int) -> bool:
        return start >= self._body and all(end < a or b < start for a, b, _ in self._anchored)

    def _is_in_table(self, position: int) -> bool:
        start, end = self.original.rfind("\n\n", 0, position), self.original.find("\n\n", position)
        return bool(_TABLE.search(self.original[max(start, 0) : end if end > 0 else None]))

    def _in_original(self, position: int) -> int:
        """From a position outside the anchored links."""
        for start, end, new in sorted(self._anchored):
            position -= (len(new) - (end - start)) * (start < position)
        return min(position, len(self.original))
