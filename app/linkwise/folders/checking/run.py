"""A whole check, step by step."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from linkwise.errors import InvalidInputError
from linkwise.folders.checking.baseline import Baseline, write_baseline
from linkwise.folders.checking.broken import add_broken
from linkwise.folders.checking.change import Change
from linkwise.folders.checking.config import Config
from linkwise.folders.checking.findings import Finding, Result
from linkwise.folders.checking.fixing import add_links, fix
from linkwise.folders.checking.history import History
from linkwise.folders.checking.pages import Pages
from linkwise.folders.git import GitError, Repository
from linkwise.messages import counted
from linkwise.readers.formats import PAGES
from linkwise.readers.sites.resolution import Leads

Choose = Callable[[Sequence[Finding], Pages], Sequence[Finding]]
"""From the missing links to those that are to be written."""


def run_check(
    root: Path,
    config: Config,
    since: str | None = None,
    *,
    fixes: bool = False,
    choose: Choose | None = None,
) -> Result:
    run = _Run(root, config, since)
    fixed, refused = fix(run.pages, run.result.broken) if fixes else ([], {})
    notes = [f"{id} was not repaired: {reason}." for id, reason in refused.items()]
    if fixed:  # what is left has moved within its lines
        run.find_broken()
    run.find_missing()
    added, skipped = (
        add_links(run.pages, choose(run.result.missing, run.pages)) if choose else ([], [])
    )
    notes += (f"{f.file}: no link to {f.target} was added: {reason}." for f, reason in skipped)
    if added:
        run.find_broken()
        run.find_missing()
    result = run.result
    result.fixed, result.added, result.skipped = fixed, added, run.pages.skipped
    result.notes += [*notes, *_limits(run.pages)]
    return result


def record_baseline(root: Path, config: Config, *, fixes: bool) -> Result:
    """With every missing link, or the next best would be shown as new."""
    assert config.baseline
    whole = {"baseline": None, "max_missing": config.max_missing and sys.maxsize}
    result = run_check(root, config.model_copy(update=whole), fixes=fixes)
    findings = [*result.broken, *result.missing]
    write_baseline(config.baseline, findings)
    result.broken, result.missing, result.known = [], [], len(findings)
    result.notes.append(f"Wrote {counted(len(findings), 'finding')} to {config.baseline}.")
    return result


class _Run:
    def __init__(self, root: Path, config: Config, since: str | None) -> None:
        try:
            self._repository = Repository.around(root) if since is None else Repository(root)
        except GitError as error:
            raise InvalidInputError(f"--changed-since needs a git repository: {error}") from None
        self._root, self._config, self._since = root, config, since
        self._change: Change | None = None
        self.find_broken()

    def find_broken(self) -> None:
        """Reads the folder anew."""
        repository, self._baseline = self._repository, Baseline(self._config.baseline)
        self.pages = pages = Pages(
            self._root, self._config, repository.ignored() if repository else ()
        )
        if not pages.checked:
            raise InvalidInputError(f"{self._root} has no pages to check ({', '.join(PAGES)})")
        history = History(repository, pages)
        if repository and self._since is not None and not self._change:
            self._change = Change(repository, self._since, pages, history)
        change = self._change
        ids = [
            id for id in pages.checked if pages.page(id) and (not change or id in change.touched)
        ]
        links = sum(link.found.leads is not Leads.AWAY for id in ids for link in pages.links(id))
        self.result = Result(pages.folder.site.label, len(ids), links)
        add_broken(self.result, pages, history, repository, change)
        self._pass_over_known(history)

    def find_missing(self) -> None:
        if self._config.max_missing:
            from linkwise.folders.checking.missing import add_missing  # loads NumPy

            add_missing(self.result, self.pages, self._change, self._baseline, self._every_broken)

    def _pass_over_known(self, history: History) -> None:
        """A page that git shows to have moved takes its known findings along."""
        result, baseline = self.result, self._baseline
        self._every_broken = result.broken
        result.broken = [finding for finding in result.broken if not baseline.take(finding)]
        if baseline.broken_left:
            result.broken = [
                f for f in result.broken if not baseline.take(f, history.former_ids(f.file))
            ]
        result.known = len(self._every_broken) - len(result.broken)
        if baseline.broken_left and not self._change:
            gone = counted(baseline.broken_left, "broken link")
            result.notes.append(
                f"The baseline lists {gone} no longer found; --write-baseline renews it."
            )


def _limits(pages: Pages) -> Iterator[str]:
    """What a pass does not vouch for."""
    site, folder = pages.folder.site, pages.folder
    for reason, count in Counter(filter(None, map(folder.unknown_rules, pages.checked))).items():
        yield f"In {counted(count, 'page')}, only links to source files were judged: {reason}."
    for tree in dict.fromkeys((site.content, *site.trees)):
        if not (tree.holds_root or tree.is_read_whole) and tree.folder.is_dir():
            yield f"The site's pages in {tree.id('')} lie outside this folder, and went unchecked."
    for reason, ids in pages.unchecked.items():
        yield f"{counted(len(ids), 'file')} {reason} went unchecked, such as {ids[0]}."
