"""The work since a commit: the pages that it touched, and the links that it broke in others."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from linkwise.errors import InvalidInputError
from linkwise.folders.checking.faults import Fault, Judge
from linkwise.folders.checking.history import History
from linkwise.folders.checking.pages import Pages
from linkwise.folders.git import Repository
from linkwise.readers.formats import PAGES, format_of

_READ_TOO = (".yml", ".yaml", ".toml", ".json", ".js", ".ts", ".mjs", ".mts", ".cjs", ".py", ".inc")


class Change:
    def __init__(self, repository: Repository, ref: str, pages: Pages, history: History) -> None:
        self._repository, self._pages = repository, pages
        self._has_earlier = True
        self._commit = repository.fork_point(ref)
        entries, untracked = repository.changes(self._commit), repository.untracked()
        self.touched = {*untracked, *(entry.after for entry in entries if entry.status != "D")}
        added = {*untracked, *(entry.after for entry in entries if entry.status == "A")}
        moved = history.uncommitted_moves(entries).values()
        self.new_pages = added.intersection(pages.published).difference(moved)

    def caused(self, faults: Sequence[Fault]) -> list[Fault]:
        """Those in the pages that it touched, and those elsewhere that were not there before."""
        elsewhere = [fault for fault in faults if fault.link.page not in self.touched]
        old = self._earlier_faults(elsewhere) if elsewhere else set()
        return [
            fault for fault in faults if (fault.link.page, fault.link.reference.target) not in old
        ]

    def has_broken(self, fault: Fault) -> bool:
        """For one that it caused: whether the link stood before, and so is shown to have worked."""
        page = fault.link.page
        return self._has_earlier and page not in self.touched and page not in self._pages.menus

    def _earlier_faults(self, faults: Sequence[Fault]) -> set[tuple[str, str]]:
        ids = {fault.link.page for fault in faults}
        # A link may point out of the folder.
        asked = [Path(os.path.normpath(self._repository.folder / f.id)) for f in faults]
        asked = [path for path in asked if not path.is_relative_to(self._repository.folder)]
        with tempfile.TemporaryDirectory(prefix="linkwise-") as scratch:
            top = Path(scratch).resolve() / (self._repository.top.name or "top")
            root = self._unpack(top, asked)
            try:
                earlier = Pages(root, self._pages.config)
            except InvalidInputError:  # the change repairs the generator's config
                self._has_earlier = False
                return set()
            judge = Judge(earlier)
            ids &= {*earlier.folder.files, *earlier.menus}
            found = (fault for id in ids for fault in judge.faults(id))
            return {(fault.link.page, fault.link.reference.target) for fault in found}

    def _unpack(self, top: Path, linked: Sequence[Path]) -> Path:
        """The site as it was, and the files that it points to. Attachments are left empty."""
        repository, site = self._repository, self._pages.folder.site
        around = [site.home.folder / name for name in site.markers]
        around += [file for file in site.home.folder.glob("*") if file.suffix in _READ_TOO]
        around += [place.folder for place in (*site.static, *site.templates, *site.trees)]
        around += [*site.project.inclusions, *site.project.scripts]
        around += [Path(os.path.normpath(site.root / id)) for id in self._pages.menus]
        wanted = [repository.folder, *around, *linked]
        wanted = [path for path in wanted if path.is_relative_to(repository.top)]
        files = repository.files(self._commit, list(dict.fromkeys(wanted)))
        files = {
            path: blob for path, blob in files.items() if ".." not in PurePosixPath(path).parts
        }
        included = {path.relative_to(repository.top).as_posix() for path in wanted}
        read = [p for p in files if p in included or format_of(Path(p)) in (*PAGES, *_READ_TOO)]
        contents = dict(zip(read, repository.contents([files[p] for p in read]), strict=True))
        root = top / repository.folder.relative_to(repository.top)
        for folder in (root, top / ".git", *{(top / path).parent for path in files}):
            folder.mkdir(parents=True, exist_ok=True)
        for path in files:
            (top / path).write_bytes(contents.get(path, b""))
        for marker in around:  # such as `.obsidian`, which is seldom committed
            if marker.is_dir() and marker.is_relative_to(repository.top):
                (top / marker.relative_to(repository.top)).mkdir(parents=True, exist_ok=True)
        return root
