"""mdBook."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial

from linkwise.readers.pages.heading_ids import HeadingIds, github_slug, with_dashes
from linkwise.readers.pages.markdown import Rewrite, blocks, inlines
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import is_off, read_settings, table, text_of
from linkwise.readers.sites.contents import summary_paths
from linkwise.readers.sites.includes import expand_includes, marked_part
from linkwise.readers.sites.listing import NAVIGATION, UNLISTED, PageList
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_INCLUDE = re.compile(
    r"(?<!\\)\{\{\s*#(?P<kind>\w+)\s+(?P<file>[^\s{}:]+):?(?P<part>[^\s{}]*)[^{}]*\}\}"
)
_MARK = re.compile(r"^.*\bANCHOR(?:_END)?:\s*(?P<name>[\w-]+).*\n?", re.MULTILINE)
_ESCAPED = re.compile(r"\\(?=\{\{\s*#)")

_ADD_NO_IDS = {"index", "links", "mermaid", "katex", "toc", "linkcheck", "svgbob", "plantuml"}


class MdBook(Site):
    label = "mdBook"
    markers = ("book.toml",)
    has_own_urls = True

    def configure(self) -> None:
        settings = read_settings(self.config_file())
        source = self.place(text_of(table(settings, "book"), "src", "src"))
        self.content = source if source.folder.is_dir() else self.home
        built = text_of(table(settings, "build"), "build-dir", "book")
        self.output = [self.place(built), self.place("theme")]
        self.templates = [self.place("theme")]
        preprocessors = table(settings, "preprocessor").keys() - _ADD_NO_IDS
        self.expands = (
            r"(?m)\{\{(?!\s*#\w*include)|^\w+\[|<!-- *cmdrun|\n(?=```admonish)"
            if preprocessors
            else "(?!)"
        )
        self.adds_labels = any("link" in name for name in preprocessors)
        is_generated = any("summary" in name for name in table(settings, "preprocessor"))
        self._chapters = None if is_generated else summary_paths(self.content.folder)
        self._html = html = table(settings, "output", "html")
        host, path = text_of(html, "cname"), text_of(html, "site-url", "/")
        self.base_url = f"https://{host}{path}" if host and path.startswith("/") else path
        self.links_bare_urls = False
        is_smart = not is_off(html.get("smart-punctuation"))
        self.heading_ids = HeadingIds(_slug, typeset=with_dashes if is_smart else str)

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        includes = partial(self._includes, id)
        return includes, blocks.definitions, blocks.callouts, inlines.heading_attributes

    def url(self, id: str, metadata: Metadata) -> str | None:
        path = self.content.path(id)
        if path is None or paths.suffix(path) != ".md":
            return path
        return paths.as_html(path)

    def redirects(self) -> Iterator[tuple[str, str]]:
        moves = table(self._html, "redirect")
        for old in moves:
            if "#" not in old:
                yield self.content.id(paths.stem(old) + ".md"), text_of(moves, old)

    def left_out(self, id: str, metadata: Metadata) -> str | None:
        path, reason = self.content.path(id) or "", super().left_out(id, metadata)
        if path == "SUMMARY.md":
            return NAVIGATION
        if reason or self._chapters is None or not path.endswith(".md"):  # other files are copied
            return reason
        return None if paths.fold(path) in self._chapters else UNLISTED

    def href(self, page: str, link: Reference, url: str) -> str | None:
        return re.sub(r"\.md$", ".html", url)

    def files_at(self, url: str, pages: PageList) -> Iterator[str]:
        yield from super().files_at(url, pages)
        yield self.home.id(url if url.startswith("theme/") else f"theme/{url}")

    def generates(self, url: str) -> bool:
        """The first chapter is also the index."""
        return url in ("", "index.html", "print.html", "toc.html", "favicon.svg", "favicon.png")

    def _includes(self, id: str, source: Rewritten) -> None:
        def read(match: re.Match[str]) -> str:
            if match["kind"] not in ("include", "rustdoc_include"):
                return ""
            text = self.project.included(self.root / posixpath.dirname(id) / match["file"])
            return marked_part(text, match["part"], _MARK)

        if "{{" in source.text:
            expand_includes(source, _INCLUDE, read)
            source.replace(_ESCAPED, lambda _: "")


def _slug(title: str) -> str:
    """Rust counts vowel signs as letters, but not accents."""
    return "".join(c for c in github_slug(title) if not unicodedata.combining(c))
