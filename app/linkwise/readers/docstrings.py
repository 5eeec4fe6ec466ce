"""The demo's corpus: NumPy's and SciPy's docstrings, with their "See Also" entries as links."""

import importlib
import inspect
import re
import warnings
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
    return [_document(name, sections, names) for name, sections in docstrings.items()]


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


def _document(name: str, sections: dict[str, str], names: dict[str, str]) -> dict[str, Any]:
    module = name.rpartition(".")[0]
    prose = _MARKUP.sub("", "\n\n".join(sections.get(key, "") for key in _PROSE_SECTIONS))
    paragraphs = [" ".join(part.split()) for part in re.split(r"\n\s*\n", prose) if part.strip()]
    # Functions written in C open with their signature.
    paragraphs = [text for text in paragraphs if not re.match(r"[\w.]+\(.*\)( -> .*)?$", text)]
    scopes = (f"{module}.", f"{module.rpartition('.')[0]}.", f"{module.partition('.')[0]}.", "")
    links = []
    for entry in _see_also(sections.get("see also", "")):
        links += [names[scope + entry] for scope in scopes if scope + entry in names][:1]
    title = re.split(r"(?<=[a-z)])\.(?: |$)", paragraphs[0])[0] if paragraphs else name
    return {
        "id": name,
        "title": title,
        "text": "\n".join([name.replace(".", " "), *paragraphs]),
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
