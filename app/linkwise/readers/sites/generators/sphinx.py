"""Sphinx's sources. Of `conf.py`, only the settings that are plain values are read."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

from linkwise.readers.formats import MARKDOWN
from linkwise.readers.pages.front_matter import listed
from linkwise.readers.pages.heading_ids import HeadingIds
from linkwise.readers.pages.markdown import Rewrite, blocks, inlines
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.pages.rst.dialect import SphinxDialect
from linkwise.readers.sites import paths
from linkwise.readers.sites.config import read_text, table, text_of, unreadable
from linkwise.readers.sites.generators.sphinx_html import GENERATED
from linkwise.readers.sites.includes import expand_includes
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.publishing.sphinx import SphinxRules
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

_INCLUDE = re.compile(
    r"^ *+\.\. (?P<literal>literal)?include:: ++(?P<path>\S.*+)"
    r"(?P<options>(?:\n ++:[\w-]++:.*+)*+)",
    re.MULTILINE,
)
_OPTION = re.compile(r":([\w-]+): *(.*)")
_RANGE = re.compile(r"(?=[\d-])(\d{0,9})(-?)(\d{0,9})")
_MOST_RANGES = 50
_SETTINGS = re.compile(r"^(?:project|extensions|master_doc|root_doc|html_theme)\b", re.MULTILINE)
_BRING_LABELS = re.compile(r"autodoc|autoapi|autosummary|breathe|gallery")
_ADD_PAGES = re.compile(r"autoapi|autosummary|apidoc|exhale|gallery|nbsphinx|myst_nb|\.connect\(")


class Sphinx(Site):
    label = "Sphinx"
    markers = ("conf.py",)
    has_own_urls = True
    copies_content = False
    made_ids = r"(?:index|id)-?\d+|(?:equation|module|grammar-token)-.*"
    expands = r"\.\. (?:auto|[\w-]+:\w|raw::|click::|argparse::)|\{(?:auto\w+|include|eval-rst)\}"

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return bool(_SETTINGS.search(read_text(folder / "conf.py")))

    def configure(self) -> None:
        written = read_text(self.config_file())
        try:
            with warnings.catch_warnings(action="ignore"):  # of its escapes in strings
                program = ast.parse(written)
            self._settings = settings = dict(_plain_values(program))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise unreadable(self.config_file(), error) from None
        self._rules = SphinxRules(written, program, settings)
        self.output = [self.place(name) for name in ("_build", "../build", "_templates", "_static")]
        self.base_url = text_of(settings, "html_baseurl")
        self.heading_ids = HeadingIds(_heading_id, counts_all=True)
        self.links_bare_urls = "linkify" in written
        self.has_myst = "myst" in written
        self.other_projects = set(re.findall(r"""["']([\w.-]+)["']\]? *[:=] *\(""", written))
        kinds = set(listed(settings.get("intersphinx_disabled_reftypes")))
        borrows = "ext.intersphinx" in written and kinds.isdisjoint({"*", "std:*", "std:label"})
        self.has_other_labels = borrows or bool(_BRING_LABELS.search(written))
        self.static = [self.place(name) for name in listed(settings.get("html_extra_path"))]
        self.adds_labels = any(
            n in written and n not in settings for n in ("rst_prolog", "rst_epilog")
        )
        if _ADD_PAGES.search(written):
            self.page_plugins.add(
                *(line for line in written.splitlines() if _ADD_PAGES.search(line))
            )
        self._labels_sections = "autosectionlabel" in written
        suffixes = settings.get("source_suffix")
        self._reads_text = ".txt" in (suffixes if isinstance(suffixes, dict) else listed(suffixes))

    def format(self, id: str) -> str:
        is_source = self._reads_text and self.content.path(id) is not None
        return ".rst" if is_source and paths.suffix(id) == ".txt" else paths.suffix(id)

    def rewrites(self, id: str) -> Sequence[Rewrite]:
        return blocks.definitions, blocks.callouts, inlines.attribute_lists

    def sphinx_dialect(self, id: str) -> SphinxDialect:
        role = text_of(self._settings, "default_role")
        return SphinxDialect(role, partial(self._preprocess, id), partial(self._included, id))

    def section_label(self, id: str, title: str) -> str:
        if self._settings.get("autosectionlabel_prefix_document"):
            title = f"{paths.stem(self.content.path(id) or id)}:{title}"
        return title if self._labels_sections else ""

    def url(self, id: str, metadata: Metadata) -> str | None:
        path = self.content.path(id)
        is_source = self.format(id) in (".rst", *MARKDOWN)
        return paths.stem(path) + ".html" if path is not None and is_source else path

    def redirects(self) -> Iterator[tuple[str, str]]:
        """Those of sphinx-reredirects and of rediraffe."""
        moves = table(self._settings, "redirects")
        for old in (old for old in moves if isinstance(old, str) and "*" not in old):
            yield self.content.id(f"{old}.rst"), text_of(moves, old)
        moves = table(self._settings, "rediraffe_redirects")
        for old in (old for old in moves if isinstance(old, str)):
            yield self.content.id(old), paths.relative(text_of(moves, old), old)

    def publishes(self, id: str, metadata: Metadata) -> bool:
        is_copied = any(place.path(id + "/") is not None for place in self.static)
        return is_copied or self._rules.publishes(self.content.path(id) or id)

    def files_named(self, page: str, link: Reference, url: str, pages: PageList) -> list[str]:
        """`kiln.*` is whichever picture of that name suits the builder."""
        if link.is_raw or not link.is_embed:
            return []
        id = self.content.id(url) if url.startswith("/") else paths.join(page, url)
        return (
            [id[:-1] + kind for kind in ("svg", "png", "gif", "jpg")] if id.endswith(".*") else [id]
        )

    def href(self, page: str, link: Reference, url: str) -> str | None:
        """MyST's links also name labels and files. The `dirhtml` builder's URLs have no ending."""
        if link.is_embed and not link.is_raw:
            return ""
        is_myst = paths.suffix(page) in MARKDOWN and not link.is_raw
        return None if is_myst or not paths.suffix(url) else url

    def generates(self, url: str) -> bool:
        added = table(self._settings, "html_additional_pages")
        return bool(GENERATED.fullmatch(url)) or paths.stem(url) in added

    def _preprocess(self, id: str, source: Rewritten) -> None:
        def read(match: re.Match[str]) -> str:
            options = dict(_OPTION.findall(match["options"]))
            text = self._included(id, match["path"].strip(), options, bool(match["literal"]))
            if not (match["literal"] or options.keys() & {"literal", "code"}):
                return text
            head = f":caption: {options.get('caption', '')}\n:name: {options.get('name', '')}"
            code = _INCLUDE.sub("", dedent(text))  # one that is only quoted must not be expanded
            return ".. code-block::\n" + indent(f"{head}\n\n{code}", "   ")

        # The prolog seldom holds more than substitutions, which may stand anywhere.
        shared = [text_of(self._settings, name) for name in ("rst_prolog", "rst_epilog")]
        if any(shared):
            source.edit([(len(source.text), len(source.text), "\n\n".join(["", *shared]))])
        if "include::" in source.text:
            expand_includes(source, _INCLUDE, read)

    def _included(self, id: str, path: str, options: dict[str, str], by_lines: bool) -> str:
        """`by_lines` is for `literalinclude`, whose marks take their whole lines with them."""
        folder = self.content.folder if path.startswith("/") else (self.root / id).parent
        text = self.project.included(folder / path.lstrip("/"))
        with suppress(ValueError):
            first, last = (options.get(key) for key in ("start-line", "end-line"))
            text = "\n".join(text.split("\n")[int(first or 0) : int(last) if last else None])
        if mark := options.get("start-after", "").strip(" \"'"):
            text = text.partition(mark)[2]
            text = text.partition("\n")[2] if by_lines else text
        if mark := options.get("end-before", "").strip(" \"'"):
            text = text.partition(mark)[0]
            text = text.rpartition("\n")[0] if by_lines else text
        return _selected(text, options)


def _selected(code: str, options: dict[str, str]) -> str:
    """The lines that the options of `literalinclude` ask for."""
    if options.keys() & {"pyobject", "diff"}:
        name = re.escape(options.get("pyobject", "").rpartition(".")[2])
        head = rf"^( *+)(?:async def|def|class) {name}\b.*+(?:\n(?:\1[ \t)].*+| *+$))*+"
        code = found[0] if name and (found := re.search(head, code, re.MULTILINE)) else ""
    if mark := options.get("start-at"):
        code = code[code.rfind("\n", 0, at) + 1 :] if (at := code.find(mark)) >= 0 else ""
    if mark := options.get("end-at"):
        code = code[: (code + "\n").find("\n", at)] if (at := code.find(mark)) >= 0 else ""
    if "lines" not in options:
        return code
    lines, ranges = code.split("\n"), _RANGE.findall(options["lines"])[:_MOST_RANGES]
    spans = ((int(a or 1), int(b or len(lines)) if dash else int(a or 0)) for a, dash, b in ranges)
    numbers = {at for first, last in spans for at in range(first, min(last, len(lines)) + 1)}
    return "\n".join(lines[at - 1] for at in sorted(numbers) if at)


def _plain_values(program: ast.Module) -> Iterator[tuple[str, Any]]:
    for statement in program.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            with suppress(ValueError, TypeError):
                yield statement.targets[0].id, ast.literal_eval(statement.value)


def _heading_id(title: str) -> str:
    from docutils.nodes import make_id  # takes 40 ms to load, which other sites are spared

    return make_id(title)
