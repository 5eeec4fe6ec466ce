"""Encode queries and drafts in an API process, which must never wait for a download."""

import logging
import threading
import time
from typing import TYPE_CHECKING, Self

from linkwise.arrays import Floats
from linkwise.models.encoder.interface import LOCAL, EncoderError, TextEncoder, Texts, Usage
from linkwise.models.encoder.opening import encoder_checksum, open_encoder

if TYPE_CHECKING:
    from linkwise.settings import Settings

log = logging.getLogger(__name__)

_RETRY_SECONDS = 10
# A server gets this long for one text, and for a batch. Once it has failed, it is given a rest.
_QUERY_SECONDS, _BATCH_SECONDS = 2, 30
_REST_SECONDS, _LONGEST_REST = 3, 300


class DraftEncoder:
    def __init__(self, name: str, usage: Usage = LOCAL) -> None:
        self.name, self._usage = name, usage
        self._encoder: TextEncoder | None = None
        self._checksum: str | None = None
        self._starting = threading.Lock()
        self._has_looked = threading.Event()
        self._retry_at = self._rests_until = 0.0
        self._strangers: set[str] = set()

    @classmethod
    def of(cls, settings: "Settings") -> Self | None:
        return cls(settings.encoder, Usage.of(settings)) if settings.encoder else None

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.name,)  # a cluster's nodes encode nothing, and get no key

    def start_loading(self) -> None:
        with self._starting:
            if time.monotonic() >= self._retry_at:
                self._retry_at = float("inf")
                threading.Thread(target=self._load, name="encoder", daemon=True).start()

    def encode(self, fingerprint: str, texts: Texts, is_query: bool) -> list[Floats] | None:
        """None while the model is missing or down, or is not the one with that fingerprint."""
        if self._encoder is None:
            self.start_loading()
            self._has_looked.wait()  # or the first replies after a restart would differ
        if (encoder := self._encoder) is None or time.monotonic() < self._rests_until:
            return None
        if encoder.fingerprint != fingerprint:
            self._warn_of_stranger(fingerprint)
            self.start_loading()  # the files may have changed since they were loaded
            return None
        prefix = self._usage.query_prefix if is_query else self._usage.text_prefix
        patience = _QUERY_SECONDS if len(texts) == 1 else _BATCH_SECONDS
        try:
            return encoder.encode_all(texts, prefix, patience)
        except EncoderError as error:
            log.error("A query went without the encoder. %s", error.detail)
            if error.pause is not None:
                rest = min(max(error.pause, _REST_SECONDS), _LONGEST_REST)
                self._rests_until = time.monotonic() + rest
            return None

    def _load(self) -> None:
        try:
            if (checksum := encoder_checksum(self.name, self._usage)) == self._checksum:
                return
            try:
                self._encoder = open_encoder(self.name, self._usage, download=False)
            except EncoderError:
                self._has_looked.set()
                self._encoder = open_encoder(self.name, self._usage, download=True)
            self._checksum = checksum
        except EncoderError as error:
            log.error("Queries go without the encoder. %s", error.detail)
        finally:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            self._has_looked.set()

    def _warn_of_stranger(self, fingerprint: str) -> None:
        if fingerprint not in self._strangers:
            self._strangers.add(fingerprint)
            log.warning(
                "Queries go without the encoder: the documents were encoded with other files or "
                "settings than this process has for %s.",
                self.name,
            )
