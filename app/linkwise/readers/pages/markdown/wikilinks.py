"""Links by name in double brackets."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Construct, Rewritten

Order = Callable[[str, str], tuple[str, str] | None]
"""From what stands before and after the bar to the target and the label. None if it is no link."""

# [[1]](url) is a plain link.
# It starts with a set of characters, which `re` finds many times faster than an optional one.
WIKILINK = re.compile(
    r"[!\[](?:(?<=(!))\[|(?<=\[)(?<!\\\[))"
    r"\[([^\[\]\n]{1,1000}+)\]\](?!\([^\s()]*+(?:\)| [\"']))"
)
_IMAGE_SIZE = re.compile(r"\d+(x\d+)?")
_BLOCK = re.compile(r"(?<=[^\s#])\^(?=[\w-]+$)")  # `note^id`, as older Dendron writes it
_VAULT = re.compile(r"dendron://[^/]*/")


def target_first(first: str, second: str) -> tuple[str, str]:
    return first, second


def sides(match: re.Match[str]) -> tuple[str, str]:
    first, _, second = match[2].partition("|")
    return first.removesuffix("\\").strip(), second.strip()


def note_name(target: str) -> str:
    return _VAULT.sub("", _BLOCK.split(target)[0].partition("#")[0], count=1).strip()


def rewrite(source: Rewritten, order: Order) -> None:
    """Before the parser runs, which would end a table's cell at the bar."""

    def construct(match: re.Match[str]) -> Construct | None:
        plain = WIKILINK.fullmatch(source.as_written(match[0]))
        reference = plain and _parse(plain, order)
        return Construct(match[0], reference=reference) if reference else None

    if "[[" in source.text:
        source.replace(WIKILINK, construct, parser.code)


def within(value: Any, order: Order) -> Iterator[Reference]:
    """The wikilinks in front matter."""
    if isinstance(value, str):
        yield from filter(None, (_parse(match, order) for match in WIKILINK.finditer(value)))
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from within(item, order)


def _parse(match: re.Match[str], order: Order) -> Reference | None:
    parts = order(*sides(match))
    if parts is None:
        return None
    target, label = _BLOCK.sub("#^", parts[0]), parts[1]
    note, heading = note_name(target), target.partition("#")[2]
    if match[1] and (_IMAGE_SIZE.fullmatch(label) or (not label and "." in note)):
        label = ""  # an embedded picture shows no words
    elif not label:
        label = note.rpartition("/")[2] or heading
    return Reference(f"{note}#{heading}" if heading else note, label.strip(), is_wikilink=True)
