"""Documents and links as users write them."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from linkwise.errors import InvalidInputError
from linkwise.folders.importing.marks import OWNER
from linkwise.ids import DocumentId, DocumentIds, KeyName
from linkwise.records import Metadata
from linkwise.services.documents.limits import check_counts, check_sizes
from linkwise.services.documents.ownership import LONGEST_NAME, check_owners
from linkwise.services.documents.sections import (
    Fragments,
    LinkSpans,
    SectionIds,
    Sections,
    Stretches,
    VerdictFields,
    check_starts,
)
from linkwise.settings import Settings
from linkwise.validation import describe_errors, shorten

Input = TypeVar("Input", bound=BaseModel)

# PostgreSQL cannot store NUL. A space keeps every offset into the text.
Text = Annotated[str, AfterValidator(lambda text: text.replace("\0", " "))]
Format = Annotated[
    Literal["text", "markdown", "html", "rst"] | None,
    Field(description="Of `text`. From markup, the title, text, links and sections are read"),
]

PLACES = ("sections", "link_spans", "unlinkable")
"""The fields that hold offsets into `text`, which markup states."""

EXAMPLE_DOCUMENT: dict[str, Any] = {
    "id": "runbooks/failover",
    "title": "Database failover",
    "text": "Promote the standby, then check the latest backup.",
    "links": ["runbooks/backups"],
    "anchors": {"runbooks/backups": "the latest backup"},
    "metadata": {"team": "infra", "year": 2025},
}


class DocumentFields(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: DocumentId | None = Field(None, description="Generated if absent")
    title: Text | None = None
    text: Text | None = None
    format: Format = None
    links: DocumentIds | None = Field(
        None, description="Absent keeps the stored ones; `[]` clears them"
    )
    aliases: DocumentIds | None = Field(
        None, description="Former ids and redirects. Kept like `links`"
    )
    accepted: DocumentIds | None = Field(
        None, description="Links accepted as feedback. Kept like `links`"
    )
    rejected: DocumentIds | None = Field(
        None, description="Suggestions turned down. Kept like `links`"
    )
    metadata: Metadata | None = Field(None, description="Absent keeps the stored; `{}` clears it")
    sections: Sections | None = Field(
        None, description="Its headings. Absent keeps the stored ones while the text is the same"
    )

    @property
    def has_markup(self) -> bool:
        return self.format not in (None, "text")


class DocumentInput(DocumentFields):
    """Needs a title or a text. Null is the same as absent."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE_DOCUMENT]})

    anchors: dict[DocumentId, Text] | None = Field(
        None, description="Link texts, by target. Absent keeps those of the links that remain"
    )
    fragments: Fragments | None = Field(
        None, description="The sections that its links point at, by target. Kept like `anchors`"
    )
    link_spans: LinkSpans | None = Field(
        None, description="Each link's place in `text`. Kept like `sections`"
    )
    unlinkable: Stretches | None = Field(
        None,
        description="`[start, end, start, end, …]`: the stretches of `text`, such as code, where "
        "no anchor is suggested. Kept like `sections`",
    )
    reviewers: dict[DocumentId, KeyName] | None = Field(
        None, description="As exported: by target, the name of the key that gave the verdict"
    )
    verdicts: dict[DocumentId, VerdictFields] | None = Field(
        None, description="As exported: by target, what else `POST /feedback` was told"
    )
    metadata_owners: (
        Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)] | dict[str, Any] | None
    ) = Field(
        None,
        description="A writer's name: `metadata` then replaces only the keys that it wrote before. "
        "Or, as exported, the owner of each key",
    )
    renamed_from: DocumentId | None = Field(
        None, description="If `id` is not stored, the document with this id is first renamed to it"
    )

    @property
    def is_read(self) -> bool:
        """Whether its places come straight from markup."""
        return isinstance(self, ReadDocument) or self.metadata_owners == OWNER

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.text or " ").isspace() and (self.title or " ").isspace():
            raise ValueError("a document needs a title or a text")
        if self.accepted and self.rejected and (both := {*self.accepted} & {*self.rejected}):
            raise ValueError(f"{shorten(min(both))!r} is in both `accepted` and `rejected`")
        if self.sections:
            check_starts(self.sections, self.text or "")
        return self


class ReadDocument(DocumentInput):
    """One that was read from markup."""

    stated_aliases: DocumentIds
    """Those of its front matter. They are added, so that a former id is not lost."""


_FIELDS = frozenset(DocumentInput.model_fields)


class DocumentPatch(DocumentFields):
    """A JSON Merge Patch: null removes, objects merge key by key, and all else replaces."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"metadata": {"team": "data", "year": None}}]}
    )

    id: DocumentId | None = Field(None, description="Renames it. The former id becomes an alias")
    anchors: dict[DocumentId, Text | None] | None = None
    fragments: dict[DocumentId, SectionIds | None] | None = None

    @model_validator(mode="before")
    @classmethod
    def _point_to_metadata(cls, value: object) -> object:
        if isinstance(value, dict):
            _refuse_unknown_fields(value)
        return value


class LinkInput(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"source": "runbooks/failover", "target": "glossary"}]},
    )

    source: DocumentId = Field(description="A stored document")
    target: DocumentId
    anchor: Text | None = Field(None, description="The link's text")


def validate(model: type[Input], value: object) -> Input:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InvalidInputError(describe_errors(error.errors(include_url=False))) from None


def validate_document(
    value: dict[str, Any], settings: Settings, stated_aliases: list[str] | None = None
) -> DocumentInput:
    _refuse_unknown_fields(value)
    check_counts(value, settings)
    if stated_aliases is None:
        document = validate(DocumentInput, value)
    else:
        document = validate(ReadDocument, value | {"stated_aliases": stated_aliases})
    check_sizes(document, settings)
    if document.metadata and isinstance(document.metadata_owners, dict):
        check_owners(document.metadata_owners, document.metadata)
    return document


def _refuse_unknown_fields(value: dict[str, Any]) -> None:
    if not _FIELDS.issuperset(value):
        name = shorten(next(name for name in value if name not in _FIELDS))
        raise InvalidInputError(
            f"{name}: is not a document's field; put your own fields in `metadata`"
        )
