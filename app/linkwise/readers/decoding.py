"""Bytes into text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from bs4.dammit import EncodingDetector, UnicodeDammit

from linkwise.errors import InvalidInputError

_SAMPLE_BYTES = 16 * 1024 * 1024
# Python lists these as text encodings, but no file is saved in them, and some take quadratic time.
_NOT_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"}
_READ_AS_WINDOWS_1252 = {"iso-8859-1", "latin1"}  # by browsers, so pages rely on it


def detect_encoding(stream: IO[bytes], *, html: bool = False) -> str:
    """A byte order mark's, else the first that fits of UTF-8, an HTML page's own and Windows-1252.

    Left to guess, chardet, charset-normalizer and chardetng misread 8, 15 and 4 of 19 short
    Western files, so the candidates are named. No library tells UTF-8 with a stray byte from
    Windows-1252 in the same call (the best garbled 5 of 12 such files), so ftfy has a veto.
    """
    stream.seek(0)
    sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0]  # not in the middle of a character
    declared = html and EncodingDetector.find_declared_encoding(sample, is_html=True)
    read = UnicodeDammit(
        sample or b" ",
        user_encodings=["utf-8", declared or "utf-8", "windows-1252"],
        exclude_encodings=_READ_AS_WINDOWS_1252 | _NOT_CHARSETS,
    )
    encoding = read.original_encoding or "utf-8"
    legacy = not encoding.startswith("utf") and (encoding == "windows-1252" or encoding != declared)
    # Strict UTF-8 refuses such a file at its stray byte, where a code page would garble the rest.
    return "utf-8" if legacy and any(map(_is_mojibake, sample.splitlines())) else encoding


def _is_mojibake(line: bytes) -> bool:
    if line.decode(errors="ignore").isascii():
        return False
    import ftfy  # takes 0.1 s to load, and is seldom needed

    text = line.decode("sloppy-windows-1252")
    return ftfy.fix_encoding(text) != text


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


def _excerpt(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f" near {error.object[max(error.start - 20, 0) : error.end + 10]!r}"
