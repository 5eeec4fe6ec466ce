"""Write the repairs that are certain, and the links that were chosen, into their files."""

from collections.abc import Sequence
from itertools import groupby

from linkwise.errors import InvalidInputError
from linkwise.folders.checking.findings import Finding
from linkwise.folders.checking.pages import Pages
from linkwise.folders.linking.applier import Applier
from linkwise.messages import reason_of
from linkwise.readers.sites.editing import Change, plan_edit, with_changes
from linkwise.readers.sites.resolution import Leads


def fix(pages: Pages, broken: Sequence[Finding]) -> tuple[list[Finding], dict[str, str]]:
    """The findings that were repaired, and for each file that was not, the reason."""
    fixed, refused = [], {}
    certain = (finding for finding in broken if finding.is_certain)
    for id, group in groupby(certain, lambda finding: finding.file):
        findings = list(group)
        if not _is_safe(pages, id, findings):
            findings = [finding for finding in findings if _is_safe(pages, id, [finding])]
            refused[id] = "a repair would have changed more than its link"
        changes = _changes(findings)
        try:
            if changes:
                plan_edit(pages.folder, pages.folder.files[id], pages.source(id), changes).write()
            fixed += findings
        except (InvalidInputError, OSError) as error:
            refused[id] = reason_of(error)
    return fixed, refused


def add_links(
    pages: Pages, missing: Sequence[Finding]
) -> tuple[list[Finding], list[tuple[Finding, str]]]:
    """The findings whose links were written, and the others with their reasons."""
    findings = {finding.link: finding for finding in missing if finding.link}
    outcome = Applier(pages.folder, None).run(findings, dry_run=False)
    added = [findings[applied.link] for applied in outcome.applied]
    return added, [(findings[link], reason) for link, reason in outcome.skipped]


def _changes(findings: Sequence[Finding]) -> list[Change]:
    return [(f.start, f.start + len(f.text), f.replacement or "") for f in findings]


def _is_safe(pages: Pages, id: str, findings: Sequence[Finding]) -> bool:
    """Whether, read again, those links lead to their targets and the others are as they were."""
    before = pages.links(id)
    page = pages.folder.parse(id, with_changes(pages.source(id), _changes(findings)))
    targets = {number: finding.target for finding in findings for number in finding.links}
    shared = {before[number].reference.target: target for number, target in targets.items()}
    if len(page.all_references) != len(before):
        return False
    for link, reference in zip(before, page.all_references, strict=True):
        if reference.target == link.reference.target:
            if link.number in targets:
                return False
            continue
        found = pages.folder.resolve(id, reference, page.base)
        target = targets.get(link.number) or shared.get(link.reference.target)
        works = pages.folder.built.works(id, reference, page.base)
        is_file = target not in pages.folder.files and (works or found.leads is Leads.TO_FILE)
        if not target or works is False or not (found.id == target or is_file):
            return False
    return True
