"""What the components and partial pages that a page imports may add to it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from linkwise.errors import InvalidInputError
from linkwise.readers.formats import MARKDOWN
from linkwise.readers.pages.markdown import parser
from linkwise.readers.sites.config import read_text
from linkwise.readers.sites.site import Site

_IMPORT = re.compile(r"""^ *+import\s[^"';]{1,500}+["']([^"'\n]++)["']""", re.MULTILINE)
_ENDINGS = ("", *(f"{i}.{end}" for i in ("", "/index") for end in ("js", "jsx", "ts", "tsx")))
_COMPONENTS = ("", ".js", ".jsx", ".ts", ".tsx", ".astro", ".vue", *MARKDOWN)
_COMPUTES_IDS = re.compile(r"\bid=\{|:id=|Heading|<Content|Markdown|set:html|[Ii]nnerHTML|v-html")
_MOST_FILES = 50


def may_import_id(
    site: Site, id: str, source: str, fragment: str, aliases: Mapping[str, Path]
) -> bool:
    """Whether a file of the project that the page imports may add that id to it.

    `aliases` has the folder that each start of a path stands for.
    """
    wanted, seen = _letters(fragment), set[Path]()
    waiting = list(_imports(site.root / id, source, aliases))
    while waiting and len(seen) < _MOST_FILES:
        if (stem := waiting.pop()) in seen or stem.suffix not in _COMPONENTS:
            continue
        seen.add(stem)
        text = None
        with suppress(InvalidInputError, OSError, StopIteration):
            file = next(f for end in _ENDINGS if (f := Path(f"{stem}{end}")).is_file())
            text = read_text(file) if site.project.may_read(file) else None
        if text is None or _COMPUTES_IDS.search(text) or (wanted and wanted in _letters(text)):
            return True
        waiting += _imports(file, text, aliases)
    return bool(waiting)


def _imports(file: Path, source: str, aliases: Mapping[str, Path]) -> Iterator[Path]:
    code = parser.fences(source)
    for match in _IMPORT.finditer(source):
        if not any(start <= match.start() < end for start, end in code):
            for alias, folder in {"./": file.parent, "../": file.parent.parent, **aliases}.items():
                if match[1].startswith(alias):
                    yield folder / match[1].removeprefix(alias)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
