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

    Statistical detectors misread most short Western files, so other code pages must be named.
    """
    stream.seek(0)
    sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0]  # not in the middle of a character
    declared = EncodingDetector.find_declared_encoding(sample, is_html=True) if html else None
    if declared is None or declared in _READ_AS_WINDOWS_1252 | _NOT_CHARSETS:
        declared = "utf-8"
    guess = UnicodeDammit(sample or b" ", user_encodings=["utf-8", declared, "windows-1252"])
    return guess.original_encoding or "utf-8"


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
