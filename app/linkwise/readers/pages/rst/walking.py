"""What a reader sees of docutils' tree, once Sphinx has resolved it."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from docutils import nodes

from linkwise.errors import InvalidInputError
from linkwise.readers.pages import structure
from linkwise.readers.pages.page import UNDEFINED, Reference
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.pages.rst.dialect import SphinxDialect
from linkwise.readers.pages.rst.directives import (
    CODE,
    PROSE,
    TITLED,
    UNSEEN,
    Block,
    contents,
    picture,
)
from linkwise.readers.pages.rst.objects import Scope, as_id
from linkwise.readers.pages.rst.parsing import Role
from linkwise.readers.pages.rst.roles import DOCUMENT, LABEL, TERM, Definition, download, read_role
from linkwise.readers.pages.structure import DEFINITION, Kind, Numbering
from linkwise.readers.pages.writer import PageWriter

_MOST_SUBSTITUTIONS = 20_000
_SILENT = (nodes.comment, nodes.system_message, nodes.substitution_definition, nodes.pending)
_NO_LINKS_WITHIN = (nodes.table, nodes.literal_block, nodes.doctest_block, nodes.field_name)
_KINDS: dict[type, Kind] = {
    **dict.fromkeys((nodes.bullet_list, nodes.enumerated_list, nodes.definition_list), Kind.LIST),
    **dict.fromkeys((nodes.field_list, nodes.option_list), Kind.LIST),
    **dict.fromkeys((nodes.literal_block, nodes.doctest_block), Kind.CODE),
    **{nodes.table: Kind.TABLE, nodes.row: Kind.ROW, nodes.entry: Kind.CELL},
}
_DEFINITIONS = (nodes.definition, nodes.field_body, nodes.description)
_LINES = (nodes.line, nodes.term, nodes.field_name, nodes.option_group)
_STYLES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_MAY_BE_CODE = re.compile("code|literal|exec|run|output|diagram")
_NO_SIGNATURE = re.compile(
    r"(?:py:)?module|only|ifconfig|container|figure|grid.*|(?:rst-|css)class|hlist|glossary"
)


class TreeWalk:
    def __init__(
        self, document: nodes.document, spans: dict[int, Span], dialect: SphinxDialect, scope: Scope
    ) -> None:
        self.writer = PageWriter()
        self.definitions: list[Definition] = []
        self.headings: list[Definition] = []
        self.metadata: dict[str, Any] = {}
        self.untitled: list[tuple[int, int]] = []
        """The numbers of the piece and of the reference, for each link that shows a title."""
        self._document, self._spans, self._dialect = document, spans, dialect
        self._default_role, self._scope = dialect.default_role, scope
        self._labels: list[str] = []
        """Those that wait for the next element."""
        self._targets = {n: t for t in document.findall(nodes.target) for n in t["names"]}
        self._anonymous = (t for t in document.findall(nodes.target) if t.get("anonymous"))
        self._depth = self._closed = self._substitutions = 0
        first = next((node for node in document.children if not isinstance(node, _SILENT)), None)
        if isinstance(first, nodes.field_list):
            document.remove(first)
            fields = (
                (field[0].astext(), field[1].astext()) for field in first.findall(nodes.field)
            )
            self.metadata = {name: value for name, value in fields if value}
        self._children(document)
        self._place_labels("")
        self.writer.ids.update(document.ids)

    def _children(self, node: Any) -> None:
        for child in node.children:
            self._visit(child)

    def _visit(self, node: Any) -> None:
        writer = self.writer
        if isinstance(node, nodes.Text):
            span = None if self._closed or "\0" in node else self._spans.get(id(node))
            writer.write(node.astext().replace("\n", " "), span)
        elif isinstance(node, nodes.target):
            if not (node.get("refuri") or node.get("refname") or node.children):
                self._labels += node["names"]
            self._children(node)
        elif isinstance(node, Role):
            self._role(
                node["name"] or self._default_role, node["content"], self._spans.get(id(node))
            )
        elif isinstance(node, nodes.reference):
            if self._is_undefined(node):
                label = Reference(node["name"], "", role=UNDEFINED)
                writer.extras.append((label, self._spans.get(id(node))))
            writer.open_link(Reference(self._url(node), ""), self._spans.get(id(node)))
            self._children(node)
            writer.close_link()
        elif isinstance(node, nodes.substitution_reference):
            self._substitute(node)
        elif isinstance(node, (*_SILENT, nodes.footnote_reference, nodes.label)):
            pass
        elif isinstance(node, nodes.Inline):
            self._children(node)
        elif isinstance(node, nodes.section):
            self._section(node)
        else:
            self._element(node)

    def _element(self, node: Any) -> None:
        writer, is_closed = self.writer, _takes_no_link(node)
        if not (isinstance(node, Block) and node["name"] in ("index", "currentmodule")):
            self._place_labels(_caption(node))
        kind = self._open(node)
        self._closed += is_closed
        if isinstance(node, Block):
            self._directive(node)
        elif isinstance(node, nodes.literal_block | nodes.doctest_block | nodes.option_group):
            writer.write(node.astext())
        else:
            self._children(node)
        if node.get("is_defined"):
            term = node.astext()
            self._define(Definition(TERM, term.lower(), as_id(f"term-{term}")))
        self._closed -= is_closed
        if kind:
            writer.close(kind)
        elif isinstance(node, _LINES):
            writer.end_line()
        else:
            writer.end_block()

    def _open(self, node: Any) -> Kind | None:
        """Starts the node's place in the layout, and gives the kind of block if it needs one."""
        if isinstance(node, (nodes.list_item, *_DEFINITIONS)):
            self.writer.open_item(None if isinstance(node, nodes.list_item) else DEFINITION)
            return Kind.ITEM
        if kind := _KINDS.get(type(node)):
            block = structure.Block(kind)
            block.columns += node.get("morecols", 0)
            block.rows += node.get("morerows", 0)
            if isinstance(node, nodes.enumerated_list):
                block.numbering = Numbering(node.get("start", 1), _STYLES.get(node["enumtype"], ""))
            self.writer.open(block)
        elif not isinstance(node, _LINES):
            self.writer.end_block()
        return kind

    def _section(self, node: Any) -> None:
        labels, self._labels, ids = self._labels, [], node["ids"]
        # Sphinx prefers a label to a number, and a module's name to both.
        labelled = [id for label in labels[-1:] for id in self._targets[label]["ids"]]
        modules = [f"module-{name}" for name in _modules(node)]
        id = (modules + (labelled if ids[0].startswith("id") else []) + ids)[0]
        self._depth += 1
        self.writer.open_heading(self._depth, id)
        first = len(self.writer.pieces)
        self._children(node[0])
        title = " ".join("".join(self.writer.pieces[first:]).split())
        self.writer.close_heading()
        self.headings.append(Definition(LABEL, title, id, title))
        self._labels = labels
        self._place_labels(title)
        for child in node.children[1:]:
            self._visit(child)
        self._depth -= 1

    def _directive(self, block: Block) -> None:
        name, arguments, options = block["name"], block["arguments"], block["options"]
        owner = self._scope.owner
        if label := options.get("name", "").lower():
            self._define(Definition(LABEL, label, nodes.make_id(label), _caption(block)))
        if name == "default-role":
            self._default_role = "".join(arguments).strip()
        elif name == "toctree":
            for entry in contents(block["lines"], self._dialect):
                if "hidden" not in options:
                    self._role("doc", entry, None)
                    self.writer.end_line()
                elif hidden := read_role("doc", entry)[1]:
                    self.writer.extras.append((hidden, None))
        elif name in CODE:
            self.writer.open(structure.Block(Kind.CODE))
            self.writer.write(
                "\n".join([options.get("caption", ""), dedent("\n".join(block["lines"]))])
            )
            self.writer.close(Kind.CODE)
        elif name == "list-table":
            self.writer.expect_list_table()
        elif name not in TITLED:
            for definition in self._scope.enter(name, arguments, options):
                self._define(definition)
            if name not in UNSEEN and not _NO_SIGNATURE.fullmatch(name):
                self.writer.write("\n".join(arguments))
        if shown := picture(name, "".join(arguments)):
            self.writer.extras.append((shown, None))
        if link := options.get("link") or options.get("target"):
            role = {"doc": DOCUMENT, "ref": LABEL}.get(options.get("link-type", ""), "")
            self.writer.link(Reference(link, "", role=role))
        self._children(block)
        self._scope.owner = owner

    def _role(self, name: str, content: str, span: Span | None) -> None:
        words, reference = read_role(name, content, self._scope.of(name))
        if file := download(name, content):
            self.writer.extras.append((file, span))
        if reference is None:
            self.writer.write(words)
            return
        if not reference.text:
            self.untitled.append((len(self.writer.pieces), len(self.writer.references)))
        self.writer.link(reference._replace(text=words), span)

    def _is_undefined(self, reference: nodes.Element) -> bool:
        name = reference.get("refname")
        is_known = name in self._targets or name in self._document.nameids
        return bool(name and reference.get("name")) and not is_known

    def _url(self, reference: nodes.Element) -> str:
        """A name may stand for another name."""
        node: nodes.Element | None = reference
        if reference.get("anonymous"):
            node = next(self._anonymous, None)
        for _ in range(10):
            if node is None or node.get("refuri") or not node.get("refname"):
                break
            name, node = node["refname"], self._targets.get(node["refname"])
            if node is None:
                return "#" + (self._document.nameids.get(name) or "")
        return (
            str(node.get("refuri") or "#" + "".join(node["ids"][:1])) if node is not None else "#"
        )

    def _substitute(self, node: nodes.Element) -> None:
        self._substitutions += 1
        if self._substitutions > _MOST_SUBSTITUTIONS:
            raise InvalidInputError(f"it may have {_MOST_SUBSTITUTIONS:,} substitutions at most")
        # Taken out while in use, as one may name itself.
        name, known = node["refname"], self._document.substitution_defs
        if (definition := known.pop(name, None)) is not None:
            self._closed += 1
            self._children(definition)
            self._closed -= 1
            known[name] = definition

    def _place_labels(self, title: str) -> None:
        for label in self._labels:
            self._define(Definition(LABEL, label, self._targets[label]["ids"][0], title))
        self._labels = []

    def _define(self, definition: Definition) -> None:
        self.definitions.append(definition)
        self.writer.ids.add(definition.fragment)


def _takes_no_link(node: nodes.Element) -> bool:
    """Tables are drawn to width, and a title or a term is as a heading."""
    if isinstance(node, Block):
        return bool(_MAY_BE_CODE.search(node["name"]))
    parent = node.parent
    if isinstance(parent, Block) and parent["arguments"] and parent[0] is node:
        return parent["name"] in TITLED - PROSE
    return isinstance(node, _NO_LINKS_WITHIN) or bool(node.get("is_defined"))


def _caption(node: nodes.Element) -> str:
    if not isinstance(node, Block):
        return ""
    if node["name"] == "figure" and node.children:
        return " ".join(node.children[0].astext().split())
    return str(node["options"].get("caption") or " ".join(node["arguments"]))


def _modules(section: nodes.Element) -> Iterator[str]:
    """The module that a section opens with."""
    for node in section.children[1:2]:
        if isinstance(node, Block) and re.fullmatch("(?:py:|auto)?module", node["name"]):
            is_indexed = not node["options"].keys() & {"noindex", "no-index"}
            yield from map(str.strip, node["arguments"][:is_indexed])
