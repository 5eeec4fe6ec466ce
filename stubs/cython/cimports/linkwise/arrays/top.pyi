"""The names of `linkwise/arrays/top.pxd`, as mypy should read them."""

from linkwise.arrays.top import Top as Top
