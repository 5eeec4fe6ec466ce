"""The demo's corpus: NumPy's and SciPy's docstrings, with their "See Also" entries as links."""

import importlib
import inspect
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

_MODULES = [
    "numpy",
    *(f"numpy.{name}" for name in ("fft", "linalg", "polynomial", "strings", "testing")),
    *(f"numpy.polynomial.{name}" for name in ("chebyshev", "hermite", "legendre", "polynomial")),
    *(f"scipy.{name}" for name in ("cluster.hierarchy", "cluster.vq", "fft", "integrate")),
    *(f"scipy.{name}" for name in ("interpolate", "io", "linalg", "ndimage", "optimize", "signal")),
    *(f"scipy.{name}" for name in ("signal.windows", "sparse", "sparse.csgraph", "sparse.linalg")),
    *(f"scipy.{name}" for name in ("spatial", "spatial.distance", "special", "stats")),
]
_HEADING = re.compile(r"^ *(\w[\w ]*)\n *-{3,} *$", re.MULTILINE)
_MARKUP = re.compile(r"\.\. version\w+:: \S+|\.\. [\w-]+::|:[\w:]+:(?=`)|[`~]|\[\d+\]_")
# Tables, and the signature that functions written in C open with
_NOT_PROSE = re.compile(r"===|[\w.]+\(.*\)( -> .*)?$")
_SENTENCE_END = re.compile(r"(?<=[a-z)])\.(?:\s|$)|\.?\n")
# Generated notes differ in the function's name, but end alike.
_ENDING, _MOST_REPEATS = 40, 12
_PROSE_SECTIONS = ("", "notes")
_SHORTEST_DOCSTRING = 100


def read_docstrings() -> list[dict[str, Any]]:
    """A document for each public function and class, under the first of its names."""
    ids: dict[int, str] = {}
    names: dict[str, str] = {}
    docstrings = {}
    for name, member in _members():
        names[name] = ids.setdefault(id(member), name)
        if names[name] == name:
            docstrings[name] = _sections(inspect.cleandoc(member.__doc__))
    prose = {name: _paragraphs(sections) for name, sections in docstrings.items()}
    endings = Counter(text[-_ENDING:] for paragraphs in prose.values() for text in paragraphs)
    return [
        _document(
            name,
            [text for text in prose[name] if endings[text[-_ENDING:]] <= _MOST_REPEATS],
            sections.get("see also", ""),
            names,
        )
        for name, sections in docstrings.items()
    ]


def _members() -> list[tuple[str, Any]]:
    with warnings.catch_warnings(action="ignore"):  # some are deprecated
        modules = {name: importlib.import_module(name) for name in _MODULES}
        members = [
            (f"{module_name}.{name}", getattr(module, name, None))
            for module_name, module in modules.items()
            for name in sorted(module.__all__)
            if not name.startswith("_") and name != "test"
        ]
    return [
        (name, member)
        for name, member in members
        if callable(member) and len(member.__doc__ or "") >= _SHORTEST_DOCSTRING
    ]


def _sections(docstring: str) -> dict[str, str]:
    summary, *rest = _HEADING.split(docstring)
    headings = (heading.strip().lower() for heading in rest[::2])
    return {"": summary, **dict(zip(headings, rest[1::2], strict=True))}


def _paragraphs(sections: dict[str, str]) -> list[str]:
    prose = _MARKUP.sub("", "\n\n".join(sections.get(key, "") for key in _PROSE_SECTIONS))
    paragraphs = (" ".join(part.split()) for part in re.split(r"\n\s*\n", prose))
    return [text for text in paragraphs if text and not _NOT_PROSE.match(text)]


def _document(
    name: str, paragraphs: list[str], see_also: str, names: dict[str, str]
) -> dict[str, Any]:
    module, _, short_name = name.rpartition(".")
    scopes = (f"{module}.", f"{module.rpartition('.')[0]}.", f"{module.partition('.')[0]}.", "")
    links = []
    for entry in _see_also(see_also):
        links += [names[scope + entry] for scope in scopes if scope + entry in names][:1]
    summary, *rest = _SENTENCE_END.split("\n\n".join(paragraphs), maxsplit=1)
    return {
        "id": name,
        "title": f"{short_name}: {summary}" if summary else short_name,
        "text": "".join(rest).strip() or summary,
        "links": [link for link in dict.fromkeys(links) if link != name],
        "metadata": {"module": module},
    }


def _see_also(section: str) -> Iterator[str]:
    """Entries look like `name, other : why`, and a longer reason goes on, indented."""
    lines = [line for line in section.splitlines() if line.strip()]
    margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    for line in lines:
        if not line[margin].isspace():
            entries = _MARKUP.sub("", line).partition(":")[0]
            yield from re.findall(r"[\w.]*\w", entries)
