"""A whole check, step by step."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from operator import itemgetter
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
from linkwise.folders.forks import forked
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
    run, fixed, added, notes = _Run(root, config, since), list[Finding](), list[Finding](), []
    if fixes:
        fixed, refused = fix(run.pages, run.check(finds_missing=False).broken)
        notes += [f"{id} was not repaired: {reason}." for id, reason in refused.items()]
    if fixed:
        run.read()
    result = run.check()
    if choose:
        added, skipped = add_links(run.pages, choose(result.missing, run.pages))
        notes += (f"{f.file}: no link to {f.target} was added: {why}." for f, why in skipped)
    if added:
        run.read()
        result = run.check()
    result.fixed, result.added, result.skipped = fixed, added, run.pages.skipped
    result.notes += [*notes, *_limits(run.pages)]
    return result


def record_baseline(root: Path, config: Config, *, fixes: bool) -> Result:
    """Write all findings to the baseline. Were missing links cut off, the next would seem new."""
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
        self.read()

    def read(self) -> None:
        """Again after an edit, since what is left has moved within its lines."""
        repository, config = self._repository, self._config
        self.pages = pages = Pages(self._root, config, repository.ignored() if repository else ())
        if not pages.checked:
            raise InvalidInputError(f"{self._root} has no pages to check ({', '.join(PAGES)})")
        pages.read_all(meanwhile=partial(_load_ranking, config))
        self._history = History(repository, pages)
        if repository and self._since is not None and not self._change:
            self._change = Change(repository, self._since, pages, self._history)

    def check(self, *, finds_missing: bool = True) -> Result:
        pages, change, baseline = self.pages, self._change, Baseline(self._config.baseline)
        ids = [
            id for id in pages.checked if pages.page(id) and (not change or id in change.touched)
        ]
        links = sum(link.found.leads is not Leads.AWAY for id in ids for link in pages.links(id))

        def judged() -> Result:
            result = Result(pages.folder.site.label, len(ids), links)
            add_broken(result, pages, self._history, self._repository, change)
            return result

        if not (finds_missing and self._config.max_missing):
            return self._less_known(judged(), baseline)
        from linkwise.folders.checking.missing import add_missing, missing_links

        with forked(judged, len(pages.checked)) as wait:
            ranked = missing_links(pages, change)
            result = wait()
        add_missing(result, pages, ranked, baseline)
        return self._less_known(result, baseline)

    def _less_known(self, result: Result, baseline: Baseline) -> Result:
        """A page that git shows to have moved takes its known findings along."""
        new = [finding for finding in result.broken if not baseline.take(finding)]
        if baseline.broken_left:
            new = [f for f in new if not baseline.take(f, self._history.former_ids(f.file))]
        result.known += len(result.broken) - len(new)
        result.broken = new
        if baseline.broken_left and not self._change:
            gone = counted(baseline.broken_left, "broken link")
            result.notes.append(
                f"The baseline lists {gone} no longer found; --write-baseline renews it."
            )
        return result


def _load_ranking(config: Config) -> None:
    """With NumPy and the stop words, which a check for broken links alone is spared."""
    if config.max_missing:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has a process of its own
        import_module("linkwise.folders.checking.missing")
        import_module("linkwise.text.analyser").Analyser.for_language(config.language)


def _limits(pages: Pages) -> Iterator[str]:
    """What a pass does not vouch for."""
    site, folder = pages.folder.site, pages.folder
    for reason, count in Counter(filter(None, map(folder.unknown_rules, pages.checked))).items():
        yield f"In {counted(count, 'page')}, only links to source files were judged: {reason}."
    for tree in dict.fromkeys((site.content, *site.trees)):
        if not (tree.holds_root or tree.is_read_whole) and tree.folder.is_dir():
            yield f"The site's pages in {tree.id('')} lie outside this folder, and went unchecked."
    for reason, ids in filter(itemgetter(1), pages.unchecked.items()):
        yield f"{counted(len(ids), 'file')} {reason} went unchecked, such as {ids[0]}."
