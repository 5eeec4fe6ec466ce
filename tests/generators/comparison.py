"""The links and heading ids that Linkwise reads from a site's sources, beside the built HTML's."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

import turbohtml

from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.resolution import Leads

_CONTENT = "main, [role=main]"
# What Sphinx writes itself: the lower levels of a toctree, signatures, and lists of contents.
_MADE = ".toctree-l2, .sig, dl.field-list, nav.contents, table.autosummary, .headerlink"
_REFRESH = re.compile(r"""http-equiv=["']?refresh[^>]*url=([^"'>\s]+)""", re.IGNORECASE)

Item = tuple[str, str]


@dataclass
class Agreement:
    built: set[Item] = field(default_factory=set)
    read: set[Item] = field(default_factory=set)

    @property
    def found(self) -> float:
        return len(self.built & self.read) / max(len(self.built), 1)

    @property
    def right(self) -> float:
        return len(self.built & self.read) / max(len(self.read), 1)


@dataclass
class Comparison:
    pages: int = 0
    links: Agreement = field(default_factory=Agreement)
    """Each as its page, and the target page with the fragment."""
    headings: Agreement = field(default_factory=Agreement)
    unbuilt: list[str] = field(default_factory=list)
    """The pages that are not where Linkwise expects them."""
    unread: list[str] = field(default_factory=list)
    """The built pages that Linkwise takes for no source's."""


class _BuiltSite:
    def __init__(self, folder: Folder, root: Path) -> None:
        self._root = root
        self.base = urljoin("https://site.invalid/", folder.site.base_url or "/")
        listing = folder.listing
        served = (id for id in folder.files if id in listing.urls and id not in listing.left_out)
        self.files = {id: self._file(listing.urls[id]) for id in served}
        self.ids = {file: id for id, file in self.files.items() if file}

    def target(self, url: str, redirects: int = 5) -> str | None:
        """As a browser would arrive there."""
        parts, base = urlsplit(url), urlsplit(self.base)
        if parts.hostname != base.hostname or not (parts.path + "/").startswith(base.path):
            return None
        file = self._file(unquote(parts.path[len(base.path) :]))
        fragment = f"#{unquote(parts.fragment)}" if parts.fragment else ""
        if file in self.ids:
            return self.ids[file] + fragment
        if file and redirects and (moved := _REFRESH.search(file.read_text())):
            here = self.base + file.relative_to(self._root).as_posix()
            return self.target(
                urljoin(here, moved[1] + fragment * ("#" not in moved[1])), redirects - 1
            )
        return None

    def _file(self, url: str) -> Path | None:
        files = (self._root / name for name in (url, f"{url or '.'}/index.html", f"{url}.html"))
        return next((f for f in files if f.suffix == ".html" and f.is_file()), None)


def compare(folder: Folder, built: Path) -> Comparison:
    site, result = _BuiltSite(folder, built), Comparison()
    for id, file in site.files.items():
        content = file and turbohtml.parse(file.read_text()).select_one(_CONTENT)
        if not content:
            result.unbuilt += [id] * (not id.endswith((".txt", ".html")))
            continue
        result.pages += 1
        source = folder.source(folder.files[id])
        page = folder.parse(id, source)
        for reference in page.references:
            leads, target, fragment = folder.resolve(id, reference, page.base)
            if leads in (Leads.TO_PAGE, Leads.BY_ALIAS) and target != id:
                result.links.read.add((id, target + f"#{fragment}" * bool(fragment)))
        # Docstrings are not among the sources, so their links count neither way.
        unsure = set()
        for link in content.select("a[href]"):
            url = urljoin(site.base + quote(folder.listing.urls[id]), link.attr("href"))
            if (target := site.target(url)) and target.partition("#")[0] != id:
                is_made = link.closest(_MADE) or (".. auto" in source and link.closest("dl.py"))
                is_made = is_made or ("#" in target and link.closest(".toctree-wrapper"))
                (unsure if is_made else result.links.built).add((id, target))
        result.links.read -= unsure - result.links.built
        sections = {section.id for section in page.sections}
        for number, heading in enumerate(content.select("h1, h2, h3, h4, h5, h6")):
            name = heading.attr("id") or (
                heading.parent.tag == "section" and heading.parent.attr("id")
            )
            if name and "hahahugoshortcode" in name:  # Hugo's placeholder, new at every build
                title = " ".join(heading.text.split())
                sections -= {s.id for s in page.sections if s.title == title}
            elif not heading.text.strip("¶ "):  # its words are for a hook to write
                continue
            elif name and not (".. auto" in source and heading.closest("dl.py")):
                # Sphinx gives a heading its labels as further ids, and any of them leads there.
                others = heading.parent.select(":scope > span[id]") * (not heading.attr("id"))
                name = next((s.attr("id") for s in others if s.attr("id") in sections), name)
                result.headings.built.add((id, name))
                if number == 0 and name in page.fragment_ids:  # the title is no section
                    sections.add(name)
        result.headings.read |= {(id, name) for name in sections if name}
    for file in sorted(set(built.rglob("*.html")) - site.ids.keys()):
        url, text = file.relative_to(built).as_posix(), file.read_text()
        is_made = folder.site.generates(url) or folder.site.generates(
            url.removesuffix("index.html")
        )
        if not (is_made or _REFRESH.search(text) or url == "404.html" or "<main></main>" in text):
            result.unread.append(url)
    return result
