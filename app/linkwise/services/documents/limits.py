"""The limits on a document, each refused with the setting that raises it."""

from collections.abc import Sized
from typing import TYPE_CHECKING, Any

import cython
import orjson

from linkwise.errors import InvalidInputError
from linkwise.records import Metadata
from linkwise.settings import Settings

if TYPE_CHECKING:
    from linkwise.services.documents.inputs import DocumentInput

_COUNTED = {"links", "anchors", "aliases", "accepted", "rejected", "sections", "fragments"}
_COUNTED |= {"verdicts"}
_NAME_WEIGHT, _OFFSET_WEIGHT = 100, 10


def check_counts(fields: dict[str, Any], settings: Settings) -> None:
    """Of a document that is yet to be validated, so that the refusal is quick."""
    for field, value in fields.items():
        if field in _COUNTED and isinstance(value, (list, dict)):
            check_count(field, value, settings)


def check_sizes(document: "DocumentInput", settings: Settings) -> None:
    check_text(document.title or "", document.text or "", settings)
    if metadata := document.metadata:
        check_depth(metadata, settings)
        check_metadata_size(metadata, settings)
    for field in ("sections", "fragments"):
        if places := getattr(document, field):
            check_limit(field, len(orjson.dumps(places)), "bytes", "max_text_bytes", settings)


def weigh(document: "DocumentInput") -> int:
    """About the bytes that it takes in memory."""
    weight = 0
    for field, value in vars(document).items():
        if not value:
            continue
        if isinstance(value, str):
            weight += len(value)
        elif field == "unlinkable":
            weight += _OFFSET_WEIGHT * len(value)
        elif field in ("anchors", "metadata", "sections", "fragments", "verdicts"):
            weight += len(orjson.dumps(value))
        else:
            weight += _NAME_WEIGHT * len(value)
    return weight


def check_text(title: str, text: str, settings: Settings) -> None:
    # No character takes more than four bytes, so most texts need not be encoded.
    if (len(title) + len(text)) * 4 > settings.max_text_bytes:
        for field, content in (("title", title), ("text", text)):
            check_limit(field, len(content.encode()), "bytes", "max_text_bytes", settings)


def check_count(field: str, names: Sized, settings: Settings) -> None:
    if len(names) > settings.max_links:
        unit = "headings" if field == "sections" else "ids"
        check_limit(field, len(names), unit, "max_links", settings)


def check_depth(metadata: Metadata, settings: Settings) -> None:
    if _is_deeper(metadata, limit := settings.max_metadata_depth):
        raise _over_limit(f"metadata: is nested deeper than {limit} levels", "max_metadata_depth")


@cython.cfunc
def _is_deeper(value: object, levels: int) -> cython.bint:
    if not isinstance(value, (dict, list)):
        return False
    for child in value.values() if isinstance(value, dict) else value:
        if levels and _is_deeper(child, levels - 1):
            return True
    return not levels


def check_metadata_size(metadata: Metadata, settings: Settings) -> None:
    check_limit("metadata", len(orjson.dumps(metadata)), "bytes", "max_metadata_bytes", settings)


def _over_limit(fault: str, setting: str) -> InvalidInputError:
    return InvalidInputError(f"{fault} (LINKWISE_{setting.upper()})", code="limit_exceeded")


def check_limit(field: str, amount: int, unit: str, setting: str, settings: Settings) -> None:
    if amount > (limit := getattr(settings, setting)):
        raise _over_limit(f"{field}: has {amount} {unit}, over the limit of {limit}", setting)
