"""Questions to git about a folder. Paths are relative to it, and nothing is written."""

import os
import subprocess
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from linkwise.errors import InvalidInputError

_MOST_COMMITS = 1000
_AS_ENTRIES = ("--raw", "-z", "--no-abbrev", "--relative", "-M", "-l5000", "--no-ext-diff")
_REGULAR_FILE = "100"
_FETCH_MORE = "A shallow clone may lack it: fetch it, as with `fetch-depth: 0` on GitHub"


class GitError(InvalidInputError):
    pass


class Entry(NamedTuple):
    """What a commit did to a file."""

    status: str
    """`A`dded, `D`eleted, `M`odified or `R`enamed."""
    before: str
    after: str
    blob: str
    """Its content before."""


class Repository:
    def __init__(self, folder: Path) -> None:
        """Raises `GitError` outside a repository."""
        self.folder = folder = folder.resolve()
        # A hook gets some of these as relative paths, which hold only where it was started.
        local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
        self._environment = {name: v for name, v in os.environ.items() if name not in local}
        self._environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
        self.top = Path(os.fsdecode(self._run("rev-parse", "--show-toplevel")).rstrip("\n"))
        if folder != self.top and self.would_ignore([f"../{folder.name}/"]):
            raise GitError("git ignores this folder")

    @classmethod
    def around(cls, folder: Path) -> Self | None:
        try:
            return cls(folder)
        except GitError:
            return None

    def ignored(self) -> list[str]:
        """Those on disk. A folder ends in a slash."""
        return self._paths("ls-files", "-z", "-oi", "--exclude-standard", "--directory")

    def would_ignore(self, paths: Iterable[str]) -> set[str]:
        asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
        return set(_fields(self._run("check-ignore", "-z", "--stdin", given=asked, worst=128)))

    def untracked(self) -> list[str]:
        return self._paths("ls-files", "-z", "-o", "--exclude-standard")

    def changes(self, commit: str) -> list[Entry]:
        """From a commit to the files on disk, without the untracked ones."""
        return list(_entries(self._paths("diff", *_AS_ENTRIES, commit, "--", ".")))

    def log(self) -> list[Entry]:
        """The newest first."""
        options = (f"-{_MOST_COMMITS}", "--format=", "--topo-order", "--no-show-signature")
        return list(_entries(self._paths("log", *options, *_AS_ENTRIES, "--", ".")))

    def fork_point(self, ref: str) -> str:
        """The commit at which the work in hand left `ref`."""
        asked = ("rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")
        if commit := self._run(*asked, worst=128).decode().strip():
            return self._run("merge-base", commit, "HEAD", worst=128).decode().strip() or commit
        if ref == "HEAD":  # before the first commit
            return self._run("hash-object", "-t", "tree", "--stdin").decode().strip()
        raise GitError(f"--changed-since: git knows no commit {ref!r}. {_FETCH_MORE}")

    def files(self, commit: str, paths: Sequence[Path]) -> dict[str, str]:
        """From the path in the repository of each file below some paths, to its blob."""
        within = [path.relative_to(self.top).as_posix() for path in paths]
        lines = self._paths("ls-tree", "-r", "-z", "--full-tree", commit, "--", *within)
        rows = (line.partition("\t") for line in lines)
        return {path: facts.split()[2] for facts, _, path in rows if facts[:3] == _REGULAR_FILE}

    def contents(self, blobs: Sequence[str]) -> Iterator[bytes]:
        """Empty for one that this clone lacks."""
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        reply, position = self._run("cat-file", "--batch", given=asked, worst=128), 0
        for _ in blobs:
            start = reply.find(b"\n", position) + 1 or len(reply)
            header = reply[position:start].split()
            size = int(header[2]) if len(header) == 3 else -1
            yield reply[start : start + max(size, 0)]
            position = start + size + 1

    def _paths(self, *arguments: str) -> list[str]:
        return _fields(self._run(*arguments))

    def _run(self, *arguments: str, given: bytes = b"", worst: int = 0) -> bytes:
        try:
            done = subprocess.run(
                ["git", "-c", "log.follow=false", *arguments],
                cwd=self.folder,
                env=self._environment,
                input=given,
                capture_output=True,
            )
        except (OSError, ValueError) as error:
            raise GitError(f"git could not be run: {error}") from None
        if not 0 <= done.returncode <= worst:
            raise GitError(f"git: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout


def repository_top(folder: Path) -> Path | None:
    """The repository around a resolved folder, by its `.git`, so that git is not needed."""
    return next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)


def _fields(output: bytes) -> list[str]:
    return unicodedata.normalize("NFC", os.fsdecode(output)).split("\0")[:-1]


def _entries(fields: list[str]) -> Iterator[Entry]:
    rest = iter(fields)
    for facts in rest:
        *_, blob, _, status = facts.split()
        before = next(rest)
        yield Entry(status[0], before, next(rest) if status[0] in "RC" else before, blob)
