"""The signs that a file is the one that some broken links asked for."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from linkwise.folders.checking.pages import Link, Pages
from linkwise.folders.checking.repairs import likeness
from linkwise.folders.checking.repairs.likeness import Vocabulary, bare, words
from linkwise.readers.sites import paths
from linkwise.readers.sites.resolution import Leads

_BY_SPELLING = 5
_BY_WORDS = 12
_MOST_NAMESAKES = 50
_COMMONEST_CLUE = 200
_MOST_TEXTS = 8
_OPENING = 400

Signs = dict[str, float]


class Name(NamedTuple):
    """A file's folder and its own name, which are compared apart."""

    folder: str
    own: str
    """Without a page's extension. An index page has its folder's name."""

    @classmethod
    def of(cls, id: str) -> "Name":
        path = paths.as_folder(id).rstrip("/") if paths.stem(id) != id else id
        return cls(*posixpath.split(path or paths.stem(id)))


@dataclass
class Gap:
    """A file that is not there, and the links that ask for it."""

    id: str
    is_page: bool
    links: list[Link] = field(default_factory=list)

    @cached_property
    def name(self) -> Name:
        return Name.of(self.id)

    @cached_property
    def texts(self) -> list[frozenset[str]]:
        """Other than the name again, which a wikilink shows by default."""
        counts = Counter(words(link.reference.text) for link in self.links)
        return [text for text, _ in counts.most_common(_MOST_TEXTS) if text]

    @cached_property
    def sources(self) -> set[str]:
        return {link.page for link in self.links}

    @cached_property
    def fragments(self) -> set[str]:
        return {link.found.fragment for link in self.links} - {""}

    @cached_property
    def is_deliberate(self) -> bool:
        """A name that was written twice is no slip: `rcat` may be gone, and `cat` another page."""
        texts = (link.reference.text for link in self.links if not link.reference.is_wikilink)
        return len(self.sources) > 1 or bare(self.name.own) in map(bare, texts)

    @cached_property
    def is_note(self) -> bool:
        return all(link.reference.is_wikilink for link in self.links)


class Evidence:
    def __init__(self, pages: Pages, ids: Sequence[str], gaps: Sequence[Gap]) -> None:
        """`ids` are the files that could fill the gaps: pages, or attachments."""
        self._pages, self._ids = pages, ids
        self._names = {id: Name.of(id) for id in ids}
        self._spellings = [bare(name.own) for name in self._names.values()]
        self._namesakes: dict[str, list[str]] = defaultdict(list)
        self._by_clue: dict[str, list[str]] = defaultdict(list)
        self._titles = {id: words(pages.title(id)) for id in ids}
        labels = {id: words(name.own) | self._titles[id] for id, name in self._names.items()}
        for id, spelling in zip(ids, self._spellings, strict=True):
            self._namesakes[spelling].append(id)
            for clue in (*labels[id], *(f"#{fragment}" for fragment in pages.fragments(id))):
                self._by_clue[clue].append(id)
        self._vocabulary = Vocabulary(labels.values())
        self._linked = {
            link.found.id
            for page in pages.published
            for link in pages.links(page)
            if link.found.id != page and link.found.leads is not Leads.NOWHERE
        }
        self._orphans = [id for id in ids if id not in self._linked]
        self._moves = Counter(
            move
            for gap in gaps
            for move in {(gap.name.folder, self._names[id].folder) for id in self._same(gap)}
        )

    def candidates(self, gap: Gap) -> dict[str, Signs]:
        spelt = process.extract(
            bare(gap.name.own),
            self._spellings,
            scorer=Indel.normalized_similarity,
            limit=_BY_SPELLING,
            score_cutoff=0.6,
        )
        ids = [*self._same(gap), *(self._ids[index] for *_, index in spelt), *self._by_words(gap)]
        if len(self._orphans) <= _BY_WORDS:
            ids += self._orphans
        suffix = "" if gap.is_page else paths.suffix(gap.id)
        return {id: self._signs(gap, id) for id in ids if id.lower().endswith(suffix)}

    def _same(self, gap: Gap) -> list[str]:
        ids = self._namesakes.get(bare(gap.name.own), [])
        if len(ids) > _MOST_NAMESAKES:
            ids = sorted(ids, key=lambda id: -_nearness(gap.name, self._names[id]))
        return ids[:_MOST_NAMESAKES]

    def _by_words(self, gap: Gap) -> Iterable[str]:
        clues = words(gap.name.own).union(*gap.texts, (f"#{each}" for each in gap.fragments))
        votes: dict[str, float] = defaultdict(float)
        for clue in sorted(clues):
            holders = self._by_clue.get(clue, [])
            for id in holders if len(holders) <= _COMMONEST_CLUE else ():
                votes[id] += (1 if id in self._linked else 3) / math.sqrt(len(holders))
        return sorted(votes, key=lambda id: -votes[id])[:_BY_WORDS]

    def _signs(self, gap: Gap, id: str) -> Signs:
        old, new, vocabulary = gap.name, self._names[id], self._vocabulary
        name, title = words(old.own), self._titles[id]
        is_same, is_orphan = bare(old.own) == bare(new.own), id not in self._linked
        is_near = old.folder == new.folder or (gap.is_note and not old.folder)
        is_typo = is_near and likeness.is_typo(old.own.casefold(), new.own.casefold())
        held = len(gap.fragments & self._pages.fragments(id)) if gap.fragments else 0
        by_name = vocabulary.overlap(name, title)
        by_text = max((vocabulary.overlap(text, title) for text in gap.texts), default=0)
        opening = self._opening(id)
        return {
            "any": 1,
            "note": gap.is_note,
            "same name": is_same,
            "only one so named": is_same and len(self._namesakes[bare(old.own)]) == 1,
            "typo": is_typo,
            "letters": likeness.letters_shared(bare(old.own), bare(new.own)),
            "other numbers": likeness.numbers_differ(old.own, new.own),
            "old words kept": vocabulary.share(name, words(new.own)),
            "title is the name": by_name,
            "title has the name": vocabulary.share(name, title),
            "title is the text": by_text,
            "title fits its own name": 0 if is_same else vocabulary.overlap(words(new.own), title),
            "opening": max(vocabulary.share(text, opening) for text in (name, *gap.texts)),
            "same folder": is_near,
            "near folder": _nearness(old, new),
            "moved together": is_same and min(self._moves[old.folder, new.folder] - 1, 3) / 3,
            "has fragments": min(held, 2),
            "lacks fragments": bool(gap.fragments) and not held,
            "orphan": is_orphan,
            "rare orphan": is_orphan and 1 - len(self._orphans) / len(self._ids),
            "links back": any(link.found.id in gap.sources for link in self._pages.links(id)),
            "is a source": id in gap.sources,
        }

    def _opening(self, id: str) -> frozenset[str]:
        page = self._pages.page(id)
        return words(f"{page.title} {page.text[:_OPENING]}" if page else "")


def _nearness(old: Name, new: Name) -> float:
    one, other = (set(name.folder.split("/")) - {"", ".."} for name in (old, new))
    return len(one & other) / len(one | other) if one or other else 1
