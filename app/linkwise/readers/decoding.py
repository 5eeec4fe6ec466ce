"""Bytes into text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from turbohtml.detect import Detection, detect

from linkwise.errors import InvalidInputError

_DECIDING_BYTES = 16 * 1024 * 1024
# Python lists these as text encodings, but no file is saved in them, and some take quadratic time.
_NOT_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"}
_WESTERN = Detection(tld="uk")
"""Settles a doubt among Latin code pages. Without it, the `£` of a price list is read as `Ł`."""
_PYTHON_NAMES = {
    **{"shift_jis": "cp932", "euc-jp": "euc_jis_2004", "euc-kr": "cp949", "gbk": "gb18030"},
    **{"big5": "big5hkscs", "windows-874": "cp874", "x-mac-cyrillic": "mac-cyrillic"},
}
"""The codecs that read what browsers mean by these names."""


def detect_encoding(stream: IO[bytes]) -> str:
    """UTF-8, or else the encoding in which a browser would read the stream."""
    stream.seek(0)
    start = stream.read(_DECIDING_BYTES) + stream.readline(_DECIDING_BYTES)
    # To a browser ASCII is Windows-1252, and a `<meta>` quoted in Markdown outranks UTF-8.
    with suppress(UnicodeDecodeError):
        codecs.utf_8_decode(start, "strict", len(start) < _DECIDING_BYTES)
        return "utf-8"
    name = (detect(start, _WESTERN).encoding or "utf-8").lower()
    return _PYTHON_NAMES.get(name, name)


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
        known = codecs.lookup(encoding).name not in _NOT_CHARSETS
    except (LookupError, ValueError):
        known = False
    if not known:
        raise InvalidInputError(f"unknown encoding {encoding!r}")


@contextmanager
def open_text(stream: IO[bytes], encoding: str, errors: str = "strict") -> Iterator[IO[str]]:
    """The stream from its start, past any byte order mark, with every line ending as `\\n`."""
    check_encoding(encoding)
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, errors)
    try:
        if text.read(1) != "\ufeff":
            text.seek(0)
        yield text
    except UnicodeError as error:
        raise InvalidInputError(
            f"the text is not valid {encoding}{_excerpt(error)}: save it as UTF-8, or name its "
            "encoding (--encoding, or a charset in Content-Type)"
        ) from None
    finally:
        if not stream.closed:
            text.detach()  # the caller owns the stream


def decode(content: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    """The whole text, as `open_text` reads it. Without an encoding, that is detected."""
    stream = io.BytesIO(content)
    with open_text(stream, encoding or detect_encoding(stream), errors) as text:
        return text.read()


def _excerpt(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f" near {error.object[max(error.start - 20, 0) : error.end + 10]!r}"
