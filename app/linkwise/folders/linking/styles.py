"""How a site writes a link from one page to another."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from linkwise.errors import InvalidInputError
from linkwise.folders.linking.link import Destination
from linkwise.readers.formats import HTML, MARKDOWN, PAGES, RST
from linkwise.readers.pages.page import Page, Reference
from linkwise.readers.pages.rst.roles import DOCUMENT, is_cross_reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.addresses import address, quoted
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.resolution import Leads

_RELATIVE = Reference("page.md", "")
_DOC_ROLE = Reference("page", "", role=DOCUMENT)
_BASE_URL = "{{ site.baseurl }}"
_ENOUGH = 100


class Style(NamedTuple):
    """One way of writing a link."""

    like: Reference
    """A link whose address is of this style."""
    around: tuple[str, str] = ("", "")
    """The template tag that holds the address."""


class Styles:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def of(self, id: str, page: Page, source: str) -> list[Style]:
        """The page's own, else the site's; and then those that can say any address."""
        markup = markup_of(self._folder, id)
        used = [*self._used(id, page, source)] or self._habits[markup]
        shapes = Counter(map(_shape, used))
        usual = [max(used, key=lambda style: shapes[_shape(style)])] if used else []
        if self._folder.unknown_rules(id):  # a page's URL is not known, only that paths work
            return [
                style
                for style in usual
                if paths.suffix(style.like.target.partition("#")[0]) == paths.suffix(id)
                or style.like.is_wikilink
            ]
        return list(dict.fromkeys(usual + self._plain(id, source)))

    def _plain(self, id: str, source: str) -> list[Style]:
        site, markup = self._folder.site, markup_of(self._folder, id)
        if markup == "markdown":
            return [_style(site.usual_link, source), Style(_RELATIVE)]
        if markup == "rst":
            return [Style(_DOC_ROLE if site.label else Reference("a.rst", ""))]
        return [Style(Reference("page.html", ""))]

    def spellings(
        self, id: str, base: str, style: Style, to: Destination, words: str, *, in_table: bool
    ) -> Iterator[str]:
        """Ways to write a link around `words`, which are markup already; the plainest first."""
        folder, like = self._folder, style.like
        markup = markup_of(folder, id)
        for role, url in self._addresses(id, base, style, to):
            if markup == "html":
                yield f'<a href="{url if any(style.around) else html.escape(url)}">{words}</a>'
            elif markup == "rst":
                link = f":{role}:`{words} <{url}>`" if role else f"`{words} <{url}>`__"
                yield from (link, f"\\ {link}\\ ")  # for scripts that put no space between words
            elif like.is_wikilink:
                if paths.fold(words) == paths.fold(url):
                    yield f"[[{words}]]"
                sides = (words, url) if folder.wikilink_order.is_text_first else (url, words)
                yield "[[" + ("\\|" if in_table else "|").join(sides) + "]]"
            else:
                yield f"{{{role}}}`{words} <{url}>`" if role else f"[{words}]({url})"

    def label(self, to: Destination) -> tuple[str, str]:
        """The name by which Sphinx's `ref` finds the heading, and the fragment that it leads to."""
        if not (
            to.fragment and (self._folder.site.has_myst or self._folder.site.format(to.id) in RST)
        ):
            return "", ""
        return self._folder.label(*to)

    def _addresses(
        self, id: str, base: str, style: Style, to: Destination
    ) -> Iterator[tuple[str, str]]:
        """Each with the Sphinx role that takes it, if any."""
        like, part = style.like, f"#{quoted(to.fragment)}" if to.fragment else ""
        if (written := self.address(id, to.id, like, base)) is None:
            return
        if like.role == DOCUMENT:
            if not part or (written := self.label(to)[0]):
                yield "ref" if part else "doc", written
        elif like.is_wikilink and part:
            # Obsidian names a heading by its words, and Dendron by its id.
            names = [to.title, to.fragment][
                :: -1 if self._folder.wikilink_order.is_text_first else 1
            ]
            yield from (("", f"{written}#{name}") for name in names if name)
        elif like.role == "ref":
            yield "", (written + part).join(style.around)
        else:
            yield "", written.join(style.around) + part

    def address(self, id: str, target: str, like: Reference, base: str) -> str | None:
        return address(self._folder, id, target, like, base=base)

    @cached_property
    def _habits(self) -> dict[str, list[Style]]:
        found = defaultdict[str, list[Style]](list)
        for id, source in self._folder.sample():
            if len(used := found[markup_of(self._folder, id)]) < _ENOUGH:
                with suppress(InvalidInputError):
                    used += [*self._used(id, self._folder.parse(id, source), source)][:5]
        return found

    def _used(self, id: str, page: Page, source: str) -> Iterator[Style]:
        """Not pictures, links with a host, which break in a preview, or what other rules govern."""
        takes_wikilinks = markup_of(self._folder, id) == "markdown"
        for link in page.references:
            if not link.text or (link.scope and not link.role) or paths.EXTERNAL.match(link.target):
                continue
            found = self._folder.resolve(id, link, page.base)
            is_to_page = found.leads is Leads.TO_PAGE or (
                link.is_wikilink and found.leads is Leads.NOWHERE
            )
            if is_to_page and found.id != id and (takes_wikilinks or not link.is_wikilink):
                style = _style(link, source)
                yield from [style] if any(style.around) or not link.is_raw else ()


def markup_of(folder: Folder, id: str) -> str:
    """`markdown`, `html` or `rst`. Empty for a file that can hold no link."""
    format = folder.site.format(id)
    kinds = {"markdown": MARKDOWN, "html": HTML, "rst": RST}
    return next((name for name, formats in kinds.items() if format in formats), "")


def as_markup(text: str, markup: str) -> str:
    """Entities for `{` keep a title from being read as a template."""
    if markup == "rst":
        return re.sub(r"([\\`<])", r"\\\1", text)
    text = html.escape(text, quote=False).replace("{", "&#123;")
    return text if markup == "html" else re.sub(r"([\\`*\[\]]|\b_|_\b)", r"\\\1", text)


def _style(link: Reference, source: str) -> Style:
    """The reader drops what a template puts before an address, so the source is asked."""
    if link.role == "ref":
        return Style(
            link._replace(scope=""),
            (f'{{{{< {"relref" if "relref" in source else "ref"} "', '" >}}'),
        )
    if link.role in ("link", "post_url"):
        base = _BASE_URL if re.search(r"baseurl *\}\}/?\{%", source) else ""
        return Style(Reference("page.md", "", role="link"), (base + "{% link ", " %}"))
    if is_cross_reference(link):
        return Style(link if link.role == DOCUMENT else _DOC_ROLE)
    if link.target.startswith("/") and "relative_url" in source:
        return Style(link._replace(is_raw=True), ("{{ '", "' | relative_url }}"))
    if link.target.startswith("/") and "site.baseurl" in source:
        return Style(link._replace(is_raw=True), (_BASE_URL, ""))
    return Style(link)


def _shape(style: Style) -> tuple[object, ...]:
    like, path = style.like, style.like.target.partition("#")[0]
    ending = paths.suffix(path) if paths.suffix(path) in PAGES else path.endswith("/")
    return like.is_wikilink, like.role, style.around, path.startswith("/"), ending
