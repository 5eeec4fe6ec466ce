"""Whether a site's double brackets are links, and on which side of the bar the target stands."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from linkwise.readers.pages.markdown import wikilinks
from linkwise.readers.sites.site import Site


class WikilinkOrder:
    def __init__(
        self, site: Site, exists: Callable[[str], bool], sample: Callable[[], Iterable[str]]
    ) -> None:
        """`sample` gives the sources of some pages, for a site that does not say."""
        self._site, self._exists, self._sample = site, exists, sample

    def __call__(self, first: str, second: str) -> tuple[str, str] | None:
        if self._site.wikilinks == "target|text":
            return first, second
        if self._site.wikilinks:
            is_swapped = second and (self._names_page(second) or not self._names_page(first))
            return (second, first) if is_swapped else (first, second)
        if self._names_page(first):
            is_swapped = self._names_page(second) and self._is_text_first
        else:
            # One missing note whose label names a page must not turn a vault's links around.
            is_swapped = (
                self._names_page(second) and 4 * self._votes["second"] >= self._votes["first"]
            )
            is_swapped = is_swapped or (second and self._is_text_first)
            if not is_swapped and self._site.has_own_urls and not self._are_links:
                return None
        return (second, first) if is_swapped else (first, second)

    @property
    def is_text_first(self) -> bool:
        own = self._site.wikilinks
        return own == "text|target" if own else self._is_text_first

    @property
    def _is_text_first(self) -> bool:
        return self._votes["second"] > self._votes["first"]

    @property
    def _are_links(self) -> bool:
        """A generator knows none, but a theme or a plugin may."""
        return 2 * self._votes["neither"] < self._votes.total()

    @cached_property
    def _votes(self) -> Counter[str]:
        votes = Counter[str]()
        for source in self._sample():
            for match in wikilinks.WIKILINK.finditer(source):
                sides = wikilinks.sides(match)
                first, second = map(self._names_page, sides)
                if not first:
                    votes["second" if second else "neither"] += not match[1]
                else:
                    votes["first" if sides[1] and not second else "either"] += 1
        return votes

    def _names_page(self, side: str) -> bool:
        name = wikilinks.note_name(side)
        return self._exists(name) if name else side.startswith("#")
