"""The findings that a team knows of, so that only new ones fail a run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal
from unicodedata import normalize

import orjson
from pydantic import BaseModel, ValidationError

from linkwise.errors import InvalidInputError
from linkwise.folders.checking.findings import Finding, as_text
from linkwise.messages import reason_of
from linkwise.readers.decoding import decode
from linkwise.validation import describe_errors


class _Known(BaseModel):
    """It has no line, so it outlasts edits. A missing link is the same at any words."""

    kind: Literal["broken", "missing"]
    file: str
    text: str | None = None
    target: str | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        name = self.text if self.kind == "broken" else self.target
        return self.kind, normalize("NFC", self.file), normalize("NFC", name or "")


class _File(BaseModel):
    findings: list[_Known]


class Baseline:
    def __init__(self, file: Path | None = None) -> None:
        """With no file, nothing is known."""
        self._left = Counter(known.key for known in _read(file)) if file else Counter()

    def take(self, finding: Finding, former_files: Iterable[str] = ()) -> bool:
        """Whether it is known. Each entry excuses one finding, so a further like it is new."""
        kind, file, name = _known(finding).key
        for key in ((kind, each, name) for files in ([file], former_files) for each in files):
            if self._left[key] > 0:
                self._left[key] -= 1
                return True
            if not self._left:
                break
        return False

    @property
    def broken_left(self) -> int:
        """How many broken links it lists that were not taken."""
        return sum(count for key, count in self._left.items() if key[0] == "broken")


def write_baseline(file: Path, findings: Sequence[Finding]) -> None:
    """Sorted and one to a line, so that branches merge."""
    entries = sorted(map(_known, findings), key=lambda known: known.key)
    lines = b",\n".join(orjson.dumps(known.model_dump(exclude_none=True)) for known in entries)
    try:
        if file.exists() and file.stat().st_size:
            _read(file)  # never over a file of another kind
        file.write_bytes(b'{"findings": [\n%s\n]}\n' % lines)
    except OSError as error:
        raise InvalidInputError(f"{file}: {reason_of(error)}") from None


def _known(finding: Finding) -> _Known:
    file = as_text(finding.file)
    if finding.kind == "broken":
        return _Known(kind="broken", file=file, text=as_text(finding.text))
    return _Known(kind="missing", file=file, target=finding.target)


def _read(file: Path) -> list[_Known]:
    try:
        return _File.model_validate_json(decode(file.read_bytes())).findings
    except FileNotFoundError:
        raise InvalidInputError(
            f"{file}: there is no such baseline; --write-baseline makes it"
        ) from None
    except ValidationError as error:
        reason = describe_errors(error.errors())
        raise InvalidInputError(f"{file} is no baseline: {reason}") from None
    except (InvalidInputError, OSError) as error:
        raise InvalidInputError(f"{file}: {reason_of(error)}") from None
