"""Which notes Dendron publishes."""

import posixpath
from collections.abc import Callable
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from linkwise.readers.pages.front_matter import listed
from linkwise.readers.sites.config import table, text_of
from linkwise.readers.sites.place import Place
from linkwise.readers.sites.publishing.inheritance import front_matter_above
from linkwise.readers.sites.publishing.patterns import rules_in
from linkwise.records import Metadata


class DendronRules:
    def __init__(self, settings: dict[str, Any], place: Callable[[str], Place], root: Path) -> None:
        self._root = root
        publishing = table(settings, "publishing") or table(settings, "site")
        self._published = listed(publishing.get("siteHierarchies")) or ["root"]
        self._hierarchies = table(publishing, "hierarchy") or table(publishing, "config")
        stated = table(settings, "workspace").get("vaults") or settings.get("vaults")
        vaults = map(table, rules_in(stated))
        self._vaults = [(place(text_of(vault, "fsPath")), vault) for vault in vaults]
        self._front_matter = cache(front_matter_above)

    def inherited(self, id: str) -> Metadata:
        """A note that is held back takes those below it along, whatever they say."""
        file = self._root / id
        steps = file.stem.split(".")
        above = (file.with_name(f"{'.'.join(steps[:n])}.md") for n in range(1, len(steps)))
        is_held = any(self._front_matter(note).get("published") is False for note in above)
        return {"published": False} if is_held else {}

    def publishes(self, id: str, metadata: Metadata) -> bool:
        name = PurePosixPath(id).stem
        holding = [(path, vault) for place, vault in self._vaults if (path := place.path(id))]
        vault = min(holding, key=lambda each: len(each[0]))[1] if holding else {}
        is_listed = any(
            top == "root" or f"{name}.".startswith(f"{top}.") for top in self._published
        )
        if not is_listed or vault.get("visibility") == "private":
            return False
        if (metadata | self.inherited(id)).get("published") is False:
            return False
        hierarchy = table(self._hierarchies, "root") | table(self._hierarchies, name.split(".")[0])
        by_default = hierarchy.get("publishByDefault", True)
        if isinstance(by_default, dict):
            vault_name = text_of(vault, "name") or posixpath.basename(text_of(vault, "fsPath"))
            by_default = by_default.get(vault_name)
        return bool(by_default) or metadata.get("published") is True
