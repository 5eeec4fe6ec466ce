"""What every trainer takes and gives. Nothing here imports torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from linkwise.arrays import Floats, Ints, Sparse
from linkwise.models.interface import Model


@dataclass(frozen=True)
class DocumentNetwork:
    """N documents over V words. N is at least 1; V and the number of links may be 0."""

    counts: Sparse
    """(N, V) float32 word counts."""
    links: Sparse
    """(N, N) float32 ones, from source row to target column, with no self links."""
    words: Sequence[str]
    """(V,) each word as people most often wrote it."""
    tokens: Ints
    token_offsets: Ints
    """Document i reads `tokens[token_offsets[i]:token_offsets[i + 1]]`, as vocabulary columns.
    Only Word2Vec needs them."""

    def __post_init__(self) -> None:
        # Weighted copies share these indices, and SciPy sorts them in place when it sees fit.
        self.counts.sort_indices()


@dataclass(frozen=True)
class FitContext:
    seed: int = 0
    device: str = "auto"
    word_vectors_file: Path | None = None
    progress: Callable[[float], None] = lambda share_done: None
    note: Callable[[str], None] = lambda sentence: None
    """Tells the user, on the job, of something that did not go as asked."""
    shared: dict[object, Floats] = field(default_factory=dict)
    """Work that the next model to be fitted on the same network can use."""
    is_rough: bool = False
    """Whether only its cosines are wanted, to teach the ranker, so that it may take shortcuts."""


@dataclass(frozen=True)
class Fit:
    model: Model
    settings: BaseModel
    """The settings with every automatic choice filled in, so that a refit searches no more."""
