"""The page or attachment that a broken link meant: by git's record, or else by the evidence."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from linkwise.folders.checking.faults import Fault, Lack
from linkwise.folders.checking.history import History
from linkwise.folders.checking.pages import Link, Pages
from linkwise.folders.checking.repairs.evidence import Evidence, Gap, Signs
from linkwise.folders.checking.repairs.repair import DELETED, Repair
from linkwise.folders.checking.repairs.weights import WEIGHTS
from linkwise.readers.pages.rst.roles import DOCUMENT
from linkwise.readers.sites import paths
from linkwise.readers.sites.resolution import Leads

_LIKELY = 0.4
_CERTAIN = 0.95
_MOST_PLACES = 20


class FileFinder:
    def __init__(self, faults: Sequence[Fault], pages: Pages, history: History) -> None:
        self._pages, self._history = pages, history
        self._faults = [fault for fault in faults if fault.lacks in (Lack.PAGE, Lack.FILE)]
        self._broken = {(fault.link.page, fault.link.number) for fault in self._faults}
        self._former_place = cache(self._find_former_place)
        self._recorded = cache(lambda link: history.led_to(link.page, link.reference))

    def repair(self, fault: Fault) -> Repair | None:
        link = fault.link
        if fault.meant != fault.id and paths.fold(fault.id) == paths.fold(fault.meant):
            return Repair(fault.meant, 1, "case differs", is_certain=True)
        if heir := self._recorded(link):
            reason = "moved" if self._history.former_ids(heir) else "this page moved"
            return Repair(heir, 1, reason, is_certain=True, is_recorded=True)
        if fault.meant and self._pages.folder.site.has_own_urls:
            return Repair(fault.meant, 1, "served elsewhere", is_certain=True)
        id, exists = self._asked_for(fault)
        guess = Repair(id, 0.99, "this page moved", True) if exists else self._guesses.get(id)
        if heir is None:
            return guess
        return guess._replace(is_certain=False, is_recorded=True) if guess else DELETED

    def _weighed(self) -> Iterator[tuple[Gap, dict[str, Signs]]]:
        """Each file that history does not account for, with its candidates."""
        gaps: dict[str, Gap] = {}
        for fault in self._faults:
            id, exists = ("", True) if self._recorded(fault.link) else self._asked_for(fault)
            if not exists:
                gaps.setdefault(id, Gap(id, fault.lacks is Lack.PAGE)).links.append(fault.link)
        for is_page, ids in ((True, self._pages.published), (False, self._pages.attachments)):
            if alike := [gap for gap in gaps.values() if gap.is_page is is_page]:
                evidence = Evidence(self._pages, ids, alike)
                yield from ((gap, evidence.candidates(gap)) for gap in alike)

    @cached_property
    def _guesses(self) -> dict[str, Repair]:
        found = list(self._weighed())
        weighed = {gap.id: candidates for gap, candidates in found}
        deliberate = {gap.id for gap, _ in found if gap.is_deliberate}
        guesses = {}
        for id, chances in _chances(weighed).items():
            best = max(chances, key=chances.__getitem__, default="")
            if best and chances[best] >= _LIKELY:
                signs = weighed[id][best]
                reason = "moved" if signs["same name"] else "typo" if signs["typo"] else "renamed"
                is_plain = reason == "moved" or (reason == "typo" and id not in deliberate)
                is_certain = (
                    is_plain and chances[best] >= _CERTAIN and not _has_rival(best, weighed[id])
                )
                guesses[id] = Repair(best, chances[best], reason, is_certain)
        return guesses

    def _asked_for(self, fault: Fault) -> tuple[str, bool]:
        """The file, as seen from where the page stood, and whether it is there."""
        if _is_relative(fault.link) and (place := self._former_place(fault.link.page)):
            id, exists = self._from(place, fault.link)
            return id or fault.id, exists
        return fault.id, False

    def _find_former_place(self, page: str) -> str | None:
        """A page that was moved has links that work, together, from some other folder."""
        links = {link.reference.target.partition("#")[0]: link for link in self._pages.links(page)}
        relative = [link for link in links.values() if _is_relative(link)]
        broken = [link for link in relative if (page, link.number) in self._broken]
        votes = Counter(folder for link in broken for folder in self._possible_origins(link))
        name = posixpath.basename(page)
        places = [posixpath.join(folder, name) for folder, _ in votes.most_common(_MOST_PLACES)]
        working = {place: sum(self._from(place, k)[1] for k in relative) for place in places}
        best = max(places, key=working.__getitem__, default=None)
        now = sum(link.found.leads is Leads.TO_PAGE for link in relative if link not in broken)
        if best is None or working[best] < max(2, now + 2, len(relative) / 2):
            return None
        return best

    def _possible_origins(self, link: Link) -> set[str]:
        url = posixpath.normpath(paths.split(link.reference, str)[0])
        steps = [step for step in url.split("/") if step != ".."]
        tail, ups = paths.stem("/".join(steps)), url.count("/") + 1 - len(steps)
        tops = {stem.removesuffix(tail) for stem in self._stems.get(posixpath.basename(tail), ())}
        # A page that is served as a folder needs one more step up.
        depths = {ups, max(ups - 1, 0)} if paths.stem(url) == url else {ups}
        return {folder for top in tops for n in depths for folder in self._below.get((top, n), ())}

    def _from(self, place: str, link: Link) -> tuple[str, bool]:
        listing, url = self._pages.folder.listing, paths.split(link.reference, str)[0]
        path = paths.join(place, url)
        if id := listing.first(paths.candidates(place, url)):
            return id, True
        id = paths.missing_page(place, path, is_folder=url.endswith("/")) or path
        return id, id in self._attachments

    @cached_property
    def _attachments(self) -> set[str]:
        return set(self._pages.attachments)

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        stems = defaultdict(list)
        for stem in map(paths.stem, (*self._pages.published, *self._pages.attachments)):
            stems[posixpath.basename(stem)].append(stem)
        return stems

    @cached_property
    def _below(self) -> dict[tuple[str, int], set[str]]:
        """The folders so many levels below each. One that was emptied stands in as `*`."""
        below = defaultdict(set)
        for folder in {posixpath.dirname(id) for id in self._pages.published}:
            steps = folder.split("/") if folder else []
            for path in (steps, [*steps, "*"], [*steps, "*", "*"]):
                for depth in range(len(path) + 1):
                    top = "".join(f"{step}/" for step in path[:depth])
                    below[top, len(path) - depth].add("/".join(path))
        return below


def _chances(weighed: dict[str, dict[str, Signs]]) -> dict[str, dict[str, float]]:
    """By gap and candidate. What is left of 1 is the chance that the file is simply gone."""
    chances = {}
    for id, candidates in weighed.items():
        odds = {
            candidate: math.exp(sum(WEIGHTS[sign] * value for sign, value in signs.items()))
            for candidate, signs in candidates.items()
        }
        total = 1 + sum(odds.values())
        chances[id] = {candidate: value / total for candidate, value in odds.items()}
    return chances


def _has_rival(best: str, candidates: dict[str, Signs]) -> bool:
    """A namesake that others link to may always have been there, and the real page renamed."""
    rivals = (signs["orphan"] and signs["old words kept"] == 1 for signs in candidates.values())
    return not candidates[best]["orphan"] and any(rivals)


def _is_relative(link: Link) -> bool:
    reference = link.reference
    is_name = reference.is_wikilink and not reference.target.startswith(".")
    is_path = reference.target[:1] not in "/#" and not paths.EXTERNAL.match(reference.target)
    return is_path and not is_name and reference.role in ("", DOCUMENT)
