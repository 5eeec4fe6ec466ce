"""Which generator a folder's pages are written for."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from linkwise.errors import InvalidInputError
from linkwise.readers.exports.confluence import Confluence
from linkwise.readers.exports.notion.site import Notion
from linkwise.readers.sites.bounds import is_top
from linkwise.readers.sites.config import read_text
from linkwise.readers.sites.generators.docusaurus import Docusaurus
from linkwise.readers.sites.generators.hugo import Hugo
from linkwise.readers.sites.generators.jekyll import Jekyll
from linkwise.readers.sites.generators.mdbook import MdBook
from linkwise.readers.sites.generators.mkdocs import MkDocs
from linkwise.readers.sites.generators.sphinx import Sphinx
from linkwise.readers.sites.generators.sphinx_html import SphinxHtml
from linkwise.readers.sites.generators.starlight import Starlight
from linkwise.readers.sites.generators.vitepress import VitePress
from linkwise.readers.sites.generators.wikis import Dendron, GitHubWiki, Obsidian
from linkwise.readers.sites.names import SiteName
from linkwise.readers.sites.site import Site

# Authors often edit a generator's pages in Obsidian, so the generators come first.
_SITES: dict[str, type[Site]] = {
    SiteName.SPHINX_HTML: SphinxHtml,
    SiteName.MKDOCS: MkDocs,
    SiteName.DOCUSAURUS: Docusaurus,
    SiteName.VITEPRESS: VitePress,
    SiteName.STARLIGHT: Starlight,
    SiteName.MDBOOK: MdBook,
    SiteName.SPHINX: Sphinx,
    SiteName.HUGO: Hugo,
    SiteName.JEKYLL: Jekyll,
    SiteName.DENDRON: Dendron,
    SiteName.GITHUB_WIKI: GitHubWiki,
    SiteName.OBSIDIAN: Obsidian,
    SiteName.CONFLUENCE: Confluence,
    SiteName.NOTION: Notion,
    SiteName.PLAIN: Site,
}
_MOST_LEVELS_UP = 4
_USUAL_HOMES = ("docs", "doc", "website", "site", "book", "source", "docs/source", "doc/source")
_OTHER_GENERATORS = {
    "Eleventy": r"\.?eleventy(?:\.config)?\.[cm]?js",
    "Astro": r"astro\.config\.\w+",
    "Gatsby": r"gatsby-config\.\w+",
    "Next.js": r"next\.config\.\w+",
    "Nuxt": r"nuxt\.config\.\w+",
    "SvelteKit": r"svelte\.config\.\w+",
    "VuePress": r"\.vuepress",
    "Rspress": r"rspress\.config\.\w+",
    "Docusaurus 1": r"siteConfig\.js",
    "Hexo": "scaffolds",
    "Antora": r"antora\.yml",
    "Quarto": r"_quarto\.ya?ml",
    "Docsify": r"_(?:sidebar|navbar|coverpage)\.md",
    "Mintlify": r"mint\.json|docs\.json",
    "Pelican": r"pelicanconf\.py",
    "DocFX": r"docfx\.json",
    "Jupyter Book": r"_toc\.yml|myst\.yml",
    "Retype": r"retype\.(?:ya?ml|json)",
    "Zola": r"zola\.toml",
}
_OTHER_CONFIG = re.compile("|".join(f"({pattern})" for pattern in _OTHER_GENERATORS.values()))
_TELLING = {"package.json": ("@11ty/eleventy", "Eleventy"), "config.toml": ("base_url", "Zola")}
_MARKERS = {marker.partition("/")[0] for kind in _SITES.values() for marker in kind.markers}


def find_site(root: Path, name: str | None = None, base_url: str | None = None) -> Site:
    """The folder's site, by a config file in it, above it, or in a subfolder such as `docs`."""
    if name and name not in _SITES:
        raise InvalidInputError(f"--site: {name!r} is not one of {', '.join(SiteName)}")
    root = root.resolve()
    kinds = [_SITES[name]] if name else list(_SITES.values())
    site = next(_sites(root, kinds), None) or kinds[-1](root, root)
    site.is_named = bool(name)
    if base_url and not _is_web_address(base_url):
        raise InvalidInputError(f"--base-url: {base_url!r} is not like https://example.com/docs/")
    url = base_url or site.base_url
    is_known = _is_web_address(url) or (url.startswith("/") and not url.startswith("//"))
    site.base_url = url.rstrip("/") + "/" if is_known else ""
    return site


def unknown_rules(site: Site, ids: Collection[str]) -> dict[str, str]:
    """The pages that seem to be built by other rules than the site's, each with the reason."""
    if site.unknown:
        return dict.fromkeys(ids, f"{site.unknown[0]} could not be worked out")
    if site.is_named or site.is_export or site.wikilinks:
        return {}

    @cache
    def reason(folder: str) -> str:
        if site.label and site.home.path(f"{folder}/".lstrip("/")) == "":
            return ""
        path, names = site.root / folder, site.project.names_in(folder)
        kinds = _SITES.values() if folder and not _MARKERS.isdisjoint(names) else ()
        if known := next((k.label for k in kinds if k.has_own_urls and _is_at(k, path)), None):
            return f"{folder} is a {known} site, which needs a check of its own"
        if other := _other_generator(path, names):
            return f"{folder or 'the site'} is built by {other}, whose rules are not known"
        if folder.startswith("..") or not folder:
            is_last = site.label or is_top(path.resolve()) or folder.count("..") >= _MOST_LEVELS_UP
            return "" if is_last else reason(f"{folder}/..".lstrip("/"))
        return reason(folder.rpartition("/")[0])

    others = (id for id in ids if not site.label or site.url(id, {}) is None)
    return {id: why for id in others if (why := reason(id.rpartition("/")[0]))}


def _other_generator(folder: Path, names: list[str]) -> str:
    for match in filter(None, map(_OTHER_CONFIG.fullmatch, names)):
        return [*_OTHER_GENERATORS][(match.lastindex or 1) - 1]
    for name in _TELLING.keys() & names:
        with suppress(InvalidInputError, OSError):
            if _TELLING[name][0] in read_text(folder / name):
                return _TELLING[name][1]
    return ""


def _sites(root: Path, kinds: list[type[Site]]) -> Iterator[Site]:
    above = [root]
    for parent in root.parents[:_MOST_LEVELS_UP]:
        if not is_top(above[-1]):
            above.append(parent)
    below, beside = (
        [home for top in tops for name in _USUAL_HOMES if _is_plain_folder(home := top / name)]
        for tops in (above[:1], above[1:])
    )
    for home in dict.fromkeys(above + below + beside):
        for kind in kinds:
            if (home != root and kind.is_export) or not _is_at(kind, home):
                continue
            if home in below and kind is SphinxHtml:
                continue
            try:
                site = kind(home, root)
            except InvalidInputError:
                if home in above + below:
                    raise
                continue  # a neighbour's config, which may have nothing to do with this folder
            is_output = any(place.holds_root for place in site.output) and home != root
            trees = site.content, *site.trees
            if any(tree.holds_root or tree.is_read_whole for tree in trees) and not is_output:
                yield site


def _is_plain_folder(path: Path) -> bool:
    return os.path.isdir(path) and not path.is_symlink()  # noqa: PTH112


def _is_at(kind: type[Site], folder: Path) -> bool:
    try:
        return kind.is_at(folder)
    except OSError:  # a folder that the user may not look into
        return False


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_bare = not (parts.query or parts.fragment or parts.username)
    return parts.scheme in ("http", "https") and bool(parts.netloc) and is_bare
