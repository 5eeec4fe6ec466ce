"""A check's result for a person and for a program."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from linkwise.folders.checking.broken import UNWRITTEN
from linkwise.folders.checking.findings import Finding, Result, as_text
from linkwise.messages import counted

_LONGEST = 200
_MOST_UNWRITTEN = 10


def as_json(result: Result) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        return as_text(value) if isinstance(value, str) else value

    return {
        "findings": [plain(finding.as_json()) for finding in (*result.broken, *result.missing)],
        "fixed": [plain(finding.as_json()) for finding in result.fixed],
        "added": [plain(finding.as_json()) for finding in result.added],
        "skipped": [plain({"file": id, "reason": why}) for id, why in result.skipped.items()],
        "site": result.site or None,
        "pages": result.pages,
        "links": result.links,
        "more_missing": result.more_missing,
        "unverified": result.unverified,
        "ignored": result.ignored,
        "known": result.known,
        "notes": [*map(as_text, result.notes)],
    }


def text_lines(result: Result, root: Path) -> Iterator[str]:
    def line(finding: Finding, message: str) -> str:
        return f"{os.path.normpath(root / finding.file)}:{finding.line}:{finding.column}: {message}"

    unwritten = [f for f in result.broken if f.problem == UNWRITTEN and not (f.target or f.reason)]
    counts = Counter(finding.asked_for.casefold() for finding in unwritten)
    is_many = len(unwritten) > _MOST_UNWRITTEN
    firsts = {finding.asked_for.casefold(): finding for finding in reversed(unwritten)}
    folded = set(unwritten) if is_many else set()
    blocks = [
        [line(f, f"fixed: {_short(f.text)} -> {_short(f.replacement)}") for f in result.fixed],
        [line(f, f'added: "{_short(f.text)}" -> {f.destination}') for f in result.added],
        [line(f, describe(f)) for f in result.broken if f not in folded],
        [
            line(
                firsts[name], describe(firsts[name]) + f" ({counted(count, 'link')})" * (count > 1)
            )
            for name, count in counts.most_common(_MOST_UNWRITTEN if is_many else 0)
        ],
        [line(finding, describe(finding)) for finding in result.missing],
    ]
    if is_many:
        more = len(counts) - _MOST_UNWRITTEN
        listed = f"And {counted(more, 'more note')}, which --format json lists. " * (more > 0)
        blocks[2].append(f"{listed}If they are yet to be written, use --allow-unwritten.")
    for block in filter(None, blocks):
        yield from (*block, "")
    yield from summary(result)


def warnings(result: Result, root: Path) -> Iterator[str]:
    yield from (f"Skipped {root / id}: {reason}" for id, reason in result.skipped.items())
    yield from result.notes


def summary(result: Result) -> Iterator[str]:
    counts = [f"{len(result.broken):,} broken" if result.broken else "none broken"]
    counts += [f"{len(result.fixed):,} fixed"] * bool(result.fixed)
    counts += [f"{len(result.added):,} added"] * bool(result.added)
    counts += [f"{len(result.missing):,}{'+' * result.more_missing} missing"] * bool(result.missing)
    counts += [f"{result.ignored:,} ignored"] * bool(result.ignored)
    counts += [f"{result.known:,} in the baseline"] * bool(result.known)
    site = f" ({result.site})" if result.site else ""
    checked = f"{counted(result.links, 'link')} in {counted(result.pages, 'page')}{site}"
    yield f"Checked {checked}: {', '.join(counts)}."
    if certain := sum(finding.is_certain for finding in result.broken):
        yield f"--fix repairs {certain:,} of them."
    if result.more_missing:
        yield "The best missing links are shown; --max-missing shows more."
    if result.unverified:
        links = counted(result.unverified, "link")
        yield f"{links} could not be judged without a build; --strict lists any that look broken."
    if result.skipped:
        yield f"{counted(len(result.skipped), 'file')} could not be read."


def describe(finding: Finding) -> str:
    text = _short(finding.text)
    if finding.kind == "missing":
        return f'missing link: "{text}" could lead to {finding.destination}'
    if not finding.target:
        return f"{finding.problem}: {text}" + f" ({finding.reason})" * bool(finding.reason)
    doubt = "" if finding.is_certain else "?"
    repair = _short(finding.replacement or finding.target)
    return f"{finding.problem}: {text} -> {repair} ({finding.reason}{doubt})"


def _short(text: str | None) -> str:
    text = " ".join((text or "").split())
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
