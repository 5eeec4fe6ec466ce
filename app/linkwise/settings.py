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
    """Each field is read from `LINKWISE_<NAME>`, and `serve --help` prints its docstring."""

    model_config = SettingsConfigDict(
        env_prefix="LINKWISE_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )

    data_dir: Path = Path("linkwise-data")
    """The SQLite file, the artefacts and the caches. SQLite needs a local disk."""
    database_url: str | None = Field(default=None, repr=False)
    """postgresql://USER:PASSWORD@HOST/NAME, with any libpq options. It must be in UTF-8."""
    database_timeout_seconds: PositiveFloat = 30
    """How long a request waits for a lock or a connection before it gets a 503."""
    artifact_url: str | None = None
    """Another folder for the artefacts, or s3://bucket/prefix."""
    keep_deletions: NonNegativeInt = 100_000
    """How many deleted ids each collection keeps for readers of the change feed."""

    api_key: SecretStr | None = None
    """The key that opens every route."""
    read_key: SecretStr | None = None
    """The key that opens the queries and exports of every collection."""
    allow_anonymous: bool = False
    """Serve other machines without a key."""
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    """The sites whose pages may call the API, between commas. * needs a key."""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """debug also logs probes. warning and error log no line for each request."""

    auto_train: bool = True
    """Whether the worker trains by itself. It indexes either way."""
    word_vectors: Path | None = None
    """Pretrained word vectors for GELD, in word2vec's, GloVe's or fastText's .vec format."""
    encoder: str | None = None
    """A sentence encoder: a folder, a name on Hugging Face, or a server's model."""
    encoder_url: str | None = Field(default=None, repr=False)
    """A server that speaks OpenAI's /v1/embeddings, such as http://localhost:8080/v1."""
    encoder_key: SecretStr | None = None
    """That server's key."""
    encoder_query_prefix: str = ""
    """Put before each search and each input of /v1/embeddings, for models such as E5."""
    encoder_text_prefix: str = ""
    """Put before the text of each document and draft."""
    device: str = "auto"
    """Where torch trains, such as cpu or cuda:1. auto tries CUDA and then the CPU."""
    ray_address: str | None = None
    """A Ray cluster to train on, as HOST:PORT or ray://HOST:PORT."""
    quiet_seconds: PositiveFloat = 5
    """How long writes must pause before automatic jobs start."""
    max_model_age_seconds: PositiveFloat = 86_400
    """Once a version is this old, any change is enough to train again."""
    keep_versions: PositiveInt = 3
    """How many of the newest versions are kept, besides the active and the pinned ones."""
    lease_seconds: PositiveFloat = 60
    """A silent worker loses its job after this long. It must outlast the longest write."""

    backlog_documents: PositiveInt = 5000
    """How many documents an API process indexes by itself. Further ones are pending."""
    backlog_bytes: PositiveInt = 10 * MB
    """The same limit, on their texts and links."""
    max_views: PositiveInt = 32
    """How many collections an API process keeps loaded."""
    view_idle_seconds: PositiveFloat = 900
    """A collection that is not queried for this long is unloaded."""

    max_body_bytes: PositiveInt = 64 * MB
    """The largest request. One over 4 MB waits in the system's temporary folder."""
    max_rows: PositiveInt = 1_000_000
    """The most documents or links in one request."""
    max_upload_files: PositiveInt = 50_000
    """The most files and folders in an upload."""
    max_upload_bytes: PositiveInt = 512 * MB
    """The most that an upload may unpack to."""
    max_upload_seconds: PositiveInt = 600
    """The most processor time that importing an upload may take."""
    max_text_bytes: PositiveInt = 2 * MB
    """The limit on each of a document's text, its title, and its anchors together."""
    max_metadata_bytes: PositiveInt = 64 * 1024
    """The limit on a document's metadata, as compact JSON."""
    max_metadata_depth: int = Field(default=16, ge=1, le=64)
    """The most levels of objects and arrays in metadata, up to 64."""
    max_links: PositiveInt = 10_000
    """The limit on each of a document's links, aliases and rejected links."""
    max_embed_documents: PositiveInt = 256
    """The most documents in one call of /embed. /v1/embeddings takes at least 2,048."""
    max_filter_bytes: PositiveInt = 1 * MB
    """The limit on a request's filter, as JSON."""
    max_filter_depth: int = Field(default=16, ge=1, le=64)
    """The most levels in a filter, up to 64."""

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
