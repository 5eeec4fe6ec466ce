"""What a user may choose about training: the body of `POST /train`."""

from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from linkwise.models.registry import MODELS
from linkwise.text.languages import DEFAULT_LANGUAGE, LANGUAGES

MAX_DIMENSIONS = 512
_NULL = {"type": "null"}


def _refusal(message: str) -> PydanticCustomError:
    return PydanticCustomError("not_allowed", "{message}", {"message": message})


def _must_be(allowed: str) -> WrapValidator:
    """Pydantic names only the bound that was crossed; this names all that is allowed."""

    def check(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError:
            raise _refusal(f"must be {allowed}") from None

    return WrapValidator(check)


def _whole(low: int, high: int) -> WrapValidator:
    return _must_be(f"a whole number from {low} to {high}")


Dimensions = Annotated[int, Field(ge=1, le=MAX_DIMENSIONS), _whole(1, MAX_DIMENSIONS)]
DimensionsOrAuto = Annotated[
    Dimensions | Literal["auto"], _must_be(f'"auto" or a whole number from 1 to {MAX_DIMENSIONS}')
]
Epochs = Annotated[int, Field(ge=1, le=1000), _whole(1, 1000)]
EpochsOrAuto = Annotated[
    Epochs | Literal["auto"], _must_be('"auto" or a whole number from 1 to 1000')
]
Share = Annotated[float, Field(ge=0, le=1), _must_be("a number from 0 to 1")]
Step = Annotated[float, Field(gt=0, le=1), _must_be("a number above 0 and at most 1")]
WordVectorSource = Literal["auto", "linked", "lsa", "pmi", "skip-gram", "cbow", "pretrained"]


def _allow_null(schema: dict[str, Any]) -> None:
    for field in schema["properties"].values():
        kind = {key: field.pop(key) for key in field.keys() - {"title", "description", "default"}}
        kinds = kind.get("anyOf", [kind])
        field["anyOf"] = kinds if _NULL in kinds else [*kinds, _NULL]


class _Settings(BaseModel):
    """Null stands for a setting's default."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, strict=True, json_schema_extra=_allow_null
    )

    @model_validator(mode="before")
    @classmethod
    def _name_known_fields(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for name in given:
            if name not in (known := cls.model_fields):
                raise _refusal(f"{name!r:.80} is unknown; choose from {', '.join(known)}")
        return {name: value for name, value in given.items() if value is not None}


class ModelSettings(_Settings):
    form: Literal["adapted", "paper"] = Field(
        default="adapted", description="`paper` keeps to the paper's equations."
    )
    prominence: Share = Field(
        default=1.0,
        description="In the adapted form: how far being linked to raises a document's cosines.",
    )


class GeldSettings(ModelSettings):
    """Gaussian Embedding of Linked Documents."""

    dimensions: DimensionsOrAuto = Field(
        default="auto",
        description="Length of word and document vectors. `auto` follows the collection's size.",
    )
    eta: Annotated[Share | Literal["auto"], _must_be('"auto" or a number from 0 to 1')] = Field(
        default="auto",
        description="Weight of a link; a word weighs 1 − eta. `auto` uses held-out links.",
    )
    delta: Step = Field(default=0.1, description="Size of the first step.")
    gamma: Share = Field(
        default=0.2, description="How fast steps shrink: step k is delta·k^(−gamma)."
    )
    epochs: Epochs = 40
    directed: Annotated[bool, _must_be("true or false")] = Field(
        default=False,
        description="Whether links keep their direction; otherwise each counts both ways.",
    )
    word_vectors: WordVectorSource = Field(
        default="auto",
        description="`auto` is `linked` (the paper's form: `lsa`), or `pmi` if that does better.",
    )
    breadth: Share = Field(
        default=0.0,
        description="For an SVD: how far broad subjects outweigh fine distinctions.",
    )
    window: Annotated[int, Field(ge=1, le=50), _whole(1, 50)] = Field(
        default=10, description="Context words on each side, for `skip-gram` and `cbow`."
    )
    word_epochs: EpochsOrAuto = Field(
        default="auto",
        description="Passes of `skip-gram` or `cbow`. `auto` gives small corpora more.",
    )


class AdjEncSettings(ModelSettings):
    """Adjacent-Encoder and Adjacent-Encoder-X."""

    topics: DimensionsOrAuto = Field(
        default="auto", description="Hidden units. `auto` follows the collection's size."
    )
    details: Annotated[
        Annotated[int, Field(ge=0, le=MAX_DIMENSIONS)] | Literal["auto"],
        _must_be(f'"auto" or a whole number from 0 to {MAX_DIMENSIONS}'),
    ] = Field(
        default="auto",
        description="Entries after the topics in a vector, for what topics are too broad to keep. "
        "`auto` adds none if `topics` is a number.",
    )
    epochs: EpochsOrAuto = Field(default="auto", description="`auto` stops on held-out links.")
    learning_rate: Step = Field(default=0.006, description="Adam's step size.")
    noise: Share = Field(default=0.0, description="Denoising variant: the input noise's deviation.")
    contraction: Annotated[float, Field(ge=0, le=10), _must_be("a number from 0 to 10")] = Field(
        default=0.0, description="Contractive variant: the weight of the Jacobian's squared norm."
    )
    k_sparse: Annotated[
        bool | Annotated[int, Field(ge=0, le=MAX_DIMENSIONS)],
        _must_be("true, false or a whole number from 0 to `topics`"),
    ] = Field(
        default=False, description="K-sparse variant: the topics kept. `true` keeps half, 0 all."
    )

    @model_validator(mode="after")
    def _keep_no_more_than_there_are(self) -> Self:
        if self.topics != "auto" and self.k_sparse > self.topics:
            raise _refusal(
                f"k_sparse must be true, false or a whole number from 0 to topics ({self.topics})"
            )
        return self

    @property
    def kept_topics(self) -> int:
        """Once `topics` is a number."""
        if self.k_sparse is True:
            return max(1, int(self.topics) // 2)
        return self.k_sparse or int(self.topics)


_CHOICES: dict[str, Any] = {
    name: (resolve_name(model.settings) | None, Field(None, exclude_if=lambda given: given is None))
    for name, model in MODELS.items()
}
ModelChoice = create_model(
    "ModelChoice",
    __base__=_Settings,
    __doc__="The models to train, with their settings: `{}` keeps the last, null resets them.",
    **_CHOICES,
)


class TrainingSettings(_Settings):
    models: ModelChoice = ModelChoice.model_validate(  # type: ignore[valid-type]
        {name: {} for name, model in MODELS.items() if model.by_default}
    )
    language: str = Field(
        default=DEFAULT_LANGUAGE,
        description="Decides stems and stop words. With `auto`, search recognises each page's.",
        json_schema_extra={"enum": list(LANGUAGES)},
    )
    seed: Annotated[int, Field(ge=0, le=2**32 - 1), _whole(0, 2**32 - 1)] = 0
    warm_start: bool = Field(
        default=True,
        description="Keep the active version's automatic choices, if little has changed since.",
    )

    @field_validator("models")
    @classmethod
    def _train_something(cls, models: BaseModel) -> BaseModel:
        if not models.model_dump():
            raise _refusal(f"must name at least one of {', '.join(MODELS)}")
        return models

    @field_validator("language", mode="before")
    @classmethod
    def _know_the_language(cls, language: Any) -> Any:
        if language not in LANGUAGES:
            raise _refusal(f"must be one of {', '.join(LANGUAGES)}")
        return language

    def as_stored(self) -> dict[str, Any]:
        """Every setting as JSON, but the language only if somebody chose it."""
        return self.model_dump(mode="json", exclude={"language"} - self.model_fields_set)

    def chosen(self) -> dict[str, BaseModel]:
        """Each model to train, by name, with its settings."""
        fields: dict[str, BaseModel | None] = dict(self.models)
        return {name: given for name, given in fields.items() if given is not None}
