"""What the job loop gives a task, and what it takes back to publish."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linkwise.models.settings import TrainingSettings
from linkwise.models.version import Version
from linkwise.settings import Settings
from linkwise.store.artefacts import ArtefactStore
from linkwise.store.database import Database


@dataclass(frozen=True)
class Task:
    settings: Settings
    database: Database
    artefacts: ArtefactStore
    collection_id: int
    training: TrainingSettings
    """A training job's settings; for other jobs, the collection's remembered ones."""
    version_key: str | None
    """The version to work with: the one to activate, or else the active one."""
    base_key: str | None
    encodings_key: str | None
    scratch: Path
    """An empty folder that the job loop removes afterwards."""
    report: Callable[[str, float], None]
    """Takes the stage's name and the whole job's progress, from 0 to 1."""
    indexing_revision: int = 0
    """The collection's as the job began. A base that it builds follows those settings, or later."""

    def stage(self, name: str, start: float, end: float) -> Callable[[float], None]:
        """Begin a stage. The result takes the stage's own progress."""
        self.report(name, start)
        return lambda share: self.report(name, start + share * (end - start))

    def version(self) -> Version | None:
        return Version.load(self.artefacts.fetch(self.version_key)) if self.version_key else None


@dataclass(frozen=True)
class NewBase:
    folder: Path
    revision: int
    documents: int


@dataclass(frozen=True)
class NewVersion:
    folder: Path
    revision: int
    """The collection's revision that it was trained on."""
    documents: int
    summary: dict[str, Any]
    """JSON for `GET /models`; `linkwise.models.summary.VersionSummary` describes it."""


@dataclass(frozen=True)
class Products:
    """Sealed bundles in the task's scratch folder, to be published together or not at all."""

    version: NewVersion | None = None
    base: NewBase | None = None
    digest: Path | None = None
    encodings: Path | None = None
    encoder_checksum: str = ""
    """Of the files that the collection's encodings, new or not, now come from."""
    has_more: bool = False
    """The encodings are one instalment, so another job should follow."""
