"""Links put into plain text, which can only give an address in brackets after the words."""

import re
from collections.abc import Iterable, Sequence

from linkwise.folders.linking.link import Destination
from linkwise.folders.linking.styles import Styles
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.sites.addresses import quoted
from linkwise.readers.sites.editing import Change
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.resolution import Leads

ADDRESS = re.compile(r"(?<=\s\()[^\s()]{1,2000}+(?=\))")
_TAKEN = re.compile(rf"{ADDRESS.pattern}|(?<!\S)(?=\S{{0,64}}(?:://|@))\S+")
_LIKE = Reference("page.md", "")


class PlainEdit:
    """The links that go into one text. Its methods do what those of `PageEdit` do."""

    def __init__(self, folder: Folder, styles: Styles, id: str) -> None:
        self._styles, self._id = styles, id
        self.original = self.text = text = folder.source(folder.files[id])
        found = (folder.resolve(id, Reference(url, "")) for url in ADDRESS.findall(text))
        self._links = {(each.id, each.fragment) for each in found if each.leads is Leads.TO_PAGE}
        self._taken = [match.span() for match in _TAKEN.finditer(text)]
        self._anchored: list[Change] = []
        self._listed = ""

    def links_to(self, target: str) -> bool:
        return any(id == target for id, _ in self._links)

    def leads_to(self, to: Destination) -> bool:
        return to[:2] in self._links

    def can_name(self, to: Destination) -> bool:
        return True

    def span_at(self, words: str, start: int) -> Span | None:
        return (start, start + len(words)) if self.text.startswith(words, start) else None

    def is_linked(self, span: Span) -> bool:
        return any(start < span[1] and span[0] < end for start, end in self._taken)

    def link(self, to: Destination, spans: Iterable[Span]) -> Span | None:
        for start, end in spans:
            if not self.is_linked((start, end)):
                self._taken.append((start, end))
                self._anchored.append((end, end, self._bracketed(to)))
                return start, end
        return None

    def list_under(self, to: Destination, title: str, heading: str) -> int | None:
        end = len(self.text.rstrip())
        last_block = self.text[:end].rpartition("\n\n")[2]
        if not self._listed and not last_block.startswith(f"{heading}:\n"):
            self._listed = "\n\n" * bool(end) + f"{heading}:"
        self._listed += f"\n- {title}{self._bracketed(to)}"
        return end

    @property
    def changes(self) -> Sequence[Change]:
        end = len(self.text.rstrip())
        last = "".join(new for start, _, new in self._anchored if start >= end) + self._listed
        return [change for change in self._anchored if change[0] < end] + [(end, end, last)] * bool(
            last
        )

    def _bracketed(self, to: Destination) -> str:
        self._links.add(to[:2])
        address = self._styles.address(self._id, to.id, _LIKE, "") or quoted(to.id)
        return f" ({address}{to.fragment and '#'}{quoted(to.fragment)})"
