"""What each broken link most likely meant."""

from collections.abc import Sequence

from linkwise.folders.checking.faults import Fault, Judge, Lack
from linkwise.folders.checking.history import History
from linkwise.folders.checking.pages import Pages
from linkwise.folders.checking.repairs.files import FileFinder
from linkwise.folders.checking.repairs.headings import HeadingFinder
from linkwise.folders.checking.repairs.repair import Repair

__all__ = ["Repair", "find_repairs"]


def find_repairs(
    faults: Sequence[Fault], pages: Pages, judge: Judge, history: History
) -> list[Repair | None]:
    """Faults bear on each other, so give all of them."""
    files, headings = FileFinder(faults, pages, history), HeadingFinder(pages, history)

    def repair(fault: Fault) -> Repair | None:
        if fault.lacks in (Lack.DEFINITION, Lack.PUBLICATION):
            return None
        if fault.lacks is Lack.LABEL:
            return headings.label(fault.link)
        if fault.lacks is Lack.FRAGMENT:
            return headings.heading(fault.link, fault.id)
        file = files.repair(fault)
        if not file or not file.target or not judge.lost_fragment(fault.link, file.target):
            return file
        heading = headings.heading(fault.link, file.target)
        if not heading or not heading.target or (file.is_certain and not heading.is_certain):
            return file
        is_certain = file.is_certain and heading.is_certain
        return heading._replace(score=file.score * heading.score, is_certain=is_certain)

    return [repair(fault) for fault in faults]
