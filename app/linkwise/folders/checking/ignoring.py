"""The findings that a comment in the page, or a rule in the config, silences."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from linkwise.folders.checking.config import Rule, matches
from linkwise.folders.checking.findings import Finding
from linkwise.folders.checking.pages import Link, Pages
from linkwise.readers.formats import MARKDOWN
from linkwise.readers.pages.markdown import parser
from linkwise.readers.sites import paths

_COMMENT = re.compile(
    r"(?:<!--|\{/\*|%%|\{#|^[ \t]*+(?:\.\.|%))\s*+linkwise-ignore(?:-(?P<reach>file|start|end))?"
    r"(?!-?\w)(?:[ :]++(?P<kind>broken|missing)\b)?.*?(?:-->|\*/\}|%%|#\}|$)",
    re.MULTILINE,
)
_NEXT_PARAGRAPH = re.compile(r"\s*+(?:[^\n]*+\n(?![ \t]*+\n))*+[^\n]*+")


class _Stretch(NamedTuple):
    start: int
    end: int
    kind: str | None


class Ignoring:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._rules = pages, pages.config.ignore
        self._stretches = cache(lambda id: list(_stretches(id, pages.source(id))))

    def covers(self, finding: Finding, link: Link | None = None) -> bool:
        """A broken `link` may stand far from its address."""
        stretches = self._stretches(finding.file)
        others = (self._pages.span(link) or ())[:1] if link and stretches else ()
        return any(_applies(rule, finding) for rule in self._rules) or any(
            start <= offset <= end and kind in (None, finding.kind)
            for start, end, kind in stretches
            for offset in (finding.start, *others)
        )


def _applies(rule: Rule, finding: Finding) -> bool:
    text, pattern = finding.text.casefold(), (rule.text or "*").casefold()
    targets = filter(None, (finding.target, finding.asked_for))
    return (
        rule.kind in (None, finding.kind)
        and (rule.file is None or matches(finding.file, rule.file))
        and (text == pattern or fnmatchcase(text, pattern))
        and (rule.target is None or any(matches(target, rule.target) for target in targets))
    )


def _stretches(id: str, source: str) -> Iterator[_Stretch]:
    if "linkwise-ignore" not in source:
        return
    code = parser.backticks(source) if paths.suffix(id) in MARKDOWN else ()
    comments = [
        m for m in _COMMENT.finditer(source) if not any(a <= m.start() < b for a, b in code)
    ]
    for comment in comments:
        start, end = source.rfind("\n", 0, comment.start()) + 1, len(source)
        if comment["reach"] == "file":
            start = 0
        elif comment["reach"] == "start":
            ends = (each.end() for each in comments if each["reach"] == "end")
            end = next((each for each in ends if each > comment.end()), end)
        elif comment["reach"] == "end":
            continue
        else:
            end = source.find("\n", comment.end()) % (len(source) + 1)
            is_alone = source[start:end].lstrip(" \t>").rstrip() == comment[0].strip()
            if is_alone and (paragraph := _NEXT_PARAGRAPH.match(source, end)):
                end = paragraph.end()
        yield _Stretch(start, end, comment["kind"])
