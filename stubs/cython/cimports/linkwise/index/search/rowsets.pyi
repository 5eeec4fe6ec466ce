"""The names of `linkwise/index/search/rowsets.pxd`, as mypy should read them."""

from linkwise.index.search.rowsets import RowSet as RowSet
from linkwise.index.search.rowsets import first_from as first_from

def bit_count(bits: int) -> int: ...
def lowest_bit(bits: int) -> int: ...
