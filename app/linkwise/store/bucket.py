"""Bundles in an S3-compatible store. Its endpoint and credentials are the `AWS_*` variables."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

from linkwise.errors import UnavailableError


class Bucket:
    def __init__(self, url: str) -> None:
        with _s3_errors():
            self._store = S3Store.from_url(
                url,
                # Requests wait on this, so an outage must show quickly.
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
                # A large file may take long if it keeps moving. HTTP needs an http:// endpoint.
                client_options={"timeout": "1h", "read_timeout": "30s", "allow_http": True},
            )

    def keys(self) -> set[str]:
        with _s3_errors():
            return set(self._store.list_with_delimiter()["common_prefixes"])

    def upload(self, key: str, folder: Path) -> None:
        with _s3_errors():
            for path in folder.iterdir():
                self._store.put(f"{key}/{path.name}", path)

    def download(self, key: str, folder: Path) -> None:
        """Fetch whatever is there: the bundle's own manifest tells whether that is all."""
        folder.mkdir()
        for name in self._objects(key):
            with (folder / Path(name).name).open("wb") as file:
                file.writelines(self._chunks(name))

    def delete(self, key: str) -> None:
        if names := self._objects(key):
            with _s3_errors():
                self._store.delete(names)

    def _objects(self, key: str) -> list[str]:
        with _s3_errors():
            return [entry["path"] for entry in self._store.list(key).collect()]

    def _chunks(self, name: str) -> Iterator[bytes]:
        with _s3_errors():
            yield from self._store.get(name)


@contextmanager
def _s3_errors() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        cause = " ".join(str(error).partition("Debug source")[0].split())[:500]
        raise UnavailableError(f"S3 failed: {cause}", code="artefacts_unavailable") from error
