"""One thing that a search looks for. `sought.pxd` declares its layout and its kinds."""

from typing import TypeAlias

from cython.cimports.linkwise.arrays.native import i64
from cython.cimports.linkwise.text.sought import WORD

Phrase: TypeAlias = tuple[str, ...]
"""Words as they were written."""


class Sought:
    """A word or a pair, with all that may stand for it."""

    def __init__(self, token: str, word: str, start: i64, end: i64) -> None:
        self.token = token
        self.word = word
        """Normalised."""
        self.start, self.end, self.kind = start, end, WORD
        self.weight = 1.0
        """One for each time that it was typed, or less where others stand for it too."""
        self.parts: Phrase = ()
        """Of an identifier or a code, which may also be written apart."""
        self.alternatives: tuple[Phrase, ...] = ()
        self.is_in_code = False
        """Whether it is a part of a code, as `OPS` is of `OPS-12`."""
        self.is_code = self.may_be_misspelt = self.is_unfinished = False
