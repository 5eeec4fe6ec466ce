"""The names of `linkwise/text/sought.pxd`, as mypy should read them."""

from linkwise.text.sought import Sought as Sought

WORD: int
JOINED: int
BIGRAM: int
