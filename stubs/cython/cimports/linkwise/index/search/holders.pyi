"""The names of `linkwise/index/search/holders.pxd`, as mypy should read them."""

from linkwise.index.search.holders import Holders as Holders
