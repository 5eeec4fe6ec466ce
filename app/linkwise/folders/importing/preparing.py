"""From a document as a reader yields it to the one that is sent."""

import hashlib
from collections.abc import Iterable
from typing import Any

from linkwise.errors import InvalidInputError
from linkwise.folders.importing.assignments import Assignment, assigned
from linkwise.folders.importing.marks import MARK, OWNER
from linkwise.ids import check_id
from linkwise.readers.tables.csv import LIST_FIELDS

_ALWAYS_EXPORTED = {"id", "title", "text", "anchors", "metadata", *LIST_FIELDS}
_BY_TARGET = {"anchors", "fragments", "reviewers", "verdicts"}


def prepare(
    document: dict[str, Any],
    prefix: str,
    mark: str | None,
    assignments: Iterable[Assignment],
    *,
    restoring: bool,
) -> dict[str, Any]:
    """Checks what the import itself relies on. The service checks the rest.

    Restoring an export must give back the collection as it was, with its marks and owners.
    """
    title, text = (_typed(document, field, str, "a string") for field in ("title", "text"))
    if not (title.strip() or text.strip()):
        raise InvalidInputError("a document needs a title or a text; --column can name them")
    prepared = dict(document)
    name = document["id"] if "id" in document else _content_id(title, text)
    prepared["id"] = prefixed("id", name, prefix)
    for field in document.keys() & LIST_FIELDS:
        names = _typed(document, field, list, "a list of ids")
        prepared[field] = [prefixed(field, name, prefix) for name in names]
    for field in document.keys() & _BY_TARGET if prefix else ():
        by_target = _typed(document, field, dict, "an object")
        prepared[field] = {prefix + name: value for name, value in by_target.items()}
    if prefix and "link_spans" in document:
        spans = _typed(document, "link_spans", list, "a list")
        prepared["link_spans"] = [
            span | {"target": prefixed("link_spans", span.get("target"), prefix)}
            if isinstance(span, dict)
            else span
            for span in spans
        ]
    metadata = _typed(document, "metadata", dict, "an object")
    metadata = assigned(metadata, prepared["id"], prefix, assignments)
    if restoring:
        return prepared | {"metadata": metadata}
    marked = metadata | {MARK: mark} if mark else metadata
    return prepared | {"metadata": marked, "metadata_owners": OWNER}


def is_exported(document: dict[str, Any]) -> bool:
    """Only `linkwise export` writes every field."""
    return document.keys() >= _ALWAYS_EXPORTED


def prefixed(field: str, name: object, prefix: str) -> str:
    try:
        return check_id(prefix + check_id(name)) if prefix else check_id(name)
    except ValueError as error:
        raise InvalidInputError(f"{field}: {error}") from None


def _typed(document: dict[str, Any], field: str, kind: type[Any], expected: str) -> Any:
    value = document.get(field, kind())
    if not isinstance(value, kind):
        raise InvalidInputError(f"{field}: must be {expected}")
    return value


def _content_id(title: str, text: str) -> str:
    """The same on every run, so that importing a file again adds no copies."""
    return hashlib.sha256(f"{title}\0{text}".encode(errors="replace")).hexdigest()[:20]
