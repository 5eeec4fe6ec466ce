"""Split text into words and punctuation marks, exactly as they were written."""

import re
from collections.abc import Iterator

from icu4py.breakers import WordBreaker

_CHUNK = re.compile(r"\S+")
# ICU keeps `numpy.linalg.norm` whole, but people search for its parts. `3.14` stays whole.
_DOT_IN_NAME = re.compile(r"((?<=\D)[.:．：]|[.:．：](?=\D))")


def split_chunk(chunk: str) -> list[str]:
    """Split a run of text that holds no white space. The tokens add up to the chunk."""
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    return [
        token for word in WordBreaker(chunk, "en") for token in _DOT_IN_NAME.split(word) if token
    ]


def token_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each token, in code points."""
    for chunk in _CHUNK.finditer(text):
        start = chunk.start()
        for token in split_chunk(chunk.group()):
            yield start, start + len(token)
            start += len(token)
