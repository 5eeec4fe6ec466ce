"""What a check reports."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from linkwise.folders.linking.link import Link

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Finding:
    """A broken or a missing link, at its place in a file."""

    kind: Literal["broken", "missing"]
    file: str
    start: int
    """An offset in the file's source."""
    line: int
    column: int
    text: str
    """What stands there: a broken link's address, or the words to link."""
    target: str | None = None
    score: float = 0
    problem: str = ""
    asked_for: str = ""
    """The page that a broken link names."""
    replacement: str | None = None
    """For `text`."""
    reason: str = ""
    is_certain: bool = False
    links: tuple[int, ...] = ()
    """The numbers of the page's references that share this address."""
    link: Link | None = None
    """The one to write, for a missing link."""

    @property
    def fragment(self) -> str | None:
        return (self.link and self.link.fragment) or None

    @property
    def destination(self) -> str:
        return f"{self.target}#{self.fragment}" if self.fragment else self.target or ""

    def as_json(self) -> dict[str, Any]:
        names = ("kind", "file", "line", "column", "text", "target", "fragment", "replacement")
        return {name: getattr(self, name) for name in names} | {
            "score": round(self.score, 3),
            "problem": self.problem or None,
            "reason": self.reason or None,
            "certain": self.is_certain,
        }


@dataclass
class Result:
    site: str
    pages: int
    links: int
    broken: list[Finding] = field(default_factory=list)
    missing: list[Finding] = field(default_factory=list)
    fixed: list[Finding] = field(default_factory=list)
    added: list[Finding] = field(default_factory=list)
    more_missing: bool = False
    """Whether some were left out for their number."""
    unverified: int = 0
    """Links that only a build could judge."""
    ignored: int = 0
    known: int = 0
    """Findings that the baseline lists."""
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def as_text(name: str) -> str:
    """A file's name may have bytes that are no text."""
    return _SURROGATE.sub("\ufffd", name)


def position(source: str, offset: int) -> tuple[int, int]:
    """The line and the column, from 1."""
    return source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)
