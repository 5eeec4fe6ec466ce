"""The HTML that Sphinx has built."""

import re
from pathlib import Path

from linkwise.readers.sites.listing import BUILD_OUTPUT
from linkwise.readers.sites.site import Site
from linkwise.records import Metadata

GENERATED = re.compile(
    r"(?:genindex(?:-\w+)?|search|\w+-modindex)(?:\.html|/index\.html|/)?"
    r"|_(?:sources|static|modules|downloads|images)/.*"
)


class SphinxHtml(Site):
    label = "Sphinx (built)"
    markers = ("searchindex.js", "objects.inv")

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return super().is_at(folder) and (folder / "_static").is_dir()

    def left_out(self, id: str, metadata: Metadata) -> str | None:
        return BUILD_OUTPUT if self.generates(self.content.path(id) or "") else None

    def generates(self, url: str) -> bool:
        return bool(GENERATED.fullmatch(url))
