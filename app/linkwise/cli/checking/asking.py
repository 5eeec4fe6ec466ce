"""An editor's choice among the missing links, one by one."""

import sys
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from linkwise.cli.output import say
from linkwise.folders.checking.findings import Finding
from linkwise.folders.checking.pages import Pages
from linkwise.messages import printable

_AROUND = 160
_QUESTION = "Add this link? [y]es, [n]o, [a]ll that are left, [q]uit: "
_ANSWERS = {word[:length]: word[0] for word in ("yes", "no", "all", "quit") for length in (1, 4)}


def ask(missing: Sequence[Finding], pages: Pages) -> list[Finding]:
    """The links that the user accepts. Questions go to standard error, apart from the report."""
    chosen, console = list[Finding](), Console(stderr=True, highlight=False)
    for number, finding in enumerate(missing):
        say(aside=True)
        say(f"({number + 1}/{len(missing)}) {pages.root / finding.file}:{finding.line}", aside=True)
        console.print(_in_its_line(finding, pages.source(finding.file)))
        say(f"  -> {pages.title(finding.target or '')} ({finding.destination})", aside=True)
        answer = _answer()
        if answer in "aq":
            return chosen + [*missing[number:]] * (answer == "a")
        chosen += [finding] * (answer == "y")
    return chosen


def _in_its_line(finding: Finding, source: str) -> Text:
    start, end = finding.start, finding.start + len(finding.text)
    before = source[max(start - _AROUND, 0) : start].rpartition("\n")[2].lstrip()
    after = source[end : end + _AROUND].partition("\n")[0]
    words = " ".join(finding.text.split())
    return Text.assemble(
        printable(f"  {before}"), (printable(f"[{words}]"), "bold"), printable(after)
    )


def _answer() -> str:
    """An empty line declines. The end of input stops, and keeps the links accepted so far."""
    while True:
        print(_QUESTION, end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            say(aside=True)
            return "q"
        if answer := _ANSWERS.get(line.strip().lower() or "n"):
            return answer
