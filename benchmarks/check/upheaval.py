"""A copy of a real site in which pages were moved, renamed and deleted, and links mistyped."""

import posixpath
import re
import shutil
import string
import subprocess
from collections import defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

from linkwise.folders.checking.config import Config
from linkwise.folders.checking.faults import Judge
from linkwise.folders.checking.pages import Link, Pages
from linkwise.readers.sites.paths import is_index
from linkwise.readers.sites.resolution import Leads

MOVED, RENAMED, BOTH, SCRAMBLED = "Moved", "Renamed", "Moved and renamed", "Moved to a random name"
DELETED, CARRIED = "Deleted", "In a page that moved"
MISTYPED, HEADING = "Mistyped", "Heading renamed"
KINDS = (MOVED, RENAMED, BOTH, SCRAMBLED, CARRIED, MISTYPED, HEADING, DELETED)

_SHARE = 0.15
_ADDED = ("guide", "overview", "intro", "notes", "reference", "using", "about", "new", "v2")
_NEW_FOLDERS = ("topics", "archive", "learn/basics", "how-to")


class Truth(NamedTuple):
    kind: str
    target: str | None
    fragment: str | None = None


class Upheaval:
    def __init__(self, site: Path, root: Path, seed: int, *, with_git: bool) -> None:
        """With git, the changes are committed, and each page that moves is also edited."""
        self._root, self._random = root, Random(seed)
        shutil.copytree(site, root, ignore=shutil.ignore_patterns(".git"))
        if with_git:
            self._commit()
        self._pages = pages = Pages(root, Config())
        judge = Judge(pages)
        links = [k for id in pages.checked for k in pages.links(id) if not judge.fault(k)]
        links = [k for k in links if k.found.leads is Leads.TO_PAGE]
        self._fates: dict[str, Truth] = {}
        self._edits: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
        self._headings: dict[tuple[str, str], int] = {}
        self._mistyped: set[tuple[str, str]] = set()
        self._choose(links)
        self._carry_out()
        if with_git:
            self._commit()
        self.after = Pages(root, Config())
        self.truths = {
            (page, link.number): self._truth(link)
            for link in links
            if (page := self._new_id(link.page))
        }
        """Of each link that worked, by its page's new id and its number."""

    def _choose(self, links: list[Link]) -> None:
        random, outward = self._random, [k for k in links if k.found.id != k.page]
        targets = sorted({k.found.id for k in outward if not is_index(k.found.id)})
        for id in random.sample(targets, max(round(len(targets) * _SHARE), 1)):
            kind = random.choice((MOVED, MOVED, RENAMED, RENAMED, BOTH, SCRAMBLED, DELETED))
            new = None if kind == DELETED else self._new_path(id, kind)
            taken = {*self._pages.folder.files, *(fate.target for fate in self._fates.values())}
            if new is None or new not in taken:
                self._fates[id] = Truth(kind, new)
        calm = [k for k in outward if not self._fates.keys() & {k.page, k.found.id}]
        for link in random.sample(calm, min(len(self._fates) // 3 + 1, len(calm))):
            self._mistype(link)
        cited = sorted({(k.found.id, k.found.fragment) for k in links if k.found.fragment})
        for id, fragment in random.sample(cited, min(len(self._fates), len(cited) // 5)):
            self._rename_heading(id, fragment)

    def _new_path(self, id: str, kind: str) -> str:
        random, site = self._random, self._pages.folder.site
        folder, name = posixpath.split(id)
        name, suffix = posixpath.splitext(name)
        if kind != RENAMED:
            own = [each for each in self._pages.published if site.content.path(each)]
            folders = sorted({posixpath.dirname(each) for each in own} - {folder})
            new = posixpath.join(folder, random.choice(_NEW_FOLDERS))
            folder = random.choice(folders) if folders and random.random() < 0.6 else new
        if kind == SCRAMBLED:
            name = "".join(random.choices(string.ascii_lowercase, k=8))
        elif kind != MOVED:
            by_title = "-".join(re.findall(r"\w+", self._pages.title(id).lower()))
            uses_title = by_title not in ("", name.lower()) and random.random() < 0.4
            name = by_title[:80] if uses_title else "-".join(self._reworded(name))
        return posixpath.join(folder, name + suffix)

    def _reworded(self, name: str) -> list[str]:
        """With a word added, dropped or replaced."""
        random, words = self._random, re.findall(r"[^\W_]+", name)
        how = random.choice(("add", "drop", "replace")) if len(words) > 1 else "add"
        if how != "add":
            words.pop(random.randrange(len(words)))
        if how != "drop":
            words.insert(random.choice((0, len(words))), random.choice(_ADDED))
        return words

    def _mistype(self, link: Link) -> None:
        random, written = self._random, link.reference.target
        source, source_map = self._pages.source(link.page), self._pages.map(link.page)
        span = source_map and source_map.references[link.number]
        start = source.rfind(written, *span) if span else -1
        name = posixpath.splitext(posixpath.basename(link.found.id))[0]
        at = written.partition("#")[0].rfind(name)
        if start < 0 or at < 0 or len(name) < 4 or (link.page, written) in self._mistyped:
            return
        i, letter = random.randrange(len(name) - 1), random.choice(string.ascii_lowercase)
        slips = [name[:i] + rest for rest in (name[i + 1 :], letter + name[i:])]
        slips += [name[:i] + name[i + 1] + name[i] + name[i + 2 :]]
        new = written[:at] + random.choice(slips) + written[at + len(name) :]
        if not link.reference.is_wikilink and written[0] != "/" and random.random() < 0.3:
            new = written.partition("/")[2] if "/" in written[:at] else f"pages/{written}"
        self._edits[link.page].append((start, start + len(written), new))
        self._mistyped.add((link.page, written))

    def _rename_heading(self, id: str, fragment: str) -> None:
        page, source = self._pages.page(id), self._pages.source(id)
        for number, section in enumerate(page.sections if page else ()):
            if section.id == fragment and id not in self._fates:
                found = list(re.finditer(rf"(?m)^#+ +({re.escape(section.title)}) *$", source))
                if len(found) == 1:
                    new = " ".join(self._reworded(section.title))
                    self._edits[id].append((*found[0].span(1), new))
                    self._headings[id, fragment] = number

    def _carry_out(self) -> None:
        for id in {*self._edits, *self._fates}:
            source, path = self._pages.source(id), self._pages.folder.files[id]
            for start, end, new in sorted(self._edits[id], reverse=True):
                source = source[:start] + new + source[end:]
            path.unlink()
            if new_id := self._new_id(id):
                (self._root / new_id).parent.mkdir(parents=True, exist_ok=True)
                (self._root / new_id).write_text(source + "\n\nRevised.\n" * (id != new_id))

    def _new_id(self, id: str) -> str | None:
        return self._fates[id].target if id in self._fates else id

    def _truth(self, link: Link) -> Truth:
        id, number = link.found.id, self._headings.get((link.found.id, link.found.fragment))
        if id in self._fates:
            return self._fates[id]
        if number is not None and (page := self.after.page(id)):
            return Truth(HEADING, id, page.sections[number].id)
        return Truth(CARRIED if link.page in self._fates else MISTYPED, id)

    def _commit(self) -> None:
        author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        for step in (["init"], ["add", "-Af"], ["commit", "-m", "Reorganise"]):
            subprocess.run(["git", *author, *step], cwd=self._root, check=True, capture_output=True)
