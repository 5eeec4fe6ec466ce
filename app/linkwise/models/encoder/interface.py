"""What an encoder offers, whether it runs here or behind a server."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, Self

from linkwise.arrays import Floats
from linkwise.errors import TrainingError

if TYPE_CHECKING:
    from linkwise.settings import Settings

Texts = Sequence[tuple[str, str]]
"""Titles and texts."""


class EncoderError(TrainingError):
    """The encoder failed. A server that is down or busy has a `pause`: its seconds, or 0."""

    def __init__(self, name: str, cause: object, pause: float | None = None) -> None:
        super().__init__(f"LINKWISE_ENCODER={name} cannot be used: {' '.join(str(cause).split())}")
        self.pause = pause


@dataclass(frozen=True)
class Usage:
    """The `LINKWISE_ENCODER_*` settings: where a model runs, and what it wants before a text."""

    url: str | None = field(default=None, repr=False)
    key: str | None = field(default=None, repr=False)
    query_prefix: str = ""
    text_prefix: str = ""

    @classmethod
    def of(cls, settings: "Settings") -> Self:
        key = settings.encoder_key and settings.encoder_key.get_secret_value()
        prefixes = settings.encoder_query_prefix, settings.encoder_text_prefix
        return cls(settings.encoder_url, key or None, *prefixes)


LOCAL = Usage()


class TextEncoder(Protocol):
    """Turns texts into vectors. Threads may share it."""

    fingerprint: str
    """Encoders with the same fingerprint give documents the same vectors."""
    batch: int
    """How many texts are worth one call."""

    @property
    def dimensions(self) -> int: ...

    def encode_all(self, texts: Texts, prefix: str, patience: float) -> list[Floats]:
        """Each is of length 1, or zero for a text that the model cannot read.

        A server gets `patience` seconds to answer each request, retries included.
        """
