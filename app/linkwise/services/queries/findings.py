"""The audit's findings as a reply gives them, each with its reason where it needs one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated

from pydantic import Field

from linkwise.ranking.audit.findings import Findings
from linkwise.ranking.audit.reasons import Page, Part
from linkwise.ranking.audit.weights import TermWeights
from linkwise.records import Metadata
from linkwise.services.documents.dismissals import AuditKind
from linkwise.services.live.catch_up import Live
from linkwise.services.queries.ranked import SectionName

_Score = Annotated[float, Field(description="From 0 to 1; it orders, and is no probability")]
_Reason = Annotated[str, Field(description="For people; the wording may change")]


@dataclass
class Orphan:
    """No document links to it."""

    id: str
    title: str
    metadata: Metadata


@dataclass
class DanglingLink:
    """Its target is no document's id or alias."""

    source: str
    target: str
    source_title: str


@dataclass
class Duplicate(DanglingLink):
    """Two documents with nearly the same words. `source` is the smaller id."""

    target_title: str
    score: Annotated[float, Field(description="The share of their distinct words that both use")]


@dataclass
class PagePart:
    words: Annotated[list[str], Field(description="What tells it from the other part")]
    start: Annotated[int, Field(description="An offset in the text")]
    section: Annotated[SectionName | None, Field(description="The one in which it begins")]


@dataclass
class UnfocusedPage(Orphan):
    """It turns from one subject to another."""

    score: _Score
    reason: _Reason
    parts: list[PagePart]


@dataclass
class OddLink(DanglingLink):
    """Its ends have less to do with each other than with their other neighbours."""

    target_title: str
    score: _Score
    reason: _Reason


Finding = UnfocusedPage | Orphan | OddLink | Duplicate | DanglingLink


def described(live: Live, kind: AuditKind, found: Findings) -> list[Finding]:
    view = live.view
    id, title, metadata = view.catalogue.id, view.catalogue.title, live.metadata
    rows = zip(found.sources.tolist(), found.targets.tolist(), found.scores.tolist(), strict=True)
    if kind == "orphans":
        return [Orphan(id(row), title(row), metadata(row)) for row, _, _ in rows]
    if kind == "dangling":
        return [DanglingLink(id(source), id(name), title(source)) for source, name, _ in rows]
    if kind == "duplicates":
        return [Duplicate(id(a), id(b), title(a), title(b), score) for a, b, score in rows]
    page = cache(partial(Page, view, TermWeights.of(view)))
    if kind == "unfocused":
        return [
            UnfocusedPage(
                id(row), title(row), metadata(row), score, *_described_parts(*page(row).parts())
            )
            for row, _, score in rows
        ]
    return [
        OddLink(id(a), id(b), title(a), title(b), score, _contrast(page(a), page(b)))
        for a, b, score in rows
    ]


def _described_parts(first: Part, second: Part) -> tuple[str, list[PagePart]]:
    where = f"character {second.start:,}"
    if section := second.section:
        where = f"{'' if section.start == second.start else 'within '}“{section.title}”"
    reason = f"It begins on {_listed(first.words)}. From {where}, it is on {_listed(second.words)}."
    return reason, [
        PagePart(words, start, SectionName(own.id, own.title) if own else None)
        for words, start, own in (first, second)
    ]


def _contrast(source: Page, target: Page) -> str:
    shared = source.shared_words(target)
    common = f"little but {_listed(shared[:2])}" if shared else "no word"
    return (
        f"The source is on {_listed(source.subject())}; the target on {_listed(target.subject())}. "
        f"They share {common}."
    )


def _listed(words: Sequence[str]) -> str:
    return ", ".join(words) or "nothing in words"
