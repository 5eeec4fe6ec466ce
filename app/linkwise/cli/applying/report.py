"""What a run did, for people and for programs."""

import sys
from pathlib import Path
from typing import Any

from linkwise.cli.output import say
from linkwise.folders.linking.applier import Outcome
from linkwise.folders.linking.diff import unified
from linkwise.messages import counted, printable


def as_json(outcome: Outcome, folder: Path, *, dry_run: bool) -> dict[str, Any]:
    report = {
        "dry_run": dry_run,
        "applied": [
            {"source": link.source, "target": link.target, "anchor": anchor}
            | {"fragment": fragment or None, "line": line, "score": link.score}
            for link, line, anchor, fragment in outcome.applied
        ],
        "skipped": [
            {"source": link.source, "target": link.target, "anchor": link.anchor, "reason": reason}
            for link, reason in outcome.skipped
        ],
        "already_written": outcome.present,
    }
    if dry_run:
        report["diff"] = b"".join(unified(outcome.edits, folder)).decode(errors="replace")
    return report


def show(outcome: Outcome, folder: Path, *, dry_run: bool) -> None:
    """Print what was done. In a dry run, standard output holds the diff alone."""
    for line in unified(outcome.edits, folder):
        if sys.stdout.isatty():
            print("\n".join(map(printable, line.decode(errors="replace").splitlines())))
        else:
            sys.stdout.buffer.write(line)
    sys.stdout.flush()
    for link, number, anchor, fragment in () if dry_run else outcome.applied:
        how = f'"{anchor}"' if anchor else "listed"
        say(f"{link.source}:{number}: {how} -> {link.target}{fragment and '#'}{fragment}")
    for link, reason in outcome.skipped:
        words = f' at "{link.anchor}"' if link.anchor else ""
        say(f"Skipped {link.source} -> {link.target}{words}: {reason}", aside=dry_run)
    files = counted(len({applied.link.source for applied in outcome.applied}), "file")
    done = f"{'Would write' if dry_run else 'Wrote'} {counted(len(outcome.applied), 'link')}"
    others = f"{outcome.present:,} already there, {len(outcome.skipped):,} skipped"
    say(f"{done} into {files}; {others}.", aside=dry_run)
    if outcome.applied and not dry_run:
        say("Import the folder again, so that the service knows them as written.")
