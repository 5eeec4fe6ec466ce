"""Every error that Linkwise raises on purpose. The API turns each kind into one HTTP status."""

from collections.abc import Mapping


class LinkwiseError(Exception):
    """`detail` names the cause for a person; `code` is stable, for programs."""

    code = "error"
    members: Mapping[str, object] = {}
    """What else its problem document holds."""

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        if code is not None:
            self.code = code


class InvalidInputError(LinkwiseError):
    code = "invalid_input"


class UnauthorisedError(LinkwiseError):
    code = "unauthorized"


class ForbiddenError(LinkwiseError):
    """The caller is known, and may not ask this. Each has a `code` of its own."""


class TooLargeError(LinkwiseError):
    code = "too_large"


class NotFoundError(LinkwiseError):
    code = "not_found"


class ConflictError(LinkwiseError):
    """The request is sound, but the collection's state does not allow it now."""

    code = "conflict"


class GoneError(LinkwiseError):
    code = "gone"


class UnavailableError(LinkwiseError):
    """Something we depend on is down or full, so trying again later may work."""

    code = "unavailable"


class DamagedArtefactError(UnavailableError):
    """An artefact is missing, or does not match its checksums."""

    code = "artefact_damaged"


class NewerFormatError(UnavailableError):
    """The data was written by a later release."""

    code = "newer_format"


class TrainingError(LinkwiseError):
    """A job cannot succeed with these settings and data, so it is not retried."""

    code = "training_failed"
