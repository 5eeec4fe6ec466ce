"""JSON and NDJSON, a record at a time.

Both are strict: NaN, infinite numbers, lone surrogates and invalid UTF-8 are errors.
"""

import json
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import IO

import orjson

from linkwise.readers.decoding import open_text
from linkwise.readers.tables.rows import (
    MAX_ROW_CHARACTERS,
    TOO_LONG,
    OnError,
    Row,
    RowError,
    read_lines,
    refuse,
)

_CHUNK = 1024 * 1024
_SPACE = re.compile(r"[ \t\n]*")
_RECORDS = re.compile(r"\[\s*\{")
_LONGEST_TOKEN = len("\\ud83d\\ude00")
_KINDS = {list: "an array", str: "a string", bool: "true or false", type(None): "null"}
# Only finds where a value ends. orjson, which is stricter, then reads it.
_find_end = json.JSONDecoder(parse_int=len, parse_float=len).raw_decode


def read_ndjson(
    stream: IO[bytes], *, encoding: str | None = None, on_error: OnError = refuse
) -> Iterator[Row]:
    """One object a line."""
    with _open(stream, encoding) as text:
        lines = read_lines(text)
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_ROW_CHARACTERS:
                on_error(RowError(number, TOO_LONG))
                while line and not line.endswith("\n"):
                    line = next(lines, "")
            elif not line.isspace():
                yield from _parse(number, line, on_error)


def read_json(
    stream: IO[bytes],
    *,
    encoding: str | None = None,
    on_error: OnError = refuse,
    unwrap: bool = False,
) -> Iterator[Row]:
    """One object, an array of objects, or several of either in a row, as `jq` prints them.

    With `unwrap`, an object that is too long for a row stands for the records that it wraps.
    """
    with _open(stream, encoding) as text:
        splitter = _Splitter(text)
        for source in splitter.records(unwrap):
            yield from _parse(splitter.row, source, on_error)
            splitter.row += 1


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
    """Cuts JSON text into the source of each record, holding little more than one at a time.

    ijson does not serve. Its C parser silently reads `\\ud800` as `?`, refuses integers past 63
    bits and cannot step over a bad row. Its Python parser takes 1.9 s on 17 MB of dictionary
    entries, where this takes 0.23 s (and the C parser 0.08 s).
    """

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self.row = 1

    def records(self, unwrap: bool) -> Iterator[str]:
        while mark := self._peek():
            try:
                yield from self._elements() if mark == "[" else [self._value()]
            except RowError as error:
                row = self.row
                if unwrap and mark == "{" and error.detail.endswith(TOO_LONG):
                    yield from self._wrapped()
                if self.row == row:
                    raise

    def _elements(self) -> Iterator[str]:
        for _ in self._items("]"):
            yield self._value()

    def _wrapped(self) -> Iterator[str]:
        for _ in self._items("}"):
            self._value()
            self._take(":")
            if self._peek() and len(self._buffer) - self._position < _CHUNK:
                self._refill()
            if _RECORDS.match(self._buffer, self._position):
                yield from self._elements()
            else:
                self._value()

    def _items(self, end: str) -> Iterator[None]:
        """Stops before each item of the array or object that starts here."""
        self._position += 1
        if self._peek() == end:
            self._position += 1
            return
        yield
        while self._take("," + end) == ",":
            yield

    def _take(self, marks: str) -> str:
        mark = self._peek()
        if not mark or mark not in marks:
            expected = f"expected {' or '.join(marks)}"
            raise RowError(self.row, _describe(expected, self._buffer, self._position))
        self._position += 1
        return mark

    def _value(self) -> str:
        self._peek()
        while True:
            try:
                _, end = _find_end(self._buffer, self._position)
            except RecursionError:
                raise RowError(self.row, "nested too deeply") from None
            except json.JSONDecodeError as error:
                near_end = error.pos >= len(self._buffer) - _LONGEST_TOKEN
                if (near_end or error.msg.startswith("Unterminated")) and self._refill():
                    continue
                raise RowError(self.row, _describe(error.msg, error.doc, error.pos)) from None
            source, self._position = self._buffer[self._position : end], end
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
        if len(rest) > MAX_ROW_CHARACTERS:
            raise RowError(self.row, TOO_LONG)
        # Doubling keeps a long record linear.
        more = self._text.read(min(max(_CHUNK, len(rest)), MAX_ROW_CHARACTERS + 1 - len(rest)))
        if more:
            self._buffer, self._position = rest + more, 0
        return bool(more)
