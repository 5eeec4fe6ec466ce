"""An encoder behind a server that speaks OpenAI's `/v1/embeddings`."""

import hashlib
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import numpy as np
import orjson

from linkwise.arrays import Floats, unit_rows
from linkwise.models.encoder.interface import EncoderError, Texts, Usage

if TYPE_CHECKING:
    import httpx

# In characters. A page's later passages start within the first thousand bytes.
_TITLE, _OPENING, _SHORTEST = 200, 1200, 100
_READ_CHARACTERS = 20_000
_REQUEST_SECONDS = 60
_TRIES, _FIRST_PAUSE = 5, 0.25
_TRY_AGAIN = {408, 429, 500, 502, 503, 504}
_TOO_MUCH = {400, 413, 422}  # servers differ in how they refuse too many texts, or too long a one
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def fingerprint_of(name: str, usage: Usage) -> str:
    """The address counts, since some servers run one model whatever a request names."""
    address = usage.url and _endpoint(usage.url).partition("?")[0]
    return hashlib.sha256(orjson.dumps([name, address, usage.text_prefix])).hexdigest()


def _endpoint(url: str) -> str:
    """From a server's address, its base URL as OpenAI's clients take it, or the route's own."""
    parts = urlsplit(url)
    base = parts.path.rstrip("/").removesuffix("/embeddings") if parts.path.strip("/") else "/v1"
    return parts._replace(path=f"{base}/embeddings").geturl()


class RemoteEncoder:
    """A `TextEncoder` whose batches shrink to what the server takes."""

    def __init__(self, name: str, usage: Usage) -> None:
        import httpx

        assert usage.url
        self._name, self._key, self._url = name, usage.key, _endpoint(usage.url)
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {usage.key}"} if usage.key else {},
            trust_env=urlsplit(usage.url).hostname not in _LOOPBACK,  # no proxy reaches that
        )
        self.fingerprint = fingerprint_of(name, usage)
        self.batch = 32

    @cached_property
    def dimensions(self) -> int:
        return len(self._vectors(["probe"], _REQUEST_SECONDS)[0])

    def encode_all(self, texts: Texts, prefix: str, patience: float) -> list[Floats]:
        openings = [
            f"{_narrowed(title)[:_TITLE]}\n{_narrowed(text)[:_OPENING]}".strip()
            for title, text in texts
        ]
        sent = [prefix + opening for opening in openings if opening]  # a blank one is refused
        found = self._vectors(sent, patience) if sent else []
        nothing, rest = (
            np.zeros(len(found[0]) if found else self.dimensions, np.float32),
            iter(found),
        )
        return [next(rest) if opening else nothing for opening in openings]

    def _vectors(self, inputs: list[str], patience: float) -> list[Floats]:
        found: list[Floats] = []
        size = self.batch
        while sent := inputs[len(found) : len(found) + size]:
            response = self._post(sent, patience)
            is_too_much = response.status_code in _TOO_MUCH
            if is_too_much and len(sent) > 1:
                size = (len(sent) + 1) // 2
            elif is_too_much and len(sent[0]) > _SHORTEST:
                inputs[len(found)], size = sent[0][: len(sent[0]) // 2], self.batch
            else:
                found += self._read(response, len(sent))
        return found

    def _post(self, inputs: list[str], patience: float) -> "httpx.Response":
        import httpx

        body = {"model": self._name, "input": inputs, "encoding_format": "float"}
        deadline = time.monotonic() + patience
        for attempt in range(_TRIES):
            seconds, asked = min(max(deadline - time.monotonic(), 0.1), _REQUEST_SECONDS), 0.0
            try:
                response = self._http.post(self._url, json=body, timeout=seconds)
                if response.status_code not in _TRY_AGAIN:
                    return response
                cause, asked = _refusal(response), _retry_after(response)
            except httpx.HTTPError as error:
                cause = f"did not answer ({type(error).__name__}: {error})"
            pause = max(asked, _FIRST_PAUSE * 4**attempt)
            if attempt + 1 == _TRIES or time.monotonic() + pause >= deadline:
                break
            time.sleep(pause)
        raise self._error(cause, asked)

    def _read(self, response: "httpx.Response", count: int) -> list[Floats]:
        if not response.is_success:
            raise self._error(_refusal(response))
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            data = sorted(orjson.loads(response.content)["data"], key=lambda e: e.get("index", 0))
            vectors = np.array([entry["embedding"] for entry in data], np.float32)
            if vectors.ndim == 2 and len(vectors) == count and np.isfinite(vectors).all():
                return list(unit_rows(vectors))
        raise self._error("did not answer with a vector for each text, in OpenAI's format")

    def _error(self, cause: str, pause: float | None = None) -> EncoderError:
        cause = cause.replace(self._key, "…") if self._key else cause
        return EncoderError(self._name, f"{self._url.partition('?')[0]} {cause:.400}", pause)


def _narrowed(text: str) -> str:
    """Boilerplate leaves wide gaps."""
    return " ".join(text[:_READ_CHARACTERS].split())


def _refusal(response: "httpx.Response") -> str:
    # What a server says of a wrong key may quote part of it.
    is_of_key = response.status_code in (401, 403)
    return f"answered {response.status_code}: " + (
        "check LINKWISE_ENCODER_KEY" if is_of_key else response.text
    )


def _retry_after(response: "httpx.Response") -> float:
    """In seconds. The header gives those, or a date."""
    asked: str = response.headers.get("retry-after", "")
    with suppress(ValueError):
        if asked.replace(".", "", 1).isdecimal():
            return float(asked)
        return max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    return 0
