"""A folder's broken links as findings, each with its place and its repair."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from linkwise.folders.checking.certainty import Certainty
from linkwise.folders.checking.change import Change
from linkwise.folders.checking.faults import Fault, Judge, Lack
from linkwise.folders.checking.findings import Finding, Result, position
from linkwise.folders.checking.history import History
from linkwise.folders.checking.ignoring import Ignoring
from linkwise.folders.checking.locating import locate
from linkwise.folders.checking.pages import Pages
from linkwise.folders.checking.repairs import Repair, find_repairs
from linkwise.folders.git import Repository
from linkwise.readers.sites import paths
from linkwise.readers.sites.editing import why_not_to_edit

UNWRITTEN = "no such note"


def add_broken(
    result: Result,
    pages: Pages,
    history: History,
    repository: Repository | None,
    change: Change | None,
) -> None:
    judge, ignoring, config = Judge(pages), Ignoring(pages), pages.config
    ids = [*pages.checked, *pages.menus]
    faults = [fault for id in ids for fault in judge.faults(id)]
    faulty = {(fault.link.page, fault.link.number) for fault in faults}
    links = (k for id in ids if not change or id in change.touched for k in pages.links(id))
    result.unverified += sum(judge.is_unread(k) and k[:2] not in faulty for k in links)
    faults = list(_not_built_later(faults, repository)) if repository else faults
    wanted = change.caused(faults) if change else faults
    judged = [fault for fault in faults if fault.certainty > Certainty.UNKNOWN or config.strict]
    repairs = (
        dict(zip(judged, find_repairs(judged, pages, judge, history), strict=True))
        if wanted
        else {}
    )
    findings: dict[tuple[str, int, str], Finding] = {}
    for fault in wanted:
        repair = repairs.get(fault)
        is_proven = repair is not None and _proves(repair, fault, pages)
        if change and fault.certainty > Certainty.UNKNOWN and change.has_broken(fault):
            is_proven = True
        if not (fault.certainty >= Certainty.LIKELY or is_proven or config.strict):
            result.unverified += 1
            continue
        finding = _finding(pages, fault, repair)
        is_allowed = config.allow_unwritten and finding.problem == UNWRITTEN and not is_proven
        key = finding.file, finding.start, finding.text
        if is_allowed or ignoring.covers(finding, fault.link):
            result.ignored += 1
        elif key in findings:  # links by reference share their definition
            is_certain = finding.is_certain and findings[key].is_certain
            numbers = *findings[key].links, *finding.links
            findings[key] = replace(finding, links=numbers, is_certain=is_certain)
        else:
            findings[key] = finding
    result.broken = [findings[key] for key in sorted(findings)]


def _proves(repair: Repair, fault: Fault, pages: Pages) -> bool:
    """Whether it shows the link to be broken, whatever a theme and the host may add."""
    if repair.is_recorded or not (repair.is_certain or fault.certainty is Certainty.SUSPECT):
        return repair.is_recorded
    url = paths.split(fault.link.reference, str)[0]
    served = pages.folder.listing.urls.get(repair.target, "").strip("/")
    # The host may serve the site below a prefix, such as /latest/.
    is_below_prefix = served and paths.fold(url).rstrip("/").endswith(f"/{paths.fold(served)}")
    return not (is_below_prefix and (url.startswith("/") or paths.EXTERNAL.match(url)))


def _not_built_later(faults: list[Fault], repository: Repository) -> Iterator[Fault]:
    """What git is told to ignore is made by some step of the build."""
    forms = {
        fault: _made_as(fault, repository)
        for fault in faults
        if fault.lacks in (Lack.PAGE, Lack.FILE)
    }
    asked = {path for each in forms.values() for path in each}
    built = repository.would_ignore(asked) if asked else set()
    for fault in faults:
        yield fault if built.isdisjoint(forms.get(fault, ())) else fault.at_most(Certainty.UNKNOWN)


def _made_as(fault: Fault, repository: Repository) -> list[str]:
    """The files that would fill the gap, of those that git may be asked about."""
    ids = [fault.id]
    if paths.stem(fault.link.reference.target) == fault.link.reference.target:  # a page by its URL
        ids += [f"{paths.stem(fault.id)}{end}" for end in ("/index.md", ".md", ".mdx", ".rst")]
    whole = ((id, repository.folder / id) for id in ids if fault.id and id.isprintable())
    # One path beyond a symbolic link, or out of the repository, would stop git's whole answer.
    return [
        f"./{id}"
        for id, path in whole
        if (real := os.path.realpath(path)) == os.path.normpath(path)
        and Path(real).is_relative_to(repository.top)
    ]


def _finding(pages: Pages, fault: Fault, repair: Repair | None) -> Finding:
    link, written = fault.link, locate(pages, fault, repair)
    is_note = link.reference.is_wikilink and fault.lacks is Lack.PAGE
    finding = Finding(
        "broken",
        link.page,
        written.start,
        *position(pages.source(link.page), written.start),
        written.text,
        problem=UNWRITTEN if is_note else fault.lacks.value,
        asked_for=fault.id,
        links=(link.number,),
    )
    if not repair:
        return finding
    is_plain = repair.is_certain and written.is_in_place and bool(written.replacement)
    return replace(
        finding,
        target=repair.target or None,
        score=repair.score,
        replacement=written.replacement,
        reason=repair.reason,
        is_certain=is_plain and _may_fix(pages, fault, repair),
    )


def _may_fix(pages: Pages, fault: Fault, repair: Repair) -> bool:
    """If the site's rules are known, and the link fails however it is served or git shows why."""
    folder, page = pages.folder, fault.link.page
    if page in pages.menus or folder.unknown_rules(page) or why_not_to_edit(folder, page):
        return False
    if repair.is_recorded:
        return fault.certainty > Certainty.UNKNOWN
    # A namesake in another language or version is no moved page.
    is_astray = repair.target in folder.editions and repair.target != fault.id
    is_astray = is_astray and folder.editions[repair.target] != folder.editions[page]
    return fault.certainty is Certainty.SURE and not is_astray
