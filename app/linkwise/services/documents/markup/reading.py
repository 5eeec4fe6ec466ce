"""From documents with a `format` to the plain ones that they stand for."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import Any

from linkwise.errors import InvalidInputError, UnavailableError
from linkwise.readers.formats import PAGES, format_of
from linkwise.readers.markup import Markup
from linkwise.records import Metadata
from linkwise.services.backend import Backend
from linkwise.services.documents.bulk_rows import in_row
from linkwise.services.documents.inputs import (
    PLACES,
    DocumentFields,
    DocumentInput,
    Format,
    validate_document,
)
from linkwise.services.documents.limits import check_count
from linkwise.services.documents.markup.targets import Targets
from linkwise.services.documents.ownership import MARKUP, all_owned
from linkwise.settings import MB, Settings
from linkwise.store.documents import Owners

Batch = list[tuple[int, DocumentInput]]

_IN_MEMORY = 8 * MB
_LONGEST_RST = 100_000  # docutils is some ten times slower than the other parsers


def parse(text: str, format: Format, id: str, settings: Settings) -> Markup:
    assert format and format != "text"
    if format == "rst" and len(text) > _LONGEST_RST:
        detail = f"text: reStructuredText may have {_LONGEST_RST:,} characters at most here"
        raise InvalidInputError(detail, code="limit_exceeded")
    try:
        markup = Markup(text, format, id)
    except InvalidInputError as error:
        raise InvalidInputError(f"text: {error.detail}", code=error.code) from None
    check_count("links", markup.wanted, settings)
    return markup


def parse_document(document: DocumentFields, id: str, settings: Settings) -> Markup:
    if document.sections:
        raise InvalidInputError("sections: are read from the markup, so leave them out")
    return parse(document.text or "", document.format, id, settings)


def read_batches(
    backend: Backend,
    targets: Targets,
    batches: Iterable[Batch],
    ids: Mapping[int, str],
    cleanup: ExitStack,
) -> Iterator[Batch]:
    """Reads all markup now. The results wait on disk until the caller has the write lock."""
    spool = cleanup.enter_context(SpooledTemporaryFile(_IN_MEMORY))  # noqa: SIM115
    count = 0
    for batch in batches:
        plain = _read_batch(backend, targets, batch, ids)
        try:
            pickle.dump(plain, spool)
            spool.flush()
        except OSError as error:
            detail = f"The documents cannot be put in the temporary folder: {error.strerror}"
            raise UnavailableError(detail) from error
        count += 1
    spool.seek(0)
    return (pickle.load(spool) for _ in range(count))


def _read_batch(backend: Backend, targets: Targets, batch: Batch, ids: Mapping[int, str]) -> Batch:
    row = 0
    try:
        parsed = {}
        for row, document in batch:
            if document.has_markup:
                parsed[row] = parse_document(document, ids[row], backend.settings)
        targets.look_up([link for markup in parsed.values() for link in markup.wanted])
        plain = []
        for row, document in batch:
            if row in parsed:
                read = parsed[row].document(targets.find)
                joined = _joined(read, document, ids[row])
                document = validate_document(joined, backend.settings, read["aliases"])
            plain.append((row, document))
    except InvalidInputError as error:
        raise in_row(row, error) from None
    return plain


def _joined(read: dict[str, Any], given: DocumentInput, id: str) -> dict[str, Any]:
    """What is given beside the markup is added to what it says, and wins over it."""
    file = PurePosixPath(id)
    passed_on = {"aliases", "accepted", "rejected", "reviewers", "verdicts", "renamed_from"}
    return given.model_dump(include=passed_on) | {
        "metadata_owners": given.metadata_owners or _owners(read["metadata"], given.metadata),
        "title": given.title or read["title"] or (file.stem if format_of(file) in PAGES else ""),
        "text": read["text"],
        **{name: read[name] for name in PLACES},
        "links": read["links"] + (given.links or []),
        **{
            field: read[field] | (getattr(given, field) or {})
            for field in ("anchors", "fragments", "metadata")
        },
    }


def _owners(front_matter: Metadata, given: Metadata | None) -> str | Owners:
    """With no metadata beside it, front matter replaces only what earlier front matter wrote."""
    if given is None:
        return MARKUP
    return all_owned({key: each for key, each in front_matter.items() if key not in given}, MARKUP)
