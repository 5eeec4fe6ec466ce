"""Read queries with their right results: JSON lines, or BEIR's or TREC's files."""

import html
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from linkwise.client.evaluation import Judgement
from linkwise.errors import InvalidInputError
from linkwise.ids import check_id
from linkwise.readers.decoding import decode

# TREC's older topics are SGML, whose fields are never closed.
_TOPIC = re.compile(r"(?is)<top(?:ic)?\b([^>]*)>(.*?)</top(?:ic)?>")
_NUMBER = re.compile(r"""(?i)\bnumber=["']([^"']+)|<num>\s*(?:Number:)?\s*([^\s<]+)""")
_QUERY = re.compile(r"(?is)<(?:title|query)>\s*(?:Topic:)?([^<]*)")
_SPLITS = ("test.tsv", "dev.tsv", "train.tsv")


def read_judgements(path: Path, qrels: Path | None = None) -> list[Judgement]:
    """The judged queries in a file, in a BEIR folder, or in a file of queries and its `qrels`."""
    if path.is_dir():
        path /= "queries.jsonl"
    elif qrels is None and path.absolute().parent.name == "qrels":
        path, qrels = path.absolute().parents[1] / "queries.jsonl", path
    text = read_text(path)
    is_json = text.lstrip().startswith(("{", "["))
    rows = [*_json_rows(path, text)] if is_json else []
    if qrels is None and is_json and not any("_id" in row for _, row in rows[:1]):
        found = [_judgement(place, row) for place, row in rows]
    elif text.strip():
        splits = (path.parent / "qrels" / name for name in _SPLITS)
        if not (qrels := qrels or next(filter(Path.is_file, splits), None)):
            raise InvalidInputError(f"{path} holds no judgements: name their file with --qrels")
        found = _joined(dict(_queries(path, text, rows)), qrels, path)
    else:
        found = []
    if not (found := [judgement for judgement in found if judgement.relevant]):
        raise InvalidInputError(f"{qrels or path} names no relevant document")
    return found


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InvalidInputError(f"{path}: {error.strerror}") from None


def _lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    """Those that are not blank, each after its place."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"{path}, line {number}", line.strip()


def _json_rows(path: Path, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    is_array = text.lstrip().startswith("[")
    for place, source in [(str(path), text)] if is_array else _lines(path, text):
        try:
            value = orjson.loads(source)
        except orjson.JSONDecodeError as error:
            raise InvalidInputError(f"{place}: not valid JSON: {error.msg}") from None
        for number, row in enumerate(value if is_array else [value], 1):
            own = f"{place}, row {number}" if is_array else place
            if not isinstance(row, dict):
                raise InvalidInputError(f"{own}: should be an object")
            yield own, row


def _judgement(place: str, row: dict[str, Any]) -> Judgement:
    q, relevant = row.get("q"), row.get("relevant")
    if not (isinstance(q, str) and q.strip()):
        raise InvalidInputError(f"{place}: needs `q`, the words of a query")
    if relevant is None:
        raise InvalidInputError(f"{place}: needs `relevant`, the ids of its right results")
    listed = relevant if isinstance(relevant, list) else [relevant]
    pairs = relevant.items() if isinstance(relevant, dict) else [(id, 1) for id in listed]
    return Judgement(q, dict(pair for id, grade in pairs for pair in _graded(place, id, grade)))


def _graded(place: str, id: object, grade: Any) -> list[tuple[str, float]]:
    """Nothing for a document that was judged and is not relevant."""
    try:
        checked = check_id(id)
    except ValueError as error:
        raise InvalidInputError(f"{place}: {error}") from None
    try:
        number = float(grade)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InvalidInputError(f"{place}: the grade {grade!r} is no number")
    return [(checked, number)] * (number > 0)


def _queries(
    path: Path, text: str, rows: list[tuple[str, dict[str, Any]]]
) -> Iterator[tuple[str, str]]:
    """Each after its number."""
    if rows:
        for place, row in rows:
            if "_id" not in row or not isinstance(row.get("text"), str):
                raise InvalidInputError(f"{place}: needs `_id` and `text`, as in BEIR's queries")
            yield str(row["_id"]), row["text"]
    elif topics := _TOPIC.findall(text):
        for count, (attributes, body) in enumerate(topics, 1):
            if not ((number := _NUMBER.search(attributes + body)) and (q := _QUERY.search(body))):
                raise InvalidInputError(
                    f"{path}: topic {count} lacks a number, or a title or query"
                )
            yield number[1] or number[2], " ".join(html.unescape(q[1]).split())
    else:
        for place, line in _lines(path, text):
            if len(cells := line.split(None, 1)) < 2:
                raise InvalidInputError(f"{place}: should be a query's number, and then its words")
            yield cells[0], cells[1]


def _joined(queries: dict[str, str], qrels: Path, source: Path) -> list[Judgement]:
    by_number = {_bare(number): q for number, q in queries.items() if q.strip()}
    grades: dict[str, dict[str, float]] = {}
    for count, (place, line) in enumerate(_lines(qrels, read_text(qrels))):
        cells = [cell.strip() for cell in line.split("\t")]
        cells = cells if len(cells) in (3, 4) else line.split()
        if len(cells) not in (3, 4):
            raise InvalidInputError(f"{place}: should be `query 0 id grade`, or `query id grade`")
        if not count and cells[-1].isalpha():  # BEIR's header
            continue
        if (number := _bare(cells[0])) not in by_number:
            raise InvalidInputError(f"{place}: {source} has no query {cells[0]!r}")
        grades.setdefault(number, {}).update(_graded(place, cells[-2], cells[-1]))
    return [Judgement(by_number[number], relevant) for number, relevant in grades.items()]


def _bare(number: str) -> str:
    """Topic `051` is query `51` in the judgements."""
    return number.lstrip("0") if number.isdigit() else number
