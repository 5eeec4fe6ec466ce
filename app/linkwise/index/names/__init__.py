"""The phrases that name documents, and how the collection uses them."""

from linkwise.index.names.index import NameIndex
from linkwise.index.names.sources import NameKind, Names
from linkwise.index.names.stream import BREAK, LONGEST, Stream
from linkwise.index.names.table import NameTable, are_covered

__all__ = [
    "BREAK",
    "LONGEST",
    "NameIndex",
    "NameKind",
    "NameTable",
    "Names",
    "Stream",
    "are_covered",
]
