"""MyST: Sphinx's directives, roles and labels in Markdown."""

import html
import re
from collections.abc import Iterator
from textwrap import dedent, indent

from docutils.nodes import make_id

from linkwise.errors import InvalidInputError
from linkwise.readers.pages.heading_ids import github_slug
from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Construct, Rewritten
from linkwise.readers.pages.rst import directives, roles
from linkwise.readers.pages.rst.dialect import SphinxDialect
from linkwise.readers.pages.rst.document import RstDocument
from linkwise.readers.pages.rst.objects import Scope, as_id
from linkwise.readers.pages.rst.roles import Definition

_FENCE = re.compile(
    r"^(?P<indent>[ \t>]*+(?:[-*+] ++|\d{1,9}\. ++)?)(?P<marks>`{3,}+|~{3,}+|:{3,}+) *+"
    r"(?:\{(?P<name>[\w:.-]++)\} *+)?(?P<rest>[^\n]*+)"
    r"(?P<options>(?(name)(?:\n *---\n(?:[^\n]*+\n){1,30}? *---$"
    r"|\n?(?:\n *+:[\w-]++:(?: .*+)?$)++)?))",
    re.MULTILINE,
)
_OPTION = re.compile(r"^ *:?([\w-]+): *(.*)", re.MULTILINE)
_ROLE = re.compile(r"\{([\w:+-]++)\}(`++)((?:[^`\n]|\n(?!\n)){1,1000}+)\2")
_LABEL = re.compile(
    r"^[ \t>]*+\(([^\n()]{1,200}+)\)=[ \t]*+$(?=(?:\s*+\(.*\)=){0,9}\s*+#{1,6} +(.*)|)",
    re.MULTILINE,
)
_UNSEEN = re.compile(r"^(?:%|\+\+\+).*", re.MULTILINE)
_EMPTY_LINK = re.compile(r"(?<!!)\[\]\(([^\s()]++)\)|<project:([^\s<>]++)>")
_TERM = re.compile(r"^ *+(\S.*)\n(?= *+: | ++\S)", re.MULTILINE)
_HEADING = re.compile(r"^(?=#{1,6} ++(.*+))", re.MULTILINE)
_DEEPEST = 10
_MAX_CHARACTERS = 16_000_000


class Myst:
    def __init__(self, dialect: SphinxDialect) -> None:
        self.definitions: list[Definition] = []
        self._dialect = dialect
        self._scope = Scope()
        self._room = _MAX_CHARACTERS

    def rewrite(self, source: Rewritten) -> None:
        for _ in range(_DEEPEST):  # an included file may hold more
            if not (changes := list(self._directives(source))):
                break
            source.edit(changes)
        source.replace(_UNSEEN, lambda _: "", parser.fences)
        source.replace(_LABEL, lambda match: self._label(source, match), parser.fences)
        source.replace(_HEADING, lambda match: _with_anchor(source, match), parser.fences)
        source.replace(_ROLE, lambda match: self._role(match[1], match[3], match[0]), parser.code)
        source.replace(_EMPTY_LINK, self._empty_link, parser.code)

    def _directives(self, source: Rewritten) -> Iterator[tuple[int, int, str]]:
        """A fence around prose goes, and one around anything else is replaced with its content."""
        prose: list[str] = []
        whole: re.Match[str] | None = None
        for fence in _FENCE.finditer(source.text):
            name, marks, margin = fence["name"], fence["marks"], fence["indent"]
            is_bare = not (name or fence["rest"])
            if whole:
                if is_bare and marks.startswith(whole["marks"]):
                    body = source.text[whole.end() + 1 : fence.start()]
                    if (shown := self._content(source, whole, body)) is not None:
                        yield whole.end("indent"), fence.end(), shown.replace("\n", "\n" + margin)
                    whole = None
            elif is_bare and prose and marks.startswith(prose[-1]):
                prose.pop()
                yield fence.end("indent"), fence.end(), ""
            elif marks[0] != ":" if not name else _is_verbatim(name):
                whole = fence
            elif "`" not in fence["rest"] or marks[0] == ":":
                prose.append(marks)
                yield fence.end("indent"), fence.end(), self._opening(source, fence)

    def _opening(self, source: Rewritten, fence: re.Match[str]) -> str:
        name, options = fence["name"] or "", dict(_OPTION.findall(fence["options"]))
        self._scope.owner = ""
        found = (
            [] if name in directives.TITLED else self._scope.enter(name, [fence["rest"]], options)
        )
        if label := options.get("name", "").lower():
            found.append(Definition(roles.LABEL, label, make_id(label), fence["rest"]))
        if name == "glossary":
            body = source.text[fence.end() :].partition(f"\n{fence['indent']}{fence['marks']}")[0]
            found += (
                Definition(roles.TERM, t.lower(), as_id(f"term-{t}")) for t in _TERM.findall(body)
            )
        made = [self._define(source, definition) for definition in found]
        if link := options.get("link"):
            role = {"doc": roles.DOCUMENT, "ref": roles.LABEL}.get(options.get("link-type", ""), "")
            made.append(source.stand_in(Construct("", reference=Reference(link, "", role=role))))
        if shown := directives.picture(name, fence["rest"]):
            made.append(_extra(source, shown))
        if name == "list-table":
            made.append(source.stand_in(Construct("", starts_list_table=True)))
        title = fence["rest"] if name in directives.TITLED else ""
        blank = re.sub(r"[^\s>]", " ", fence["indent"])
        return f"\n{blank}{''.join(made)}{title}\n{blank}" if blank == fence["indent"] else title

    def _content(self, source: Rewritten, fence: re.Match[str], body: str) -> str | None:
        name, options = fence["name"], dict(_OPTION.findall(fence["options"]))
        if not name:
            return None
        if name in ("include", "literalinclude"):
            body = self._dialect.included(fence["rest"].strip(), options, name != "include") + "\n"
            self._room -= len(body) + 1000
            if self._room < 0:
                raise InvalidInputError(f"its includes come to over {_MAX_CHARACTERS:,} characters")
            if name == "include" and not options.keys() & {"literal", "code"}:
                return body
        if name in directives.CODE or name in ("include", "literalinclude"):
            title = options.get("caption", "").replace('"', "")
            return f'~~~~~~~~ title="{title}"\n{dedent(body)}~~~~~~~~'
        if name == "csv-table":
            lines = [f":{key}: {value}" for key, value in options.items()]
            content = indent("\n".join([*lines, "", dedent(body)]), "   ")
            return self._restructured(source, f".. csv-table:: {fence['rest']}\n{content}")
        if name == "eval-rst":
            return self._restructured(source, dedent(body))
        if name == "toctree":
            entries = directives.contents(body.split("\n"), self._dialect)
            made = (
                self._role("doc", e, "")._replace(is_extra="hidden" in options) for e in entries
            )
            return "\n\n".join(map(source.stand_in, made))
        if shown := directives.picture(name, fence["rest"]):
            return _extra(source, shown)
        self._scope.enter(name, [fence["rest"]], options)
        return ""

    def _restructured(self, source: Rewritten, text: str) -> str:
        document = RstDocument(Rewritten(text), self._dialect, scope=self._scope)
        page = document.page()
        made = [Construct("", reference=link._replace(text="")) for link in page.references]
        made += (Construct("", reference=extra, is_extra=True) for extra in page.extras)
        blocks = (f"<pre>{html.escape(block)}</pre>" for block in page.text.split("\n\n"))
        made.append(Construct("", tag="".join(blocks)))  # as they are laid out
        ids = (self._define(source, definition) for definition in document.definitions)
        return "".join([*map(source.stand_in, made), *ids])

    def _label(self, source: Rewritten, match: re.Match[str]) -> str:
        label, title = match[1].lower(), re.sub(r"[`*]|\{[\w:]+\}", "", match[2] or "").strip()
        margin = match[0][: match[0].index("(")]
        made = self._define(source, Definition(roles.LABEL, label, make_id(label), title))
        return f"{margin}\n{margin}{made}\n{margin}"

    def _role(self, name: str, content: str, written: str) -> Construct:
        words, reference = roles.read_role(name, content, self._scope.of(name))
        if reference and not reference.text:
            reference = reference._replace(text=self._dialect.title_of(reference) or words)
        return Construct(written, text=words, reference=reference)

    def _empty_link(self, match: re.Match[str]) -> Construct:
        reference = Reference(match[1] or match[2], "")
        title = self._dialect.title_of(reference)
        return Construct(match[0], reference=reference._replace(text=title))

    def _define(self, source: Rewritten, definition: Definition) -> str:
        self.definitions.append(definition)
        return source.stand_in(Construct("", id=definition.fragment))


def _extra(source: Rewritten, reference: Reference) -> str:
    return source.stand_in(Construct("", reference=reference, is_extra=True))


def _with_anchor(source: Rewritten, heading: re.Match[str]) -> str:
    """MyST's links may also name a heading as GitHub does."""
    return f"\n{source.stand_in(Construct('', id=github_slug(heading[1].strip())))}\n\n"


def _is_verbatim(name: str) -> bool:
    return name in ("eval-rst", "csv-table") or name in directives.CODE or name in directives.UNSEEN
