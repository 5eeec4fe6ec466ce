"""The names of `linkwise/index/selection.pxd`, as mypy should read them."""

from linkwise.index.selection import Selection as Selection
