"""Sphinx's roles, such as `:ref:`, in reStructuredText and in MyST alike."""

import re
from typing import NamedTuple

from linkwise.readers.pages.page import Reference

DOCUMENT, LABEL, TERM, ANY, PYTHON = "std:doc", "std:ref", "std:term", "std:any", "py:obj"

_NO_LINKS = frozenset(
    {"", "abbr", "code", "command", "dfn", "download", "emphasis", "file", "guilabel", "kbd"}
    | {"literal", "math", "menuselection", "program", "samp", "strong", "sub", "sup", "index"}
)
_PYTHON_ROLES = frozenset(
    {"attr", "class", "const", "data", "deco", "exc", "func", "meth", "mod", "obj", "type"}
)
_TITLED = re.compile(r"(.+?)\s*(?<!\\)<([^<>]+)>", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)")


class Definition(NamedTuple):
    """What a role may point at."""

    role: str
    name: str
    """`module.Class.*` stands for the members that only the program's source lists."""
    fragment: str
    title: str = ""


def is_cross_reference(reference: Reference) -> bool:
    return ":" in reference.role


def kind_of(name: str) -> str:
    """One name for all the roles that look in the same place."""
    domain, _, kind = name.lower().rpartition(":")
    if domain == "py" or (not domain and kind in _PYTHON_ROLES):
        return PYTHON
    if domain in ("c", "cpp", "js"):
        return f"{domain}:obj"
    kind = {"numref": "ref", "keyword": "ref", "dir": "directive", "cmdoption": "option"}.get(
        kind, kind
    )
    return f"{domain or 'std'}:{kind}"


def download(name: str, content: str) -> Reference | None:
    """The file that a role offers, which Sphinx copies as it does a picture."""
    if name != "download":
        return None
    titled = _TITLED.fullmatch(content)
    return Reference((titled[2] if titled else content).strip(), "", is_embed=True)


def read_role(name: str, content: str, scope: str = "") -> tuple[str, Reference | None]:
    """Its words and its link. A link with no words of its own shows its target's title."""
    content, role = " ".join(content.split()), kind_of(name)
    titled = _TITLED.fullmatch(content) if name not in ("code", "literal", "math") else None
    words, target = titled.groups() if titled else (content, content)
    words, target = _ESCAPE.sub(r"\1", words), _ESCAPE.sub(r"\1", target)
    if name in _NO_LINKS or content.startswith("!"):
        return (words if name in _NO_LINKS else words[1:]), None
    if not titled and role.endswith(":obj"):
        words = words.rpartition(".")[2] if words.startswith("~") else words.lstrip(".")
    is_untitled = not titled and role in (DOCUMENT, LABEL)
    reference = Reference(target.lstrip("~"), "" if is_untitled else words, role=role, scope=scope)
    return words, reference
