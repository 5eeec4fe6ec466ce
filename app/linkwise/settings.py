"""The server's settings. Entry points read them once and pass them down."""

from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

MB = 1024 * 1024


class Settings(BaseSettings):
    """Each field is read from `LINKWISE_<NAME>`."""

    model_config = SettingsConfigDict(env_prefix="LINKWISE_", env_ignore_empty=True, frozen=True)

    # Storage
    data_dir: Path = Path("linkwise-data")
    database_url: str | None = Field(default=None, repr=False)
    database_timeout_seconds: PositiveFloat = 30
    artifact_url: str | None = None

    # Access
    api_key: SecretStr | None = None
    read_key: SecretStr | None = None

    # Training
    auto_train: bool = True
    word_vectors: Path | None = None
    encoder: str | None = None
    device: str = "auto"

    # The live view
    backlog_documents: PositiveInt = 5000
    backlog_bytes: PositiveInt = 10 * MB
    max_views: PositiveInt = 32
    view_idle_seconds: PositiveFloat = 900

    # Limits
    max_body_bytes: PositiveInt = 64 * MB
    max_text_bytes: PositiveInt = 2 * MB
    max_metadata_bytes: PositiveInt = 64 * 1024
    max_metadata_depth: PositiveInt = 16
    max_links: PositiveInt = 10_000
    max_embed_documents: PositiveInt = 256
    max_filter_depth: PositiveInt = 16
