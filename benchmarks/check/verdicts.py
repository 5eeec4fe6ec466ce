"""`linkwise check` beside a site's real build: what it reports, and what its edits do.

Slips are planted in a copy of the site. It is built, checked, repaired and linked, and built again.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.check.browser import Browser, Key, key
from benchmarks.check.builds import build
from benchmarks.check.slips import plant
from benchmarks.tables import print_table
from linkwise.folders.checking.config import Config
from linkwise.folders.checking.pages import Link, Pages
from linkwise.folders.checking.run import run_check
from linkwise.folders.git import Repository, repository_top
from linkwise.readers.formats import MARKDOWN, RST
from linkwise.readers.pages.page import UNDEFINED
from linkwise.readers.pages.rst.roles import LABEL
from linkwise.readers.sites.detection import find_site

_COLUMNS = ("Links", "Failing", "Reported", "False", "Fixed", "Added", "Newly failing")
# Sphinx leaves a link that fails out of the page, and says so.
_WARNING = re.compile(
    r"^(/[^:]+):\d*:? (?:WARNING|ERROR): (?:(?P<label>undefined label|term not in glossary)"
    r"|unknown document|.*nonexisting document|image file not readable|Unknown target name)"
    r":? ['\"]?(?P<name>[^'\"\[\n]+?)['\".]*(?: \[.*)?$",
    re.MULTILINE,
)
_NO_REF = re.compile(r'REF_NOT_FOUND: Ref "([^"]*)": "([^":]*):')

Named = tuple[str, Key]
"""A link, by its page and its address."""
Verdicts = dict[Named, bool]


def built_verdicts(pages: Pages, out: Path, tools: Path, planted: set[str]) -> Verdicts:
    """By page and address: whether it works. `out` keeps the build."""
    site, urls = pages.folder.site, pages.folder.listing.urls
    if not (out / "built").exists():
        build(site, out, tools, own_theme=True)
    browser, verdicts = Browser(out / "built", site.base_url), Verdicts()
    # A page with no text shows what a template makes.
    for id in (id for id in pages.checked if id in urls and (page := pages.page(id)) and page.text):
        verdicts |= {(id, each): works for each, works in browser.verdicts(urls[id]).items()}
        prose = browser.prose(urls[id])
        labels = {k.reference.target for k in pages.links(id) if k.reference.role == UNDEFINED}
        for label in labels | planted if "][" in prose else ():
            if f"][{label}]" in prose or f"[{label}][]" in prose:
                verdicts[id, key(label)] = False
        for link in pages.links(id) if site.label == "Sphinx" else ():
            if link.found.id and link.reference.role:
                verdicts.setdefault(named(link, pages), True)
    for name, file in _NO_REF.findall((out / "log.txt").read_text()):
        verdicts[next(id for id in pages.checked if file.endswith(id)), key(name)] = False
    for warning in _WARNING.finditer((out / "log.txt").read_text()):
        # The build is offline, and so lacks other projects' labels.
        is_foreign = (
            warning["label"]
            and site.has_other_labels
            and warning["name"] not in map(str.lower, planted)
        )
        if not (is_foreign or ":" in warning["name"]) and Path(warning[1]).is_relative_to(
            site.root
        ):
            verdicts[Path(warning[1]).relative_to(site.root).as_posix(), key(warning["name"])] = (
                False
            )
    # What git ignores is made by a step that is not run here.
    links = [k for id in pages.checked for k in pages.links(id) if k.found.id[:1] not in "."]
    unmade = Repository(pages.root).would_ignore({link.found.id for link in links})
    for link in (link for link in links if link.found.id in unmade):
        verdicts.pop(named(link, pages), None)
    return verdicts


def named(link: Link, pages: Pages) -> Named:
    """A link within its page is known by its fragment. Sphinx's labels ignore case."""
    target, arrives = link.reference.target, pages.folder.built.works(link.page, link.reference)
    if link.found.id == link.page and "#" in target and arrives is not False:
        target = target[target.index("#") :]
    return link.page, key(target.lower() if link.reference.role == LABEL else target)


@dataclass
class Comparison:
    links: int
    failing: set[Named]
    reported: set[Named]
    false: set[Named]
    fixed: int = 0
    added: int = 0
    newly_failing: set[Named] = field(default_factory=set)
    """After the edits. A link with two faults that is left with one is not among them."""


def compare(root: Path, work: Path, tools: Path, planted: set[str], most_added: int) -> Comparison:
    """`root` is edited, unless `most_added` is 0. It lies in a git repository."""
    config = Config(max_missing=0)
    pages = Pages(root, config)
    before = built_verdicts(pages, work / "before", tools, planted)
    links = {
        (id, link.number): named(link, pages) for id in pages.checked for link in pages.links(id)
    }
    broken = (f for f in run_check(root, config).broken if f.file not in pages.menus)
    reported = {links[finding.file, number] for finding in broken for number in finding.links}
    failing = {link for link, works in before.items() if not works}
    count = sum(link in before for link in links.values())
    result = Comparison(count, failing, reported, set(filter(before.get, reported)))
    if most_added:
        every = Config(max_missing=most_added)
        edits = run_check(root, every, fixes=True, choose=lambda missing, _: missing)
        shutil.rmtree(work / "after", ignore_errors=True)
        after = built_verdicts(Pages(root, config), work / "after", tools, planted)
        mended = (f for f in edits.fixed if links[f.file, f.links[0]] in failing)
        old = failing | {(finding.file, key(finding.replacement)) for finding in mended}
        result.newly_failing = {link for link, works in after.items() if not works} - old
        result.fixed, result.added = len(edits.fixed), len(edits.added)
    return result


def row(source: Path, work: Path, options: argparse.Namespace) -> list[str]:
    top = repository_top(source) or source
    shutil.rmtree(work / "copy", ignore_errors=True)
    shutil.copytree(top, work / "copy", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    for command in ("init -q", "add -A"):  # so that what it ignores is known
        subprocess.run(["git", *command.split()], cwd=work / "copy", capture_output=True)
    site = find_site(root := work / "copy" / source.relative_to(top))
    files = (file for file in site.content.folder.rglob("*") if file.suffix in (*MARKDOWN, *RST))
    files = (file for file in files if file.name != "SUMMARY.md")  # mdBook writes what that lacks
    planted = plant(files, options.share, spares_pictures=site.label in ("VitePress", "Starlight"))
    result = compare(root, work, options.tools.absolute(), planted, options.add)
    missed = result.failing - result.reported
    lists = {"Missed": missed, "False": result.false, "Newly failing": result.newly_failing}
    for name, found in lists.items():
        for id, (path, fragment) in sorted(found)[: options.show]:
            print(f"    {name} ({len(found)}): {id}: {path}#{fragment}", flush=True)
    cells = result.links, len(result.failing), len(result.failing) - len(missed), len(result.false)
    cells += (result.fixed, result.added, len(result.newly_failing)) if options.add else ()
    return [top.name, site.label, *(f"{cell:,}" for cell in cells)]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.check.verdicts", description=__doc__
    )
    parser.add_argument("sites", nargs="+", type=Path, help="folders to check, in repositories")
    parser.add_argument("--tools", type=Path, default=Path(".generators/bin"))
    parser.add_argument("--keep", type=Path, help="a folder in which first builds are kept")
    parser.add_argument("--share", type=float, default=0.15, help="of addresses that get a slip")
    parser.add_argument(
        "--add", type=int, default=200, help="links to add; with 0, nothing is edited"
    )
    parser.add_argument("--show", type=int, default=0, help="list so many disagreements of a kind")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sources = [site.resolve() for site in options.sites]
        work = (options.keep or Path(scratch)).resolve()
        rows = (row(each, work / (repository_top(each) or each).name, options) for each in sources)
        print_table("Verdicts", ["Site", "Generator", *_COLUMNS], rows)


if __name__ == "__main__":
    main()
