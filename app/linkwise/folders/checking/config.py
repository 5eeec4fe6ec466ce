"""The settings in `.linkwise.toml`, under those of the command line."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from linkwise.errors import InvalidInputError
from linkwise.readers.decoding import check_encoding
from linkwise.readers.sites.config import read_text
from linkwise.readers.sites.names import SiteName
from linkwise.text.languages import DEFAULT_LANGUAGE, LANGUAGES
from linkwise.validation import describe_errors

FILE_NAME = ".linkwise.toml"


class _Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        validate_by_name=True,
        alias_generator=lambda name: name.replace("_", "-"),
    )


class Rule(_Table):
    """Silences the findings that match all of its patterns."""

    kind: Literal["broken", "missing"] | None = None
    file: str | None = None
    text: str | None = None
    target: str | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("needs a kind, file, text or target")
        return self


class Config(_Table):
    site: SiteName | None = None
    base_url: str | None = None
    encoding: str | None = None
    language: str = DEFAULT_LANGUAGE
    exclude: list[str] = []
    allow_unwritten: bool = False
    baseline: Path | None = None
    strict: bool = False
    max_missing: int = Field(default=20, ge=0)
    min_score: float | None = Field(default=None, ge=0, le=1)
    ignore: list[Rule] = []

    @field_validator("language")
    @classmethod
    def _is_known(cls, language: str) -> str:
        if language not in LANGUAGES:
            raise ValueError(f"should be one of {', '.join(LANGUAGES)}")
        return language


class _File(_Table):
    check: Config = Config()


def load_config(folder: Path, file: Path | None, flags: dict[str, Any]) -> Config:
    """The file's settings, under the `flags` that are not None. Their `exclude` adds to its own."""
    file = file or _nearest(folder.resolve())
    try:
        stated = _File.model_validate(tomllib.loads(read_text(file)) if file else {}).check
    except ValidationError as error:
        raise InvalidInputError(f"{file}: {describe_errors(error.errors())}") from None
    except (InvalidInputError, OSError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"{file}: {error}") from None
    if file and stated.baseline:
        stated = stated.model_copy(update={"baseline": file.parent / stated.baseline})
    given = {name.replace("_", "-"): value for name, value in flags.items() if value is not None}
    given["exclude"] = [*stated.exclude, *given.get("exclude", ())]
    try:
        config = Config.model_validate(stated.model_dump(by_alias=True, exclude_unset=True) | given)
    except ValidationError as error:
        raise InvalidInputError(f"--{describe_errors(error.errors())}") from None
    if config.encoding:
        check_encoding(config.encoding)
    return config


def matches(path: str, glob: str) -> bool:
    """Whether a glob fits the name or the whole path, of the file or of a folder above it."""
    parts, glob = path.split("/"), glob.removeprefix("./").rstrip("/")
    above = ("/".join(parts[: count + 1]) for count in range(len(parts)))
    return any(name == glob or fnmatchcase(name, glob) for name in (*parts, *above))


def _nearest(folder: Path) -> Path | None:
    for place in (folder, *folder.parents):
        if (place / FILE_NAME).is_file():
            return place / FILE_NAME
        if (place / ".git").exists():
            break
    return None
