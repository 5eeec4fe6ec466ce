"""JSON and NDJSON, a record at a time.

Both are strict: NaN, infinite numbers, lone surrogates and invalid UTF-8 are errors.
"""

import json
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import count
from typing import IO

import orjson

from linkwise.readers.decoding import open_text
from linkwise.readers.tables.rows import OnError, Row, RowError, refuse

_CHUNK = 1024 * 1024
_SPACE = re.compile(r"[ \t\n]*")
_LONGEST_TOKEN = len("\\ud83d\\ude00")
_KINDS = {list: "an array", str: "a string", bool: "true or false", type(None): "null"}
# Only finds where a value ends. orjson, which is stricter, then reads it.
_find_end = json.JSONDecoder(parse_int=len, parse_float=len).raw_decode


def read_ndjson(
    stream: IO[bytes], *, encoding: str | None = None, on_error: OnError = refuse
) -> Iterator[Row]:
    """One object a line."""
    with _open(stream, encoding) as text:
        for number, line in enumerate(text, 1):
            if not line.isspace():
                yield from _parse(number, line, on_error)


def read_json(
    stream: IO[bytes], *, encoding: str | None = None, on_error: OnError = refuse
) -> Iterator[Row]:
    """One object, an array of objects, or several of either in a row, as `jq` prints them."""
    with _open(stream, encoding) as text:
        splitter = _Splitter(text)
        for number, source in zip(count(1), splitter.records()):
            yield from _parse(number, source, on_error)


def _open(stream: IO[bytes], encoding: str | None) -> AbstractContextManager[IO[str]]:
    stream.seek(0)
    # Escaping keeps a bad byte in its row, where orjson refuses it.
    return open_text(stream, encoding or json.detect_encoding(stream.read(4)), "surrogateescape")


def _parse(number: int, source: str, on_error: OnError) -> Iterator[Row]:
    try:
        value = orjson.loads(source)
    except orjson.JSONDecodeError as error:
        if "UTF-8" in error.msg:
            reason = "not valid UTF-8"
        else:
            reason = _describe(error.msg, source, error.pos)
        on_error(RowError(number, reason))
        return
    if isinstance(value, dict):
        yield Row(number, value)
    else:
        on_error(RowError(number, f"expected an object, not {_KINDS.get(type(value), 'a number')}"))


def _describe(message: str, source: str, position: int) -> str:
    excerpt = source[max(position - 20, 0) : position + 20].strip()
    return f"not valid JSON: {message.removesuffix(' at')} near {excerpt!r}"


class _Splitter:
    """Cuts JSON text into the source of each record, holding little more than one at a time."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._row = 1

    def records(self) -> Iterator[str]:
        while mark := self._peek():
            if mark == "[":
                yield from self._elements()
            else:
                yield self._value()

    def _elements(self) -> Iterator[str]:
        self._position += 1
        if self._peek() != "]":
            yield self._value()
            while self._peek() == ",":
                self._position += 1
                yield self._value()
        if self._peek() != "]":
            raise RowError(self._row, _describe("expected , or ]", self._buffer, self._position))
        self._position += 1

    def _value(self) -> str:
        self._peek()
        while True:
            try:
                _, end = _find_end(self._buffer, self._position)
            except RecursionError:
                raise RowError(self._row, "nested too deeply") from None
            except json.JSONDecodeError as error:
                near_end = error.pos >= len(self._buffer) - _LONGEST_TOKEN
                if (near_end or error.msg.startswith("Unterminated")) and self._refill():
                    continue
                raise RowError(self._row, _describe(error.msg, error.doc, error.pos)) from None
            source, self._position = self._buffer[self._position : end], end
            self._row += 1
            return source

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._position)
            assert space
            self._position = space.end()
            if self._position < len(self._buffer) or not self._refill():
                return self._buffer[self._position : self._position + 1]

    def _refill(self) -> bool:
        rest = self._buffer[self._position :]
        more = self._text.read(max(_CHUNK, len(rest)))  # doubling keeps a long record linear
        if more:
            self._buffer, self._position = rest + more, 0
        return bool(more)
