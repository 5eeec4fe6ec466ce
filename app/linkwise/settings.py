"""The server's settings. Entry points read them once and pass them down."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

MB = 1024 * 1024


class Settings(BaseSettings):
    """Each field is read from `LINKWISE_<NAME>`."""

    model_config = SettingsConfigDict(
        env_prefix="LINKWISE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    # Storage
    data_dir: Path = Path("linkwise-data")
    database_url: str | None = Field(default=None, repr=False)
    database_timeout_seconds: PositiveFloat = 30
    artifact_url: str | None = None
    keep_deletions: NonNegativeInt = 100_000  # for readers of the change feed

    # Access
    api_key: SecretStr | None = None
    read_key: SecretStr | None = None
    allow_anonymous: bool = False
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()

    # Logs
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    # Training
    auto_train: bool = True
    word_vectors: Path | None = None
    encoder: str | None = None
    encoder_url: str | None = Field(default=None, repr=False)
    encoder_key: SecretStr | None = None
    encoder_query_prefix: str = ""
    encoder_text_prefix: str = ""
    device: str = "auto"
    ray_address: str | None = None
    quiet_seconds: PositiveFloat = 5  # how long writes must pause before automatic jobs start
    max_model_age_seconds: PositiveFloat = 86_400
    keep_versions: PositiveInt = 3
    lease_seconds: PositiveFloat = 60  # must outlast the longest write

    # The live view
    backlog_documents: PositiveInt = 5000
    backlog_bytes: PositiveInt = 10 * MB
    max_views: PositiveInt = 32
    view_idle_seconds: PositiveFloat = 900

    # Limits
    max_body_bytes: PositiveInt = 64 * MB
    max_rows: PositiveInt = 1_000_000
    max_upload_files: PositiveInt = 50_000
    max_upload_bytes: PositiveInt = 512 * MB
    max_upload_seconds: PositiveInt = 600
    max_text_bytes: PositiveInt = 2 * MB
    max_metadata_bytes: PositiveInt = 64 * 1024
    max_metadata_depth: int = Field(default=16, ge=1, le=64)
    max_links: PositiveInt = 10_000
    max_embed_documents: PositiveInt = 256
    max_filter_bytes: PositiveInt = 1 * MB
    max_filter_depth: int = Field(default=16, ge=1, le=64)

    @property
    def has_key(self) -> bool:
        return self.api_key is not None or self.read_key is not None

    @field_validator("api_key", "read_key", "encoder_key")
    @classmethod
    def _fit_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is None:
            return None
        value = key.get_secret_value().strip()  # a mounted secret often ends in a newline
        if not re.fullmatch(r"[!-~]+", value):
            raise ValueError("a key is made of printable ASCII characters, without spaces")
        return SecretStr(value)

    @field_validator("ray_address")
    @classmethod
    def _name_a_head(cls, address: str | None) -> str | None:
        found = re.fullmatch(r"(?:ray://)?(?:[\w.-]+|\[[\da-f:]+\]):(\d{1,5})", address or "")
        if address and not (found and int(found[1]) < 1 << 16):
            raise ValueError("give the cluster's head as HOST:PORT or ray://HOST:PORT")
        return address

    @field_validator("encoder_url")
    @classmethod
    def _name_a_server(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?([/?]\S*)?", url):
            raise ValueError(
                "give an address such as http://localhost:8080/v1, and any key in "
                "LINKWISE_ENCODER_KEY"
            )
        return url

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_origins(cls, origins: str | tuple[str, ...]) -> tuple[str, ...]:
        listed = origins.replace(",", " ").split() if isinstance(origins, str) else origins
        cleaned = tuple(origin.lower().removesuffix("/") for origin in listed)
        for origin in cleaned:
            if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/*]+", origin):
                raise ValueError(f"{origin!r} is not an origin such as https://wiki.example.com")
        return cleaned

    @field_validator("log_level", mode="before")
    @classmethod
    def _ignore_case(cls, level: str) -> str:
        return level.lower()

    @model_validator(mode="after")
    def _check_access(self) -> Self:
        if self.api_key is not None and self.api_key == self.read_key:
            raise ValueError("LINKWISE_READ_KEY must differ from LINKWISE_API_KEY")
        if "*" in self.cors_origins and not self.has_key:
            raise ValueError("LINKWISE_CORS_ORIGINS=* needs a key, or any web page could write")
        return self

    @model_validator(mode="after")
    def _check_encoder(self) -> Self:
        if self.encoder_url and not self.encoder:
            raise ValueError("LINKWISE_ENCODER_URL needs LINKWISE_ENCODER, the name of its model")
        return self
