"""The functions, classes and options that a page describes, by the names that roles use."""

import re
from collections.abc import Iterator, Mapping, Sequence

from linkwise.readers.pages.rst.roles import PYTHON, Definition, kind_of

_PYTHON = re.compile(
    r"(?:py:)?(?P<auto>auto)?(?P<kind>(?:current)?module|function|class|exception|attribute|data"
    r"|(?:class|static|decorator)?method|decorator|property|type)"
)
_NAME = re.compile(r"(?:async )?([\w.]+)")
_NOT_IN_ID = re.compile(r"[^A-Za-z0-9._]+")


class Scope:
    """Follows a page's directives in order."""

    def __init__(self) -> None:
        self.module = self.owner = self.program = ""

    def of(self, role: str) -> str:
        return self.program if kind_of(role) == "std:option" else f"{self.module}:{self.owner}"

    def enter(
        self, directive: str, signatures: Sequence[str], options: Mapping[str, str]
    ) -> list[Definition]:
        """After a class's content, the caller puts `owner` back."""
        if directive == "program":
            self.program = "-".join(" ".join(signatures).split()).removesuffix("None")
            return []
        python = _PYTHON.fullmatch(directive)
        owner, found = self.owner, list[Definition]()
        for signature in map(str.strip, signatures):
            if not python:
                found += self._other(kind_of(directive), signature)
            elif name := _NAME.match(signature):
                self.owner = owner
                found += self._python(python, name[1], options)
        return [] if options.keys() & {"noindex", "no-index"} else found

    def _python(
        self, directive: re.Match[str], name: str, options: Mapping[str, str]
    ) -> Iterator[Definition]:
        kind, module = directive["kind"], options.get("module", self.module)
        if kind.endswith("module"):
            self.module = "" if name == "None" else name
            if kind == "module":
                yield Definition(PYTHON, name, f"module-{name}")
        else:
            owner = self.owner
            if owner and not name.startswith(f"{owner}."):
                name = f"{owner}.{name}"
            self.owner = name if kind in ("class", "exception") else name.rpartition(".")[0]
            # autodoc imports a dotted name as it stands.
            is_whole = directive["auto"] and "." in name and name[0].islower() and not owner
            name = name if is_whole or not module else f"{module}.{name}"
            yield Definition(PYTHON, name, name)
        if directive["auto"] and ("members" in options or "inherited-members" in options):
            for member in options.get("members", "").replace(",", " ").split() or ["*"]:
                yield Definition(PYTHON, f"{name}.{member}", f"{name}.{member}")

    def _other(self, role: str, signature: str) -> Iterator[Definition]:
        domain, _, kind = role.partition(":")
        if kind == "option":
            flags = re.findall(r"(?:^|, )((?:--?|/|\+)?[^\s=,\[]+)", signature)
            for flag in flags:
                fragment = as_id(f"cmdoption-{self.program}-{flags[0]}")
                yield Definition(role, f"{self.program} {flag}".strip(), fragment)
        elif kind == "obj":
            for name in re.findall(r"[\w.:]+", signature.partition("(")[0])[-1:]:
                yield Definition(role, name, f"c.{name}" if domain == "c" else name)
        elif name := signature.removeprefix(".. ").partition("::")[0].partition("(")[0].strip():
            yield Definition(role, name, as_id(f"{kind}-{name}"))


def as_id(name: str) -> str:
    return _NOT_IN_ID.sub("-", name).strip("-")
