"""The heading or label that a broken fragment meant."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import pairwise

from linkwise.errors import InvalidInputError
from linkwise.folders.checking.history import History
from linkwise.folders.checking.pages import Link, Pages
from linkwise.folders.checking.repairs.likeness import bare, is_typo, letters_shared, words
from linkwise.folders.checking.repairs.repair import DELETED, Repair
from linkwise.readers.pages.page import Page
from linkwise.records import Section

_LIKELY = 0.45
_NEAR_ENOUGH = 0.6
_ALREADY_CITED = 0.85
_CLEAR_LEAD, _SLIGHT_LEAD = 0.05, 0.01
_SAME_BODY = 0.5
_SHORTEST_BODY = 5
_MOST_HOLDERS = 20
_REPEAT = re.compile(r"[-_]\d{1,2}$")


class HeadingFinder:
    def __init__(self, pages: Pages, history: History) -> None:
        self._pages = pages
        self._recorded = cache(self._find_recorded)
        self._versions = cache(lambda id: list(history.versions(id)))
        self._labels = cache(pages.folder.labels)
        self._parse = cache(pages.folder.parse)

    def heading(self, link: Link, id: str) -> Repair | None:
        fragment = link.found.fragment
        recorded = self._recorded(id, fragment)
        if recorded and recorded.target:
            return recorded
        guess = self._misspelt(id, fragment) or self._best_guess(link, id)
        return (
            guess._replace(is_certain=False, is_recorded=True)
            if guess and recorded
            else guess or recorded
        )

    def label(self, link: Link) -> Repair | None:
        written, role = link.reference.target.lower(), link.reference.role
        labels = self._labels(role)
        scores = {name: _likeness(written, name) for name in labels}
        if not (best := _leader(scores)):
            return None
        is_slip = [name for name in labels if _is_slip(written, name)] == [best]
        reason = "typo" if is_slip else "renamed"
        return Repair(
            labels[best], 0.98 if is_slip else scores[best], reason, is_slip, fragment=best
        )

    def _misspelt(self, id: str, fragment: str) -> Repair | None:
        ids = self._pages.fragments(id)
        near = [each for each in ids if bare(each) == bare(fragment)]
        near = near or [each for each in ids if _is_slip(fragment, each)]
        return (
            self._to(id, near[0], 0.98, "typo")._replace(is_certain=True)
            if len(near) == 1
            else None
        )

    def _best_guess(self, link: Link, id: str) -> Repair | None:
        fragment, text = link.found.fragment, link.reference.text
        scores = {each: _likeness(fragment, each) for each in sorted(self._pages.fragments(id))}
        for section in self._sections(id):
            if bare(section.title) == bare(text) or section.id == _REPEAT.sub("", fragment):
                scores[section.id] = max(scores[section.id], 0.8)
        for each in self._cited.get(id, set()) & scores.keys():  # and so is no new name
            scores[each] *= _ALREADY_CITED
        best = _leader(scores, lead=_SLIGHT_LEAD)
        here = self._to(id, best, min(scores[best], 0.9), "heading renamed") if best else None
        holders = [each for each in self._holders.get(fragment, ()) if each != id]
        near = {link.page, *(each.found.id for each in self._pages.links(id))}
        holders = [each for each in holders if each in near] or holders
        if len(holders) != 1:
            return here
        # A plain name such as "examples" may be in one other page by chance.
        score = 0.3 + 0.2 * (holders[0] in near) + 0.15 * min(len(words(fragment)), 3)
        if score < _LIKELY + _CLEAR_LEAD or (here and here.score >= min(score, _NEAR_ENOUGH)):
            return here
        return self._to(holders[0], fragment, min(score, 0.9), "section moved")

    def _find_recorded(self, id: str, fragment: str) -> Repair | None:
        clues = words(_REPEAT.sub("", fragment))
        for source in self._versions(id):
            folded = source.casefold()
            if sum(clue in folded for clue in clues) * 2 >= len(clues):
                with suppress(InvalidInputError):
                    earlier = self._parse(id, source)
                    if fragment in earlier.fragment_ids or fragment in (
                        s.id for s in earlier.sections
                    ):
                        return self._heir(id, earlier, fragment) or DELETED
        return None

    def _heir(self, id: str, earlier: Page, fragment: str) -> Repair | None:
        """The section that has the text of a former one, or else its place."""
        ids = [section.id for section in earlier.sections]
        if fragment not in ids or not (now := self._pages.page(id)):
            return None
        number = ids.index(fragment)
        body = list(_bodies(earlier))[number]
        found = [(id, "heading renamed")]
        found += [
            (each, "section moved") for each in self._holders.get(fragment, [])[:_MOST_HOLDERS]
        ]
        for page_id, reason in found if len(body) >= _SHORTEST_BODY else ():
            page = self._pages.page(page_id) or now
            shares = {
                section.id: len(body & other) / len(body | other)
                for section, other in zip(page.sections, _bodies(page), strict=True)
                if page_id != id or section.id not in ids
            }
            if (best := _leader(shares)) and shares[best] >= _SAME_BODY:
                return self._to(page_id, best, 1, reason)._replace(
                    is_certain=True, is_recorded=True
                )
        new_ids = [section.id for section in now.sections]
        for _, first, end, new_first, new_end in SequenceMatcher(None, ids, new_ids).get_opcodes():
            if first <= number < end and end - first == new_end - new_first:
                heir = now.sections[new_first + number - first]
                other = list(_bodies(now))[new_first + number - first]
                if heir.level == earlier.sections[number].level:
                    repair = self._to(id, heir.id, 1 if body == other else 0.7, "heading renamed")
                    return repair._replace(is_certain=body == other, is_recorded=True)
        return None

    def _to(self, id: str, fragment: str, score: float, reason: str) -> Repair:
        title = next((s.title for s in self._sections(id) if s.id == fragment), "")
        return Repair(id, score, reason, fragment=fragment, heading=title)

    def _sections(self, id: str) -> list[Section]:
        return page.sections if (page := self._pages.page(id)) else []

    @cached_property
    def _cited(self) -> dict[str, set[str]]:
        cited = defaultdict(set)
        for id in self._pages.published:
            for link in self._pages.links(id):
                cited[link.found.id].add(link.found.fragment)
        return cited

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for id in self._pages.published:
            for fragment in self._pages.fragments(id):
                holders[fragment].append(id)
        return holders


def _bodies(page: Page) -> Iterator[set[tuple[str, str]]]:
    """Each section's pairs of words."""
    ends = [*(section.start for section in page.sections[1:]), len(page.text)]
    for section, end in zip(page.sections, ends, strict=False):
        body = ["", *page.text[section.start + len(section.title) : end].split()]
        yield set(pairwise(body))


def _is_slip(written: str, meant: str) -> bool:
    return bare(written) == bare(meant) or is_typo(written.casefold(), meant.casefold())


def _likeness(written: str, other: str) -> float:
    one, two = words(written), words(other)
    shared = len(one & two)
    by_words = (shared / len(one | two) + shared / min(len(one), len(two))) / 2 if shared else 0
    old, new = bare(written), bare(other)
    by_growth = 0.5 + 0.4 * len(old) / len(new) if len(old) > 2 and old in new else 0
    return max(letters_shared(old, new), by_words, by_growth)


def _leader(scores: dict[str, float], lead: float = _CLEAR_LEAD) -> str | None:
    ranked = sorted(scores, key=lambda name: -scores[name])[:2]
    best, second = [*(scores[name] for name in ranked), 0, 0][:2]
    return ranked[0] if best >= max(_LIKELY, second + lead) else None
