"""PDF and Word files, whose parsers come with the `formats` extra."""

from importlib.util import find_spec
from pathlib import Path

from linkwise.errors import InvalidInputError
from linkwise.installation import how_to_add
from linkwise.readers.formats import format_of
from linkwise.readers.pages.page import Page

_MAX_BYTES = 256 << 20
_PARSERS = {".pdf": "pypdfium2", ".docx": "mammoth"}

INSTALL = f"the formats extra: {how_to_add('formats')}"


class NoTextError(InvalidInputError):
    """A scan or a drawing. `detail` completes "3 files ..."."""


def can_read(path: Path) -> bool:
    return find_spec(_PARSERS[format_of(path)]) is not None


def has_text(path: Path) -> bool:
    try:
        read_printed(path)
    except (InvalidInputError, OSError) as error:
        return not isinstance(error, NoTextError)  # other faults may be mended
    return True


def read_printed(path: Path) -> Page:
    if not can_read(path):
        raise InvalidInputError(f"it needs {INSTALL}")
    if path.stat().st_size > _MAX_BYTES:
        raise InvalidInputError(f"a PDF or Word file may have {_MAX_BYTES >> 20} MB at most")
    from linkwise.readers.pages.printed.isolation import read_apart

    return read_apart(path)
