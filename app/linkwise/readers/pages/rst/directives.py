"""Directives, of which a project's extensions may add any number."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from docutils import nodes
from docutils.parsers.rst import Directive
from docutils.statemachine import StringList

from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rst.dialect import SphinxDialect

CODE = frozenset(
    {"code", "code-block", "code-cell", "code-tab", "doctest", "ipython", "jupyter-execute"}
    | {"math", "productionlist", "prompt", "sourcecode", "testcode", "testoutput", "console"}
)
UNSEEN = frozenset(
    {"contents", "currentmodule", "default-domain", "default-role", "digraph", "graph", "graphviz"}
    | {"highlight", "image", "include", "index", "literalinclude", "mermaid", "meta", "plot", "raw"}
    | {"program", "role", "sectnum", "tabularcolumns", "testcleanup", "testsetup", "todo", "uml"}
    | {"autosummary", "toctree", "py:currentmodule", "sectionauthor", "moduleauthor"}
)
PROSE = frozenset(
    {"attention", "caution", "danger", "epigraph", "error", "hint", "important", "note", "seealso"}
    | {"tip", "warning"}
)
TITLED = PROSE | frozenset(
    {"admonition", "card", "centered", "collapse", "deprecated", "dropdown", "grid-item-card"}
    | {"group-tab", "list-table", "parsed-literal", "rubric", "sidebar", "tab", "tab-item", "table"}
    | {"topic", "versionadded", "versionchanged", "versionremoved", "version-added"}
    | {"version-changed", "version-deprecated", "version-removed"}
)
"""Those whose argument is shown: as a title, or in `PROSE` as the first words."""

_OPTION = re.compile(r":([\w-]+):(?:\s+|$)(.*)")


class Block(nodes.General, nodes.Element):
    """Has `name`, `arguments` and `options`; and `lines`, if its content is not prose."""


class AnyDirective(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        name, content = self.name.lower(), self.content
        first, second, *_ = *self.block_text.split("\n", 2), ""
        has_head = first.partition("::")[2].strip() or second.strip()
        head = list(takewhile(str.strip, content)) if has_head else []
        arguments = list(takewhile(lambda line: not _OPTION.match(line.strip()), head))
        options, body = _options(head[len(arguments) :]), len(head)
        block = Block(name=name, arguments=arguments, options=options, lines=[])
        if name in CODE or name in UNSEEN:
            block["lines"] = list(content[body:])
        elif name == "glossary":
            block.extend(self._terms(body))
        elif name in TITLED and not options:
            self._parse(content, 0, block)
        else:
            if name in TITLED:
                self._parse(content[: len(arguments)], 0, block)
            self._parse(content[body:], body, block)
        return [block]

    def _terms(self, start: int) -> Iterator[nodes.Node]:
        """Several terms may share a definition, which a definition list does not allow."""
        content = self.content
        indent = min((len(x) - len(x.lstrip()) for x in content[start:] if x.strip()), default=0)
        for is_term, run in groupby(
            content[start:], lambda line: line[indent : indent + 1].strip() != ""
        ):
            lines = list(run)
            if is_term:
                terms = (line.partition(" : ")[0].strip() for line in lines)
                for term in (term for term in terms if not term.startswith("..")):
                    words = self.state.inline_text(term, self.content_offset + start + 1)[0]
                    yield nodes.term(term, "", *words, is_defined=True)
            else:
                definition = nodes.definition()
                self._parse(content[start : start + len(lines)], start, definition)
                yield definition
            start += len(lines)

    def _parse(self, lines: StringList, offset: int, node: nodes.Element) -> None:
        self.state.nested_parse(lines, self.content_offset + offset, node)


def contents(lines: Iterable[str], dialect: SphinxDialect) -> list[str]:
    """The entries of a `toctree` that are documents."""
    entries: dict[str, None] = {}
    for line in map(str.strip, lines):
        if "*" in line and "<" not in line:
            entries |= dict.fromkeys(dialect.matching(line))
        elif line and "://" not in line and line.rpartition("<")[2].rstrip(">") != "self":
            entries[line] = None
    return list(entries)


def picture(name: str, argument: str) -> Reference | None:
    is_picture = name in ("image", "figure") and argument.strip()
    return Reference(argument.strip(), "", is_embed=True) if is_picture else None


def _options(lines: list[str]) -> dict[str, str]:
    options, key = dict[str, str](), ""
    for line in map(str.strip, lines):
        if match := _OPTION.match(line):
            key, line = match.groups()
        options[key] = f"{options.get(key, '')} {line}".strip()
    return options
