"""docutils, taught to take any directive and any role, and to note where words stand."""

import re
from copy import copy
from functools import cache
from itertools import accumulate
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers.rst import Parser, directives, states

from linkwise.errors import InvalidInputError
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.pages.rst.directives import AnyDirective
from linkwise.readers.pages.rst.roles import read_role

_MAX_CHARACTERS = 2_000_000
_MAX_PARAGRAPH = 100_000
_LOOK_AHEAD = 2000
_DIRECTIVE = re.compile(r"\.\.\s+(?:\|[^|]{1,200}\|\s+)?([\w.:+-]{1,100}?) ?::(?!\S)")
_BUILT_IN = ("replace", "unicode", "csv-table")
_OTHER_LINE_ENDS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")


class Role(nodes.Inline, nodes.Element):
    pass


class Inliner(states.Inliner):
    def __init__(self, source: str | None) -> None:
        """With a source, `spans` says where each inline node is written in it."""
        super().__init__()
        self.spans: dict[int, Span] = {}
        self._source = source
        self._kept: list[nodes.Node] = []  # so that no id is used twice
        self._lines = [0, *accumulate(len(line) + 1 for line in (source or "").split("\n"))]
        # docutils builds its patterns from `vars(type(self))`, which fails in a subclass.
        vars(self).update(vars(_prepared_inliner()))

    def init_customizations(self, settings: Any) -> None:
        """Done once for all pages."""

    def interpreted(self, rawsource: str, text: str, role: str, lineno: int) -> Any:
        name, content = role.lower(), text.replace("\0", "\\")
        words = nodes.Text(read_role(name, content)[0])  # for the id of a heading
        return [Role(rawsource, words, name=name, content=content)], []

    def parse(self, text: str, lineno: int, memo: Any, parent: Any) -> Any:
        if len(text) > _MAX_PARAGRAPH:
            raise InvalidInputError(f"a paragraph may have {_MAX_PARAGRAPH:,} characters at most")
        found, messages = super().parse(text, lineno, memo, parent)
        return (self._located(self._source, found, lineno) if self._source else found), messages

    def _located(self, source: str, found: list[Any], lineno: int) -> list[Any]:
        """docutils counts only lines. Text is cut at each line's end, where the indent comes."""
        cursor, located = self._lines[min(max(lineno - 1, 0), len(self._lines) - 1)], []
        for whole in found:
            is_text = isinstance(whole, nodes.Text)
            for node in map(nodes.Text, re.split("(\n)", whole)) if is_text else [whole]:
                located.append(node)
                written = node.replace("\0", "\\") if is_text else whole.rawsource
                if isinstance(node, nodes.target) or not written.strip():
                    continue
                first, last = written.partition("\n")[0], written.rpartition("\n")[2].lstrip()
                start = source.find(first, cursor, cursor + len(first) + _LOOK_AHEAD)
                end = source.find(last, start + len(first) * ("\n" in written)) + len(last)
                if 0 <= start < end:
                    cursor = end if "\n" in written else start + len(first)
                    self.spans[id(node)] = start, cursor
        self._kept += located
        return located


def parse(source: str, inliner: Inliner) -> nodes.document:
    """No file is read and no code is run, whatever the directives ask."""
    if len(source) > _MAX_CHARACTERS:
        raise InvalidInputError(f"reStructuredText may have {_MAX_CHARACTERS:,} characters at most")
    for name in {name.lower() for name in _DIRECTIVE.findall(source)}.difference(_BUILT_IN):
        directives.register_directive(name, AnyDirective)
    document = utils.new_document("page", copy(_settings()))
    lines = statemachine.string2lines(_OTHER_LINE_ENDS.sub(" ", source))
    try:
        states.RSTStateMachine(states.state_classes, "Body").run(lines, document, inliner=inliner)
    except RecursionError:
        raise InvalidInputError("its blocks are nested too deeply") from None
    except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InvalidInputError(f"docutils cannot parse it: {error!r}") from None
    return document


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = settings.warning_stream = False
    settings.auto_id_prefix = "id"  # as Sphinx numbers repeated headings
    return settings


@cache
def _prepared_inliner() -> states.Inliner:
    inliner = states.Inliner()
    inliner.init_customizations(_settings())
    return inliner
