"""Change some characters of a page's file, and no other byte."""

import io
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from linkwise.errors import InvalidInputError
from linkwise.readers.decoding import detect_encoding
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.saving import CHANGED, save

Change = tuple[int, int, str]
"""A span of `Folder.source`, and what takes its place."""

_LINE_END = re.compile(r"\r\n?|\n")
_OPENING = 2000
_COMMENT = re.compile(
    r"<!--.*?-->|\{/\*.*?\*/\}|\{%-? *comment.*?endcomment"
    r"|(?m:^(?:\.\.|%|\[//\]:) [^\n]*+(?:\n +[^\n]++)*)",
    re.DOTALL,
)
_GENERATED = r"@generated|auto-?generated|automatically generated|generated (?:by|from|with|file)"
_HANDS_OFF = r"(?:do not|don't|never) (?:\w+ly )?(?:edit|modify|change)"
_OF_A_PART = re.compile(r"\b(?:section|toc|table|list|below|begin|start|end)\b", re.IGNORECASE)


class FileEdit(NamedTuple):
    """A file's bytes before and after a change that is yet to be written."""

    path: Path
    before: bytes
    after: bytes

    def write(self) -> None:
        save(*self)


def why_not_to_edit(folder: Folder, id: str) -> str | None:
    """An edit that suits the page could be lost, or be wrong where else the file is shown."""
    path = folder.files[id]
    if path in folder.symbolic:
        return "the file is a symbolic link, so its text stands in two places"
    real = path.resolve()
    twins = (link for link, end in folder.symbolic.items() if real.is_relative_to(end))
    if path.stat().st_nlink > 1 or any(
        link.parent != path.parent or link.is_dir() for link in twins
    ):
        return "the file is also linked from another place, so its text stands in two"
    if folder.site.project.is_included(id):
        return "the file is shown within another page, from where a link would lead astray"
    return "the file says that it is generated" if _is_generated(folder.source(path)) else None


def _is_generated(source: str) -> bool:
    """By a comment at its top, or by a line there that also forbids edits."""
    opening = source[:_OPENING]
    front = re.match(r"(?s)(---|\+\+\+)\n.*?\n\1|", opening)
    comments = _COMMENT.findall(opening) + re.findall(
        r"(?m)^ *#.*|^\w*generated: true", front[0] if front else ""
    )
    said = (each for each in comments if not _OF_A_PART.search(each))
    return any(
        re.search(f"(?i){_GENERATED}|{_HANDS_OFF}|generated: true", each) for each in said
    ) or any(
        "generated" in line and re.search(_HANDS_OFF, line) and not _OF_A_PART.search(line)
        for line in opening.lower().split("\n")[:15]
    )


def plan_edit(folder: Folder, path: Path, source: str, changes: Iterable[Change]) -> FileEdit:
    """The changes must not overlap. Raises `InvalidInputError` or `OSError`."""
    file = path.resolve()
    if not file.is_relative_to(folder.root.resolve()):
        raise InvalidInputError("the file is linked from outside the folder")
    before = file.read_bytes()
    encoding = folder.encoding or detect_encoding(io.BytesIO(before))
    try:
        saved = before.decode(encoding)
        if saved.encode(encoding) != before:
            raise InvalidInputError(f"other bytes would change in saving it as {encoding}")
        return FileEdit(file, before, _as_saved(saved, source, changes).encode(encoding))
    except UnicodeError:
        raise InvalidInputError(f"the new text cannot be saved as {encoding}") from None


def with_changes(source: str, changes: Iterable[Change]) -> str:
    parts, done = list[str](), 0
    for start, end, new in sorted(changes):
        parts += source[done:start], new
        done = end
    return "".join(parts) + source[done:]


def with_plain_line_ends(saved: str) -> str:
    return _LINE_END.sub("\n", saved)


def in_saved(saved: str, changes: Iterable[Change]) -> Iterator[Change]:
    """Changes of a text with plain line ends, as changes of the text that has its own."""
    pairs = [match.start() - before for before, match in enumerate(re.finditer("\r\n", saved))]
    for first, last, new in sorted(changes):
        start, end = (position + bisect_left(pairs, position) for position in (first, last))
        line_end = _LINE_END.search(saved, start) or _LINE_END.search(saved)
        yield start, end, new.replace("\n", line_end[0] if line_end else "\n")


def _as_saved(saved: str, source: str, changes: Iterable[Change]) -> str:
    mark = "\ufeff" if saved.startswith("\ufeff") else ""
    saved = saved.removeprefix(mark)
    if with_plain_line_ends(saved).replace("\0", " ") != source:
        raise InvalidInputError(CHANGED)
    return mark + with_changes(saved, in_saved(saved, changes))
