"""The categories that a template gives to each page that uses it."""

import re

from linkwise.readers.exports.mediawiki.titles import Kind, Titles

_NOT_INCLUDED = re.compile(
    r"<!--.*?(?:-->|\Z)|<(noinclude|nowiki|pre)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE
)
_ONLY_INCLUDED = re.compile(r"<onlyinclude>(.*?)(?:</onlyinclude>|\Z)", re.DOTALL | re.IGNORECASE)
_MARK = re.compile(r"\{\{++|\}\}++|\[\[(?P<link>[^\[\]{}|]{1,300}+)(?=\||\]\])")


def added_categories(source: str, titles: Titles) -> tuple[str, ...]:
    """A template's categories, less those within braces, where a condition may decide."""
    source = _NOT_INCLUDED.sub("", "".join(_ONLY_INCLUDED.findall(source)) or source)
    found, depth = [], 0
    for mark in _MARK.finditer(source):
        if not mark["link"]:
            depth += len(mark[0]) if mark[0][0] == "{" else -min(len(mark[0]), depth)
        elif not depth and (title := titles.of_link("", mark["link"])).kind is Kind.CATEGORY:
            found.append(title.name)
    return tuple(found)
