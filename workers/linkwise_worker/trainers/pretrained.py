"""Word vectors from a word2vec, GloVe or fastText file."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import open as open_compressed

from linkwise.arrays import Floats
from linkwise.errors import TrainingError
from linkwise.text.analyser import fold

_MOST_ENTRIES = 500_000
"""Published files list frequent words first; the rest would cost gigabytes and add little."""
_HEADER = re.compile(r"\d+\s+\d+\s*")


def pretrained_vectors(path: Path | None, words: Sequence[str], dimensions: int) -> Floats:
    """Longer vectors are reduced to `dimensions` by SVD, and shorter ones padded with zeros."""
    if path is None:
        raise TrainingError(
            'word_vectors is "pretrained", but the server has no LINKWISE_WORD_VECTORS file'
        )
    entries = _load(path)
    # The word as written; failing that, the file's commonest form that differs in case or accents.
    folded = {fold(key): key for key in reversed(entries.index_to_key) if key}
    keys = [word if word in entries else folded.get(fold(word)) for word in words]
    rows = [row for row, key in enumerate(keys) if key is not None]
    if not rows:
        raise TrainingError(f"{path.name} has none of the collection's {len(words)} words")
    table = entries[[keys[row] for row in rows]]
    broken = np.flatnonzero(~(np.abs(table) < 1e9).all(axis=1))
    if len(broken):
        word = keys[rows[broken[0]]]
        raise TrainingError(f"{path.name} has an infinite, huge or NaN value for {word!r}")
    if table.shape[1] > dimensions:
        table = table @ np.linalg.svd(table, full_matrices=False)[2][:dimensions].T
    vectors = np.zeros((len(words), dimensions), np.float32)
    vectors[rows, : table.shape[1]] = table
    return vectors


def _load(path: Path) -> KeyedVectors:
    try:
        with open_compressed(str(path), encoding="utf-8-sig", errors="replace") as text:
            has_header = _HEADER.fullmatch(text.readline(100))
        return KeyedVectors.load_word2vec_format(
            str(path),
            binary=".bin" in path.suffixes,
            no_header=not has_header,
            limit=_MOST_ENTRIES,
            encoding="utf-8-sig",
            unicode_errors="replace",  # word2vec cuts long words in the middle of a character
        )
    except (OSError, EOFError, ValueError, MemoryError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise TrainingError(
            f"cannot read {path.name} (LINKWISE_WORD_VECTORS) as word2vec, GloVe or fastText .vec "
            f"word vectors: {reason!s:.200}"
        ) from error
