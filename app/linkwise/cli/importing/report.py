"""What an import did, or would do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from linkwise.cli.output import counted, printable, reason_of, say

_LISTED = 20


@dataclass
class Report:
    dry_run: bool = False
    outcomes: Counter[str] = field(default_factory=Counter)
    """Documents `created`, `updated` and `unchanged`."""
    changes: list[tuple[str, str]] = field(default_factory=list)
    """In a dry run, each (outcome, id) that is not `unchanged`."""
    sites: list[tuple[str, str]] = field(default_factory=list)
    """(path, name) for each generator or export that was recognised."""
    edges: int = 0
    resolved: int = 0
    dangling_links: int = 0
    dangling: Counter[str] = field(default_factory=Counter)
    """The number of links to each absent id."""
    linked_from: dict[str, str] = field(default_factory=dict)
    """For each of those, a document that links to it."""
    cause: str | None = None
    """The likely one, if many links dangle."""
    examples: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    pruned: list[str] = field(default_factory=list)
    prune_refused: str | None = None
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """(path, reason) for what should have been imported, and was not."""
    ignored: list[tuple[str, str]] = field(default_factory=list)
    """(path, reason) for the files of a folder that are no documents."""
    warnings: list[str] = field(default_factory=list)
    unpacked: dict[Path, Path] = field(default_factory=dict)
    """From each temporary folder to the archive that it stands for."""

    @property
    def documents(self) -> int:
        return self.outcomes.total()

    def skip(self, path: Path | str, reason: str | Exception) -> None:
        reason = reason if isinstance(reason, str) else reason_of(reason)
        self.skipped.append((self.shown(path), printable(reason)))

    def ignore(self, path: Path, reason: str) -> None:
        self.ignored.append((self.shown(path), reason))

    def shown(self, path: Path | str) -> str:
        for folder, archive in self.unpacked.items():
            if Path(path).is_relative_to(folder):
                path = archive / Path(path).relative_to(folder)
        return printable(str(path))

    def as_json(self) -> dict[str, Any]:
        return {
            "dry_run": self.dry_run,
            "sites": [{"path": path, "name": name} for path, name in self.sites],
            "documents": self.documents,
            **{name: self.outcomes[name] for name in ("created", "updated", "unchanged")},
            "resolved_links": self.resolved,
            "dangling_links": self.dangling_links,
            "dangling": dict(self.dangling.most_common()),
            "dangling_cause": self.cause,
            "dangling_examples": [printable(example) for example in self.examples],
            "changes": [{"id": id, "outcome": outcome} for outcome, id in self.changes],
            "renamed": self.renamed,
            "pruned": self.pruned,
            "prune_refused": self.prune_refused and printable(self.prune_refused),
            "skipped": [{"path": path, "reason": reason} for path, reason in self.skipped],
            "ignored": [{"path": path, "reason": reason} for path, reason in self.ignored],
            "warnings": [printable(warning) for warning in self.warnings],
        }

    def show(self) -> None:
        if self.dry_run:
            say("Dry run: nothing was changed. This is what would be.")
        for path, name in self.sites:
            say(f"Read as    {name}: {path}")
        parts = (f"{self.outcomes[name]:,} {name}" for name in ("created", "updated", "unchanged"))
        say(f"Documents  {self.documents:,}: {', '.join(parts)}")
        _list([f"{outcome}: {id}" for outcome, id in self.changes])
        say(f"Links      {self.resolved:,} resolved, {self.dangling_links:,} dangling")
        missing = self.dangling.most_common()
        _list([self._describe_missing(id, n) for id, n in missing], most=5)
        if self.cause:
            say(f"Likely     {self.cause}. For example:")
            _list(self.examples)
        if self.renamed:
            say(f"Renamed    {len(self.renamed):,}")
            _list([f"{former} is now {id}" for former, id in self.renamed.items()])
        if self.pruned:
            say(f"Pruned     {len(self.pruned):,}")
            _list(self.pruned)
        if self.ignored:
            say(f"Ignored    {counted(len(self.ignored), 'file')}")
            reasons = Counter(reason for _, reason in self.ignored)
            examples = {reason: path for path, reason in reversed(self.ignored)}
            _list([f"{n:,} {reason}, such as {examples[reason]}" for reason, n in reasons.items()])
        if self.skipped:
            say(f"Skipped    {len(self.skipped):,}")
            _list([f"{path}: {reason}" for path, reason in self.skipped])
        for warning in self.warnings:
            say(f"Warning    {warning}")
        if self.prune_refused:
            verdict = "Not all" if self.pruned else "Nothing"
            say(f"{verdict} was pruned: {self.prune_refused}.")

    def _describe_missing(self, id: str, links: int) -> str:
        source = ("from " if links == 1 else "one from ") + self.linked_from[id]
        return f"{id} is missing ({counted(links, 'link')}, {source})"


def _list(lines: Sequence[str], most: int = _LISTED) -> None:
    for line in lines[:most]:
        say(f"           {line}")
    if len(lines) > most:
        say(f"           and {len(lines) - most:,} more; --json lists them all")
