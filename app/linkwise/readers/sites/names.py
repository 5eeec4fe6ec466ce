"""The kinds of site by name, apart from their readers so that `--help` loads none of those."""

from enum import StrEnum


class SiteName(StrEnum):
    MKDOCS = "mkdocs"
    DOCUSAURUS = "docusaurus"
    VITEPRESS = "vitepress"
    STARLIGHT = "starlight"
    HUGO = "hugo"
    JEKYLL = "jekyll"
    MDBOOK = "mdbook"
    SPHINX = "sphinx"
    SPHINX_HTML = "sphinx-html"
    OBSIDIAN = "obsidian"
    DENDRON = "dendron"
    GITHUB_WIKI = "github-wiki"
    CONFLUENCE = "confluence"
    NOTION = "notion"
    PLAIN = "plain"
