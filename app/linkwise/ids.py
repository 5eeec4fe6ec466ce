"""What may name a document or a collection."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema

MAX_ID_BYTES = 512
COLLECTION_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"
is_collection_name = re.compile(COLLECTION_PATTERN).fullmatch

_CONTROL_CHARACTERS = r"\u0000-\u001f\u007f-\u009f"
_find_forbidden = re.compile(rf"[{_CONTROL_CHARACTERS}\ud800-\udfff]").search
_STRING_SCHEMA = {
    "type": "string",
    "minLength": 1,
    "maxLength": MAX_ID_BYTES,
    "pattern": f"^[^{_CONTROL_CHARACTERS}]+$",
}


def check_id(value: object) -> str:
    """The id that `value` stands for. Raises ValueError if it cannot be one."""
    if type(value) is str and 2 < len(value) <= MAX_ID_BYTES // 4 and value.isprintable():
        return value  # nearly all, and a load has millions
    if type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        raise ValueError("an id must be a string or an integer")
    if forbidden := _find_forbidden(value):
        if forbidden[0] >= "\ud800":  # as Python reads the bytes of a file's name that are no text
            raise ValueError("an id must be valid UTF-8; if it is a file's name, rename the file")
        raise ValueError(f"an id cannot hold the control character U+{ord(forbidden[0]):04X}")
    if not 0 < len(value.encode()) <= MAX_ID_BYTES:
        raise ValueError(f"an id must be 1 to {MAX_ID_BYTES} bytes long in UTF-8")
    if value in (".", ".."):
        raise ValueError("'.' and '..' cannot be ids, because a URL's path cannot hold them")
    return value


def _check_key_name(name: str) -> str:
    if not name.strip() or _find_forbidden(name):
        raise ValueError("a key's name is one line of text")
    return name.strip()


KeyName = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_check_key_name)]
DocumentId = Annotated[
    str,
    PlainValidator(check_id),
    WithJsonSchema({"anyOf": [_STRING_SCHEMA, {"type": "integer"}]}, mode="validation"),
    WithJsonSchema({"type": "string"}, mode="serialization"),
]
# A report on each of a million bad ids would take far more memory than the request did.
DocumentIds = Annotated[list[DocumentId], Field(fail_fast=True)]
