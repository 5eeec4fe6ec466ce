"""The collections that are studied, trained in this process with default settings."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.corpora import Document, read_corpus
from benchmarks.history.sites import Site
from benchmarks.views import indexed
from linkwise.index.base import with_version
from linkwise.index.view import View
from linkwise.models.settings import TrainingSettings
from linkwise.settings import Settings
from linkwise_worker.describing.description import Description
from linkwise_worker.fitting.fitter import Fitter, start_fitter

SITES = ("cargo-book", "rustc-guide", "garden")
NAMES = (*SITES, "postgresql-doc")


class Collections:
    def __init__(self, folder: Path, names: Sequence[str], fitter: Fitter) -> None:
        self.names = names
        self._folder, self._fitter = folder, fitter
        self.documents = cache(self._read)

    def train(self, documents: Sequence[Document], **models: dict[str, Any]) -> View:
        """With no ranker, which nothing here reads."""
        base = indexed(documents)[1]
        training = TrainingSettings.model_validate({"models": models} if models else {})
        view = with_version(base, self._fitter.start(base, training).result().version)
        assert view.placement is not None
        version = Description(view, 0).added_to(view.placement.version)
        return replace(view, placement=replace(view.placement, version=version))

    def _read(self, name: str) -> list[Document]:
        if name in SITES:
            return list(Site.read(self._folder / "history" / f"{name}.tar.gz").documents.values())
        return read_corpus(self._folder, name)


@contextmanager
def open_collections(folder: Path, names: Sequence[str]) -> Iterator[Collections]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        start_fitter(Settings(), Path(scratch)) as fitter,
    ):
        yield Collections(folder, names, fitter)
