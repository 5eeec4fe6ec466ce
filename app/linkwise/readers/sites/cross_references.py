"""Sphinx's links to labels, terms and objects, which any page of the site may define."""

import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from linkwise.errors import InvalidInputError
from linkwise.readers.formats import MARKDOWN, RST
from linkwise.readers.pages.front_matter import split_front_matter
from linkwise.readers.pages.markdown.myst import Myst
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Rewritten
from linkwise.readers.pages.rst.dialect import SphinxDialect
from linkwise.readers.pages.rst.document import RstDocument
from linkwise.readers.pages.rst.roles import ANY, DOCUMENT, LABEL, PYTHON, TERM, Definition
from linkwise.readers.pages.source_map import SourceMap
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.resolution import AWAY, Leads, Resolution
from linkwise.readers.sites.site import Site

_TITLE = re.compile(r"^# +(.+)", re.MULTILINE)
_GENERATED = ("genindex", "modindex", "py-modindex", "search")
_Found = tuple[str, Definition]


class CrossReferences:
    def __init__(
        self, site: Site, pages: PageList, files: Mapping[str, Path], read: Callable[[Path], str]
    ) -> None:
        """Parses every page, and keeps each until `map` asks for it."""
        self._site = site
        self._defined: dict[tuple[str, str], _Found] = {}
        self._by_last_name: dict[str, list[_Found]] = defaultdict(list)
        self._parsed: dict[str, tuple[int, RstDocument]] = {}
        self._headings: dict[str, list[str]] = {}
        formats = (*RST, *MARKDOWN) if site.has_myst else RST
        ids = [id for id in files if site.format(id) in formats and id not in pages.left_out]
        self._titles = dict.fromkeys(sorted(ids), "")
        for id in ids:
            with suppress(InvalidInputError, OSError):  # reported when the page's turn comes
                for definition in self._survey(id, read(files[id])):
                    self._defined.setdefault(definition[:2], (id, definition))
                    self._by_last_name[definition.name.rpartition(".")[2]].append((id, definition))

    def map(self, id: str, source: str) -> SourceMap:
        digest, document = self._parsed.pop(id, (0, None))
        if document is None or digest != hash(source):
            document = self._parse(id, source)
        return document.map(source)

    def myst(self, id: str) -> Myst:
        return Myst(self._dialect(id))

    def labels(self, role: str) -> dict[str, str]:
        return {name: id for (kind, name), (id, _) in self._defined.items() if kind == role}

    def label(self, page: str, fragment: str, title: str) -> tuple[str, str]:
        """A label has an id of its own, so it is known by its heading's title, if unique."""
        own = [each for id, each in self._defined.values() if id == page and each.role == LABEL]
        found = [each for each in own if each.fragment == fragment]
        if not found and self._headings.get(page, []).count(title) <= 1:
            found = [each for each in own if title and each.title == title]
        return (found[0].name, found[0].fragment) if found else ("", "")

    def resolve(self, page: str, reference: Reference) -> Resolution | None:
        """None for a URL that is no label's name, as it may be in MyST."""
        if found := self._find(page, reference):
            return Resolution(Leads.TO_PAGE, found[0], found[1].fragment)
        role, name = reference.role, reference.target
        if not role:
            return None
        if name.lstrip("/") in _GENERATED:
            return Resolution(Leads.TO_GENERATED)
        site, (project, colon, _) = self._site, name.partition(":")
        is_foreign = colon and (site.has_other_labels or project in site.other_projects)
        if is_foreign or (site.has_other_labels and role != DOCUMENT):
            return AWAY
        if role == DOCUMENT:
            id = self._document(page, name) + paths.suffix(page)
            return AWAY if paths.is_outside(id) else Resolution(Leads.NOWHERE, id)
        return Resolution(Leads.NOWHERE, "", name) if role in (LABEL, TERM) else AWAY

    def _parse(self, id: str, source: str) -> RstDocument:
        return RstDocument(Rewritten(source), self._dialect(id), with_positions=True)

    def _survey(self, id: str, source: str) -> Iterator[Definition]:
        if self._site.format(id) in RST:
            document = self._parse(id, source)
            self._parsed[id] = hash(source), document
            self._titles[id], headings = document.title, document.headings
            yield from document.definitions
        else:
            metadata, body = split_front_matter(source)
            myst, rewritten = self.myst(id), Rewritten(body)
            myst.rewrite(rewritten)
            title = "".join(_TITLE.findall(rewritten.text)[:1]) or str(metadata.get("title", ""))
            self._titles[id], headings = re.sub("[`*]", "", rewritten.as_written(title)), []
            yield from myst.definitions
        self._headings[id] = [heading.title for heading in headings]
        for heading in headings:
            if label := self._site.section_label(id, heading.title):
                yield heading._replace(name=label.lower())

    def _dialect(self, id: str) -> SphinxDialect:
        def title_of(reference: Reference) -> str:
            found = self._find(id, reference)
            return found[1].title if found else ""

        dialect = self._site.sphinx_dialect(id)
        return replace(dialect, title_of=title_of, matching=partial(self._matching, id))

    def _matching(self, page: str, glob: str) -> Iterator[str]:
        pattern = self._document(page, glob)
        for id in self._titles:
            is_level = "**" in glob or id.count("/") == pattern.count("/")
            if is_level and id != page and fnmatchcase(paths.stem(id), pattern):
                yield paths.relative(paths.stem(id), page)

    def _document(self, page: str, name: str) -> str:
        return self._site.content.id(name) if name.startswith("/") else paths.join(page, name)

    def _find(self, page: str, reference: Reference) -> _Found | None:
        role, name = reference.role, reference.target
        if role in ("", ANY):
            each = (reference._replace(role=role) for role in (DOCUMENT, LABEL, TERM, PYTHON))
            found = (self._find(page, one._replace(target=name.lstrip("#"))) for one in each)
            return next(filter(None, found), None)
        if role == DOCUMENT:
            path = self._document(page, name)
            ids = (path + suffix for suffix in (*RST, *MARKDOWN, ".txt", ""))
            id = next((id for id in ids if id in self._titles), None)
            return (id, Definition(role, name, "", self._titles[id])) if id else None
        if role.endswith(":obj"):
            return self._object(role, name.partition("(")[0], reference.scope)
        name = name.lower() if role in (LABEL, TERM) else name
        if role == "std:option":
            name = re.sub(r" (?![-/+])", "-", name.partition("=")[0])
            return self._defined.get((role, f"{reference.scope} {name}")) or self._defined.get(
                (role, name)
            )
        return self._defined.get((role, name))

    def _object(self, role: str, written: str, scope: str) -> _Found | None:
        """As Sphinx does: by the whole name, then within the class, the module, and both."""
        name, (module, _, owner) = written.lstrip("."), scope.partition(":")
        within = ("", owner, module, f"{module}.{owner}")
        names = [f"{outer}.{name}".lstrip(".") for outer in within]
        for whole in reversed(names) if written != name else names:
            if found := self._defined.get((role, whole)):
                return found
        if written != name:
            for found in self._by_last_name.get(name.rpartition(".")[2], ()):
                if found[1].role == role and found[1].name.endswith(f".{name}"):
                    return found
            if found := self._member(name, self._by_last_name.get("*", [])):
                return found
        return None if hasattr(builtins, name) else self._unlisted(names)

    def _member(self, name: str, owners: list[_Found]) -> _Found | None:
        outer, _, last = name.rpartition(".")
        for id, definition in owners if outer else ():
            if definition.name.endswith(f".{outer}.*"):
                return id, definition._replace(fragment=definition.name[:-1] + last)
        return None

    def _unlisted(self, names: list[str]) -> _Found | None:
        """What autodoc takes from the program: a module's or a class's member, and theirs."""
        for levels in (1, 2):
            for whole in names:
                outer, *inner = whole.rsplit(".", levels)
                found = self._defined.get((PYTHON, f"{outer}.*"))
                if found and (levels == 1 or inner[0][:1].isupper()):
                    return found[0], found[1]._replace(fragment=whole)
        return None
