"""A check's result for GitHub Actions, which shows only ten annotations of a kind."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from linkwise.cli.checking.report import describe, summary, warnings
from linkwise.cli.output import say
from linkwise.folders.checking.findings import Finding, Result, as_text
from linkwise.folders.git import repository_top
from linkwise.messages import printable, reason_of

_LARGEST_TABLE = 400_000
"""In bytes. GitHub drops a summary of over a megabyte."""


def lines(result: Result, root: Path) -> Iterator[str]:
    """Workflow commands. The log shows only their messages, so those say their place too."""
    path = _paths(root)
    for finding in (*result.broken, *result.missing):
        properties = {
            "file": path(finding),
            "line": finding.line,
            "col": finding.column,
            "endColumn": finding.column + len(finding.text.partition("\n")[0]),
            "title": f"{finding.kind.capitalize()} link",
        }
        written = ",".join(f"{key}={_escaped(str(v), ':,')}" for key, v in properties.items())
        level = "error" if finding.kind == "broken" else "notice"
        message = f"{path(finding)}:{finding.line}:{finding.column}: {describe(finding)}"
        yield f"::{level} {written}::{_escaped(message)}"
    for warning in warnings(result, root):
        yield f"::warning::{_escaped(warning)}"
    yield from summary(result)


def write_job_summary(result: Result, root: Path) -> None:
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(name).open("a", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in _summary_lines(result, root))
        except OSError as error:
            say(f"::warning::The job summary was not written: {_escaped(reason_of(error))}")


def _summary_lines(result: Result, root: Path) -> Iterator[str]:
    path = _paths(root)
    yield "## Links\n"
    yield from (f"{_as_words(line)}\n" for line in (*summary(result), *warnings(result, root)))
    for title, findings in (("Broken", result.broken), ("Missing", result.missing)):
        if findings:
            yield f"### {title}\n\n| Where | Finding |\n|---|---|"
        room = _LARGEST_TABLE
        for number, finding in enumerate(findings):
            row = f"| {_as_words(path(finding))}:{finding.line} | {_as_words(describe(finding))} |"
            if (room := room - len(row.encode())) < 0:
                yield f"\nThe log has {len(findings) - number:,} more."
                break
            yield row
        yield ""


def _paths(root: Path) -> Callable[[Finding], str]:
    """They start at the top of the repository."""
    root = root.resolve()
    top = repository_top(root) or Path.cwd()
    return lambda finding: Path(os.path.relpath(root / finding.file, top)).as_posix()


def _as_words(text: str) -> str:
    return re.sub(
        r"[\\`*_\[\]<>|&~$@#!]|:(?=\S)", r"\\\g<0>", printable(as_text(" ".join(text.split())))
    )


def _escaped(text: str, also: str = "") -> str:
    return printable("".join(f"%{ord(c):02X}" if c in f"%\r\n{also}" else c for c in text))
