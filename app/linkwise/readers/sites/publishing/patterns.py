"""The globs and regular expressions by which a config names files."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from linkwise.errors import InvalidInputError

Matcher = Callable[[str], bool]

_MOST_RULES = 1000
_TOKEN = re.compile(r"(?<![^/])\*\*/|\*\*?|\[[!^]?\]?[^\]]{0,200}+\]|\\?.", re.DOTALL)
_IN_BRACES = {"{": "(?:", ",": "|", "}": ")"}


class PatternError(InvalidInputError):
    """A pattern that cannot be used."""


def any_regex(patterns: Iterable[str]) -> Matcher:
    """Whether any of them is found in a text. Raises `PatternError`."""
    joined = "|".join(f"(?:{pattern})" for pattern in patterns)
    return _compiled(joined) if joined else lambda _: False


def any_glob(globs: Iterable[str], *, star_is_deep: bool = False, braces: bool = False) -> Matcher:
    """Whether any of them is a whole path. `**` crosses folders, and `*` if it is deep."""
    return any_regex(f"^{_as_regex(glob, star_is_deep, braces)}$" for glob in globs)


def rules_in(setting: Any) -> list[Any]:
    """A setting that lists rules, each of which is tried on every page."""
    rules = setting if isinstance(setting, list) else [setting] if setting else []
    if len(rules) > _MOST_RULES:
        raise PatternError(f"a setting may list {_MOST_RULES:,} rules at most")
    return rules


def with_folders(path: str) -> list[str]:
    """A path after its folders: `a`, `a/b` and `a/b/c.md`."""
    return [path[: slash.start()] for slash in re.finditer("/", path + "/")]


class IgnoreRules:
    """Lines as in `.gitignore`, where the last rule that matches decides."""

    def __init__(self, text: str) -> None:
        lines = [line.rstrip() for line in text.splitlines() if line.strip() and line[0] != "#"]
        self._rules: list[tuple[Matcher, bool, bool]] = []
        for line in reversed(rules_in(lines)):
            glob = line.removeprefix("!").rstrip("/")
            glob = glob.lstrip("/") if "/" in glob else f"**/{glob}"
            self._rules.append((any_glob([glob]), line.endswith("/"), not line.startswith("!")))

    def ignores(self, path: str) -> bool:
        """A rule for the file itself outranks one for a folder above it."""
        for places, are_folders in (([path], False), (with_folders(path)[:-1], True)):
            for matches, is_for_folders, ignores in self._rules:
                if (are_folders or not is_for_folders) and any(map(matches, places)):
                    return ignores
        return False


def _as_regex(glob: str, star_is_deep: bool, braces: bool) -> str:
    one = "." if star_is_deep else "[^/]"
    known = {"**/": "(?:.*/)?", "**": ".*", "*": f"{one}*", "?": one}
    parts, depth = [], 0
    for token in _TOKEN.findall(glob):
        if braces and token in _IN_BRACES and (depth or token == "{"):
            depth += (token == "{") - (token == "}")
            parts.append(_IN_BRACES[token])
        elif token[0] == "[" and len(token) > 2:
            is_negative = token[1] in "!^" and len(token) > 3
            members = (c if c == "-" else _literal(c) for c in token[1 + is_negative : -1])
            parts.append(f"[{'^' * is_negative}{''.join(members)}]")
        else:
            parts.append(known.get(token) or "".join(map(_literal, token.removeprefix("\\"))))
    return "".join(parts) + ")" * depth


def _literal(character: str) -> str:
    return "\\" + character if character in r"\.+*?()|[]{}^$#&-~" else character


def _compiled(pattern: str) -> Matcher:
    """By Rust's engine, which pydantic brings: an uploaded pattern could keep `re` for years."""
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except SchemaError as error:
        reason = str(error).rpartition("error:")[2].strip()
        raise PatternError(f"the pattern {pattern[:200]!r} is not valid: {reason}") from None
