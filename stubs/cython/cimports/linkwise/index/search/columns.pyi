"""The names of `linkwise/index/search/columns.pxd`, as mypy should read them."""

from linkwise.index.search.columns import Lists as Lists
from linkwise.index.search.columns import Pages as Pages
from linkwise.index.search.columns import Scope as Scope
